"""Input past a limit is refused before it is read, and a failed write leaves nothing behind."""

import os
import resource
import signal
import subprocess

import pytest
from readings import as_csv, cycles

GIB = 2**30


def limited(kind, size):
    return lambda: resource.setrlimit(kind, (size, size))


@pytest.mark.parametrize(
    ("start", "size", "cause"),
    [
        (b"1\n" * 99, 9 * GIB, "limit of 8 GiB"),
        (b"1\n" * 2**21, 3 * GIB, "GB of memory"),
        (b"1," * 99, GIB // 2, "over 1 MiB long"),
        ((b"1," * 10_001 + b"\n") * 30, GIB // 2, "limit of 10000"),
    ],
    ids=["size", "memory", "line", "columns"],
)
def test_refuses_what_is_past_a_limit(kalta, tmp_path, start, size, cause):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.write(start)
        file.truncate(size)
    assert cause in kalta.refusal(
        "scan", "huge.csv", preexec_fn=limited(resource.RLIMIT_DATA, 2 * GIB)
    )


def test_watch_refuses_an_endless_line(kalta):
    assert "over 1 MiB" in kalta.refusal("watch", "/dev/zero")


def test_a_full_disk_leaves_the_old_report_and_no_half_of_the_output(kalta, tmp_path):
    (tmp_path / "a.csv").write_text(as_csv(cycles()))
    (tmp_path / "page.html").write_text("old")
    small_disk = limited(resource.RLIMIT_FSIZE, 1000)
    result = kalta.run("scan", "a.csv", "--report", "page.html", preexec_fn=small_disk)
    assert (result.returncode, result.stdout) == (1, "")
    assert "cannot write page.html" in result.stderr

    with (tmp_path / "page.html").open("a") as output:
        streams = {"capture_output": False, "stdout": output, "stderr": subprocess.PIPE}
        result = kalta.run("scan", "a.csv", "--json", preexec_fn=small_disk, **streams)
    assert result.returncode == 1
    assert (tmp_path / "page.html").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "page.html"]


def test_a_closed_pipe_ends_it_quietly_with_a_whole_report(kalta, tmp_path):
    (tmp_path / "a.csv").write_text(as_csv(cycles()))
    reader, writer = os.pipe()
    os.close(reader)
    streams = {"capture_output": False, "stdout": writer, "stderr": subprocess.PIPE}
    result = kalta.run("scan", "a.csv", "--report", "page.html", **streams)
    os.close(writer)
    assert (result.returncode, result.stderr) == (-signal.SIGPIPE, "")
    assert (tmp_path / "page.html").read_text().endswith("</html>\n")
