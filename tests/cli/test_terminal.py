"""The progress bar and Ctrl-C, on a real pseudo-terminal."""

import fcntl
import os
import re
import select
import signal
import subprocess
import termios

import numpy as np
import pytest

PATIENCE = 60


@pytest.fixture
def long_series(tmp_path):
    """One thread needs minutes for it, so a run that ends was stopped."""
    np.save(tmp_path / "long.npy", np.random.default_rng(1).normal(size=2**21).astype("f4"))
    return ["long.npy", "--window", "64", "--device", "cpu", "--threads", "1"]


def read_until(terminal, pattern):
    text = b""
    while not re.search(pattern, text):
        assert select.select([terminal], [], [], PATIENCE)[0], text
        text += os.read(terminal, 4096)


def adopt_terminal():
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    fcntl.ioctl(0, termios.TIOCSCTTY)


@pytest.mark.skipif(not os.path.ismount("/dev/pts"), reason="there are no pseudo-terminals here")
@pytest.mark.parametrize("command", [["scan", "--full"], ["profile", "--output", "out.csv"]])
def test_shows_time_left_and_stops_on_ctrl_c(kalta, tmp_path, long_series, command):
    terminal, line = os.openpty()
    process = subprocess.Popen(
        [kalta.path, *command, *long_series],
        cwd=tmp_path,
        stdin=line,
        stdout=line,
        stderr=line,
        start_new_session=True,
        preexec_fn=adopt_terminal,
    )
    try:
        read_until(terminal, rb"\[[#-]+\] +\d+% .* left")
        os.write(terminal, b"\x03")
        assert process.wait(PATIENCE) == -signal.SIGINT
        read_until(terminal, rb"\r\x1b\[K")
    finally:
        process.kill()
        os.close(terminal)
        os.close(line)
    assert [path.name for path in tmp_path.iterdir()] == ["long.npy"]


def test_says_how_long_but_draws_nothing_on_a_pipe(kalta, long_series):
    command = [kalta.path, "profile", *long_series]
    with subprocess.Popen(command, cwd=kalta.folder, stderr=subprocess.PIPE) as process:
        line = process.stderr.readline()
        process.kill()
    assert re.fullmatch(rb"note: This will take about [\d.]+ \w+\.\n", line)
