import json
import signal
import subprocess
import threading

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
