"""Time and peak memory of each command, at a usual size and at ten times that.

`--watch N` streams N points through `kalta watch`, and `--files` times a scan with a report.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from itertools import repeat
from pathlib import Path

from table import Table

KALTA = Path(__file__).parents[1] / "build" / "release" / "bin" / "kalta"
PERIOD = 48

# The files are made by another process, since a child's peak memory starts at that of its parent.
MAKE = """
import sys, numpy as np
rows = int(sys.argv[1])
values = np.sin(np.arange(rows) * 2 * np.pi / 48) + np.random.default_rng(1).normal(20, 0.1, rows)
times = np.datetime_as_string(np.datetime64("2020-01-01T00:00:00") + 60 * np.arange(rows))
sys.stdout.writelines(f"{t},{v:.3f}\\n" for t, v in zip(times.tolist(), values.tolist()))
"""


def make_file(folder: Path, rows: int) -> Path:
    path = folder / f"{rows}.csv"
    if not path.exists():
        with path.open("w") as file:
            subprocess.run([sys.executable, "-c", MAKE, str(rows)], stdout=file, check=True)
    return path


def measure(*arguments: object, pieces: Iterable[bytes] = ()) -> tuple[float, float, int, int]:
    """Seconds, CPU seconds, the peak in MB and the lines of output."""
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        command = [str(KALTA), *map(str, arguments)]
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=output, stderr=subprocess.DEVNULL
        )
        assert process.stdin is not None
        process.stdin.writelines(pieces)
        process.stdin.close()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status != 0:
            raise SystemExit(f"failed: {' '.join(command)}")
        output.seek(0)
        return (
            seconds,
            usage.ru_utime + usage.ru_stime,
            usage.ru_maxrss // 1000,
            sum(1 for _ in output),
        )


def sizes(folder: Path, names: list[str]) -> None:
    query = make_file(folder, 2 * PERIOD)
    commands: dict[str, tuple[int, list[object]]] = {
        "scan": (100_000, ["--report", folder / "report.html"]),
        "profile": (50_000, ["--window", 256]),
        "search": (100_000, [query]),
        "features": (10_000, []),
        "watch": (100_000, ["--no-follow"]),
        "random": (10**7, ["--generator", "philox", "--output", folder / "random.npy"]),
    }
    table = Table("Command", "Rows", "Seconds", "Peak MB", "Ten times: seconds", "Peak MB")
    for name in names or commands:
        usual, flags = commands[name]
        cells: list[object] = []
        for rows in (usual, 10 * usual):
            source = f"--count={rows}" if name == "random" else make_file(folder, rows)
            seconds, _, peak, _ = measure(name, source, *flags)
            cells += [seconds, peak]
        table.add(f"`{name}`", f"{usual:,}", *cells)


def endless_values(folder: Path, points: int) -> Iterator[bytes]:
    """One stretch again and again. It outlasts the history, so the watch sees no repeat."""
    rows = 1000 * PERIOD
    # Read line by line, since what this process holds counts towards the next child's peak.
    piece = bytearray()
    with make_file(folder, rows).open("rb") as lines:
        for line in lines:
            piece += line.split(b",")[1]
    yield from repeat(bytes(piece), -(-points // rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="*")
    parser.add_argument("--watch", type=float, nargs="+", metavar="N")
    parser.add_argument("--files", type=Path, nargs="+")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if arguments.watch:
            table = Table("Points", "Seconds", "CPU seconds", "Peak MB", "Events")
            for points in map(int, arguments.watch):
                table.add(
                    f"{points:,}",
                    *measure("watch", "--threads", 1, pieces=endless_values(folder, points)),
                )
        elif arguments.files:
            table = Table("File", "Seconds", "Peak MB", "Report KB")
            report = folder / "report.html"
            for path in arguments.files:
                seconds, _, peak, _ = measure("scan", path, "--report", report)
                table.add(path.stem, seconds, peak, report.stat().st_size // 1000)
        else:
            sizes(folder, arguments.commands)


if __name__ == "__main__":
    main()
