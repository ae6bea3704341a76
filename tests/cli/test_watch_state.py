"""A watch goes on from its state, whenever it was stopped."""

import json
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from readings import as_csv, cycles
from servers import eventually, running

STORED = Path(__file__).parents[1] / "stored" / "watch-1.state"
FLAGS = "--state", "state", "--resolved"


def log_text():
    values = cycles(6000)
    values[700::450] += 6
    return as_csv(values)


TEXT = log_text()
LINES = TEXT.splitlines(keepends=True)


@pytest.fixture
def expected(kalta):
    lines = kalta("watch", "--resolved", input=TEXT).splitlines()
    assert len(lines) == 24
    return lines


def test_kills_at_any_moment_lose_no_alert(kalta, tmp_path, expected):
    noise, log = np.random.default_rng(1), tmp_path / "log.csv"
    cuts = [0, *sorted(noise.integers(0, len(TEXT), 36)), len(TEXT)]
    log.touch()
    with (tmp_path / "out").open("a") as out, log.open("a") as file:
        for first in range(0, 36, 3):
            with running(kalta.path, "watch", log, *FLAGS, cwd=tmp_path, stdout=out):
                for i in range(first, first + 3):
                    print(TEXT[cuts[i] : cuts[i + 1]], end="", file=file, flush=True)
                    time.sleep(noise.uniform(0, 0.15))
        file.write(TEXT[cuts[-2] :])
    lines = (tmp_path / "out").read_text() + kalta("watch", log, *FLAGS, "--no-follow")
    assert list(dict.fromkeys(lines.splitlines())) == expected
    assert kalta("watch", log, *FLAGS, "--no-follow") == ""


@pytest.mark.parametrize(
    "again_from", [0, 2500, 2941], ids=["the start", "earlier", "the next row"]
)
def test_a_pipe_goes_on_at_once_and_repeats_nothing(kalta, expected, again_from):
    first = kalta("watch", *FLAGS, input="".join(LINES[:2941]))
    second = kalta("watch", *FLAGS, input="".join(LINES[again_from:2961]))
    assert json.loads(second)["start"] == 2950
    assert (first + second + kalta("watch", *FLAGS, input=TEXT)).splitlines() == expected


def test_a_state_of_format_1_goes_on(kalta, tmp_path):
    """It was saved by `kalta watch --history 768 --state` after the first 1,000 lines."""
    shutil.copy(STORED, tmp_path / "state")
    lines = kalta("watch", "--state", "state", "--history", 768, input=TEXT).splitlines()
    assert [json.loads(line)["start"] for line in lines] == list(range(1150, 6000, 450))


@pytest.mark.parametrize(
    ("change", "flags", "text", "cause"),
    [
        (lambda saved: saved[:-9], [], TEXT, "damaged"),
        (lambda saved: saved[:200] + b"?" + saved[201:], [], TEXT, "damaged"),
        (lambda saved: saved.replace(b"STATE 1", b"STATE 2"), [], TEXT, "later Kalta"),
        (lambda _: b"notes\n", [], TEXT, "no state"),
        (lambda _: b"", [], TEXT, "no state"),
        (bytes, ["--window", 24], TEXT, "other options"),
        (bytes, [], TEXT.replace("value", "heat"), "other columns"),
    ],
    ids=range(7),
)
def test_a_damaged_or_foreign_state_is_refused_and_kept(
    kalta, tmp_path, change, flags, text, cause
):
    kalta("watch", *FLAGS, input=TEXT)
    saved = change((tmp_path / "state").read_bytes())
    (tmp_path / "state").write_bytes(saved)
    result = kalta.run("watch", *FLAGS, *flags, input=text)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr
    assert (tmp_path / "state").read_bytes() == saved


def test_two_watches_cannot_share_a_state(kalta, tmp_path):
    (tmp_path / "log.csv").write_text(TEXT)
    with running(kalta.path, "watch", "log.csv", *FLAGS, cwd=tmp_path, stdout=subprocess.PIPE):
        eventually((tmp_path / "state").exists)
        assert "another watch" in kalta.refusal("watch", "log.csv", *FLAGS)
