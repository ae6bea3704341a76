"""Time and peak memory of each command, at a usual size and at ten times that.

`--files` times a scan with a report.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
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


def measure(*arguments: object) -> tuple[float, int]:
    """Seconds, and the peak in MB."""
    start = time.perf_counter()
    command = [str(KALTA), *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"failed: {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_maxrss // 1000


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
            seconds, peak = measure(name, source, *flags)
            cells += [seconds, peak]
        table.add(f"`{name}`", f"{usual:,}", *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="*")
    parser.add_argument("--files", type=Path, nargs="+")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if arguments.files:
            table = Table("File", "Seconds", "Peak MB", "Report KB")
            report = folder / "report.html"
            for path in arguments.files:
                seconds, peak = measure("scan", path, "--report", report)
                table.add(path.stem, seconds, peak, report.stat().st_size // 1000)
        else:
            sizes(folder, arguments.commands)


if __name__ == "__main__":
    main()
