import json
import signal
import subprocess
import threading

import numpy as np
import pytest
from readings import PERIOD, as_csv, cycles, is_near, times, with_odd_shape

TEXT = as_csv(with_odd_shape(cycles(), 1200, 1920))


def events(kalta, text, *flags):
    return [json.loads(line) for line in kalta("watch", *flags, input=text).splitlines()]


def test_prints_a_line_for_each_event(kalta):
    for event, planted in zip(events(kalta, TEXT), [1200, 1920], strict=True):
        assert is_near(event["start"], event["length"], planted)
        assert event["time"] == times(2400)[event["start"]].isoformat()


def test_another_spelling_gives_the_same_events(kalta, tmp_path):
    rows = zip(times(2400), TEXT.splitlines()[1:], strict=True)
    lines = [f"{t:%d.%m.%Y;%H:%M};{row.split(',')[1].replace('.', ',')}" for t, row in rows]
    text = "Halle 3\r\nDatum;Zeit;value\r\n" + "\r\n".join(lines)
    (tmp_path / "a.csv").write_text(text, "utf-16", newline="")
    assert events(kalta, "", "a.csv", "--no-follow", "--encoding", "utf-16") == events(kalta, TEXT)


def test_a_garbled_line_is_noted_and_does_not_end_the_watch(kalta):
    lines = TEXT.splitlines()
    lines[300] = "restarting"
    lines[400] += "?#"
    result = kalta.run("watch", input="\n".join(lines))
    assert (result.returncode, len(result.stdout.splitlines())) == (0, 2)
    assert "Line 301 has no time" in result.stderr
    assert "Line 401 has a value that cannot be read" in result.stderr


@pytest.mark.parametrize("mode", ["a", "w"], ids=["grows", "is replaced"])
def test_follows_a_file_until_nobody_listens(kalta, tmp_path, mode):
    cut = TEXT.index(str(times(2400)[1200 + 3 * PERIOD])) + (7 if mode == "a" else 0)
    path = tmp_path / "log.csv"
    path.write_text(TEXT[:cut])
    with subprocess.Popen([kalta.path, "watch", path], stdout=subprocess.PIPE) as process:
        timer = threading.Timer(60, process.kill)
        timer.start()
        first = json.loads(process.stdout.readline())
        with path.open(mode) as file:
            file.write(TEXT[cut:] if mode == "a" else "timestamp,value\n" + TEXT[cut:])
        second = json.loads(process.stdout.readline())
        process.stdout.close()
        assert process.wait() == -signal.SIGPIPE
        timer.cancel()
    assert is_near(first["start"], first["length"], 1200)
    assert is_near(second["start"], second["length"], 1920)


@pytest.mark.parametrize("place", [40, 1500])
@pytest.mark.parametrize(
    "bad",
    [
        "2024-03-0",
        "0000-00-00 00:00:00,10",
        "2024-02-30T00:00:00,10",
        "31/02/2024 00:00,20",
        '2024-01-03T12:00:00,"20.1',
        "2024-01-02024-01-03 12:00:00,20,20",
        "\0" * (2 << 20),
    ],
    ids=lambda bad: repr(bad[:24]),
)
def test_no_line_ends_it(kalta, bad, place):
    lines = TEXT.splitlines()
    result = kalta.run("watch", input="\n".join([*lines[:place], bad, *lines[place:]]))
    assert (result.returncode, len(result.stdout.splitlines())) == (0, 2), result.stderr
    assert f"Line {place + 1} " in result.stderr


def test_a_later_header_may_move_the_columns(kalta):
    values = np.column_stack([cycles(), 5 * cycles(seed=2)])
    values[2000, 1] += 50
    lines = as_csv(values, "time,a,b").splitlines()
    moved = [",".join(line.split(",")[::-1]) for line in [lines[0], *lines[1000:]]]
    (event,) = events(kalta, "\n".join(lines[:1000] + moved))
    assert (event["start"], event["channel"]) == (2000, "b")


def test_more_ids_than_the_first_lines_hold(kalta):
    values = np.random.default_rng(1).normal(size=(200, 300)).round(2)
    values[170, [7, 250]] = 90, 60
    rows = [
        f"{t},p{i},{x}"
        for t, row in zip(times(200), values, strict=True)
        for i, x in enumerate(row)
    ]
    (event,) = events(kalta, "\n".join(["time,where,value", *rows]))
    assert [each["channel"] for each in event["contributors"]] == ["p7", "p250"]


def test_resolved_and_pattern(kalta, tmp_path):
    (tmp_path / "odd.csv").write_text(as_csv(with_odd_shape(cycles(), 1200)[1190:1260]))
    found = events(kalta, TEXT, "--resolved", "--pattern", "odd.csv")
    assert [e["start"] for e in found if e["kind"] == "pattern" and not e["resolved"]] == [
        1190,
        1910,
    ]
    assert sorted(e["id"] for e in found if e["resolved"]) == sorted(
        e["id"] for e in found if e["ongoing"]
    )


def test_total_silence_of_a_live_input_is_an_event(kalta):
    noise = np.random.default_rng(1).normal(size=150)
    text = "t (ms),v\n" + "".join(f"{100 * i},{x}\n" for i, x in enumerate(noise))
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([kalta.path, "watch", "--resolved"], **streams) as process:
        process.stdin.write(text)
        onset = json.loads(process.stdout.readline())
        end = json.loads(process.communicate("15000,0.1\n")[0])
    assert (onset["kind"], end["id"], end["resolved"]) == ("missing", onset["id"], True)
