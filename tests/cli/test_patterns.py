"""kalta discords and kalta motifs, against the profile that Python computes."""

import csv

import numpy as np
import pytest
from readings import as_csv, cycles, times, with_odd_shape

from kalta import discords, matrix_profile, motifs

VALUES = np.round(with_odd_shape(cycles(), 480), 3)


@pytest.fixture(autouse=True)
def files(tmp_path):
    (tmp_path / "a.csv").write_text(as_csv(VALUES))
    np.save(tmp_path / "b.npy", cycles(seed=2))


def rows(kalta, *arguments):
    return list(csv.DictReader(kalta(*arguments).splitlines()))


@pytest.mark.parametrize("normalize", [True, False])
@pytest.mark.parametrize("other", [[], ["b.npy"]])
def test_discords(kalta, other, normalize):
    flags = ["-w", "1d", "--top", 4, *([] if normalize else ["--no-normalize"])]
    found = rows(kalta, "discords", "a.csv", *other, *flags)
    second = cycles(seed=2) if other else None
    expected = discords(matrix_profile(VALUES, 48, second, normalize=normalize), top=4)
    assert [int(row["start"]) for row in found] == list(expected.start)
    assert [float(row["distance"]) for row in found] == list(expected.distance)
    assert found[0]["time"] == times(2400)[expected.start[0]].isoformat()


def test_motifs_of_a_range_of_windows(kalta):
    found = rows(kalta, "motifs", "a.csv", "-w", "24..48:12", "--top", 2)
    expected = [
        (window, start)
        for window in (24, 36, 48)
        for motif in motifs(VALUES, matrix_profile(VALUES, window), top=2)
        for start in motif.start
    ]
    assert [(int(row["length"]), int(row["start"])) for row in found] == expected


@pytest.mark.parametrize("command", ["discords", "motifs"])
@pytest.mark.parametrize(("window", "message"), [("48..24", "rise"), (2, "3"), (5000, "2400")])
def test_a_bad_window_is_refused(kalta, command, window, message):
    assert message in kalta.refusal(command, "a.csv", "-w", window)
