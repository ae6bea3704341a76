import csv
from datetime import datetime, timedelta

import naive_mining as naive
import numpy as np
import pytest

SERIES = naive.walk(400).round(3)
QUERY = SERIES[120:150]
TIMES = [(datetime(2024, 1, 1) + timedelta(hours=i)).isoformat() for i in range(400)]


@pytest.fixture(autouse=True)
def files(tmp_path):
    lines = [f"{t},{x},{y}\n" for t, x, y in zip(TIMES, SERIES[::-1], SERIES, strict=True)]
    (tmp_path / "plant.csv").write_text("".join(["time,flow,heat\n", *lines]))
    (tmp_path / "newest.csv").write_text("".join(["time,flow,heat\n", *lines[::-1]]))
    (tmp_path / "cut.csv").write_text("".join(["time,flow,heat\n", *lines[120:150]]))
    np.save(tmp_path / "series.npy", SERIES)
    np.savetxt(tmp_path / "query.txt", QUERY)


def rows_of(text):
    return list(csv.DictReader(text.splitlines()))


@pytest.mark.parametrize(("band", "normalize"), [(0, True), (0, False), (3, True)])
def test_matches_are_the_naive_ones(kalta, band, normalize):
    flags = ["--top", 4, "--band", band, *([] if normalize else ["--no-normalize"])]
    rows = rows_of(kalta("search", "series.npy", "query.txt", *flags))
    windows = naive.windows(SERIES, 30, normalize)
    exact = naive.warped(windows[120], windows, band)
    start, distance = [int(r["start"]) for r in rows], [float(r["distance"]) for r in rows]
    naive.assert_greedy(start, distance, exact, 4, 8, normalize)


@pytest.mark.parametrize("query", ["query.txt", "cut.csv", "-"])
@pytest.mark.parametrize(("file", "start"), [("plant.csv", "120"), ("newest.csv", "250")])
def test_rows_and_times_are_those_of_the_file(kalta, file, start, query):
    piped = "\n".join(map(str, QUERY))
    text = kalta("search", file, query, "--column", "heat", "--radius", 0.001, input=piped)
    assert rows_of(text) == [{"start": start, "length": "30", "distance": "0", "time": TIMES[120]}]


def test_refusals(kalta):
    assert "the query is the shorter" in kalta.refusal("search", "query.txt", "series.npy")
    assert "both standard input" in kalta.refusal("search", "-", "-")
    assert "band is -1" in kalta.refusal("search", "series.npy", "query.txt", "--band", -1)
    assert "wind" in kalta.refusal("search", "plant.csv", "cut.csv", "--column", "wind")
