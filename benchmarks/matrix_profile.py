"""Time the matrix profile beside SCAMP and STUMPY, and print a Markdown table.

The peers come from PyPI (pyscamp, stumpy). Each time is for a whole call after a warm-up, and
Kalta's answer is checked against direct distances on a sample of rows.
"""

from __future__ import annotations

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from series import ORDINARY, TIED, Floats, series

TIMER = Path(__file__).resolve().parents[1] / "build/release/bin/profile_timer"
CHECKED_ROWS = 6


def direct_distances(windows: Floats, query: Floats, normalize: bool) -> Floats:
    """Return the distance from the query to each window; NaN for gaps."""

    def prepared(values: Floats) -> Floats:
        if not normalize:
            return values
        centred = values - values[..., :1]
        centred -= centred.mean(axis=-1, keepdims=True)
        deviation = centred.std(axis=-1, keepdims=True)
        return np.asarray(centred / np.where(deviation > 0, deviation, 1))

    return np.asarray(np.linalg.norm(prepared(windows) - prepared(query), axis=-1))


def likeliest(values: Floats, query: Floats, normalize: bool) -> Floats:
    """Return a rough squared distance to each window by FFT, to choose those worth measuring."""
    window, size = len(query), len(values)
    level = np.nanmedian(values)
    x = np.nan_to_num(values - level)
    q = query - (query.mean() if normalize else level)
    dot = np.fft.irfft(np.fft.rfft(x) * np.fft.rfft(q, size).conj(), size)[: size - window + 1]

    def sliding(terms: Floats) -> Floats:
        total = np.concatenate(([0], np.cumsum(terms, dtype=np.longdouble)))
        return np.asarray(total[window:] - total[:-window], dtype=np.float64)

    if not normalize:
        return sliding(x * x) - 2 * dot
    return np.asarray(-dot / np.sqrt(np.maximum(sliding(x * x) - sliding(x) ** 2 / window, 1e-9)))


def check(values: Floats, window: int, normalize: bool, answer: Path) -> None:
    """Raise unless sampled rows have their neighbour's distance, and no likely rival is nearer."""
    windows = np.lib.stride_tricks.sliding_window_view(values, window)
    distance = np.fromfile(answer, np.float64, len(windows))
    index = np.fromfile(answer, np.int64, offset=distance.nbytes)
    for row in np.random.default_rng(2).integers(0, len(windows), CHECKED_ROWS):
        if not np.isfinite(windows[row]).all():
            continue
        rough = likeliest(values, windows[row], normalize)
        zone = -(-window // 4)
        rough[max(row - zone, 0) : row + zone + 1] = np.inf
        rivals = np.argpartition(rough, 200)[:200]
        rivals = np.append(rivals[np.isfinite(rough[rivals])], index[row])
        direct = direct_distances(windows[rivals], windows[row], normalize)
        error = max(abs(direct[-1] - distance[row]), direct[-1] - np.nanmin(direct))
        if not error <= 1e-6 * (1 if normalize else distance[row]):
            raise SystemExit(f"row {row} is wrong by {error}")


def time_kalta(values: Floats, device: str, arguments: argparse.Namespace) -> dict[str, Any]:
    """Return what the timer reports, after checking its answer."""
    with tempfile.TemporaryDirectory() as folder:
        source, answer = Path(folder, "series"), Path(folder, "answer")
        values.tofile(source)
        command = [arguments.timer, source, "--output", answer, "--device", device]
        command += [f"--window={arguments.window}", f"--threads={arguments.threads}"]
        command += [f"--runs={arguments.runs + 1}", *arguments.timer_flags]
        report: dict[str, Any] = json.loads(subprocess.check_output(command))
        check(values, arguments.window, "--no-normalize" not in arguments.timer_flags, answer)
    return report


def peer(name: str, arguments: argparse.Namespace) -> Callable[[Floats], object]:
    """Return the peer's double-precision self-join, on the same threads or on the GPU."""
    if name == "scamp":
        import pyscamp

        on_cpu = arguments.devices[0].startswith("cpu")
        where = {"threads": arguments.threads, "gpus": []} if on_cpu else {"gpus": [0]}
        return lambda x: pyscamp.selfjoin(x, arguments.window, precision="double", **where)
    os.environ["NUMBA_NUM_THREADS"] = str(arguments.threads)
    import stumpy

    normalize = "--no-normalize" not in arguments.timer_flags
    return lambda x: stumpy.stump(x, arguments.window, normalize=normalize)


def time_peer(run: Callable[[Floats], object], values: Floats, window: int) -> float:
    """Return the best time of as many runs as fit in three seconds."""
    run(values[: 8 * window])
    times: list[float] = []
    while sum(times) < 3 and len(times) < 5:
        began = time.perf_counter()
        run(values)
        times.append(time.perf_counter() - began)
    return min(times)


def parse_arguments() -> argparse.Namespace:
    """Read the command line; what it does not know goes to the timer."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--length", type=int, default=1 << 17)
    parser.add_argument("--window", type=int, default=256)
    parser.add_argument("--kinds", nargs="+", default=[*ORDINARY], choices=[*ORDINARY, *TIED])
    parser.add_argument("--devices", nargs="+", default=["cpu"])
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--peers", nargs="*", default=["scamp"], choices=["scamp", "stumpy"])
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--timer", type=Path, default=TIMER)
    arguments, rest = parser.parse_known_args()
    arguments.timer_flags = rest
    return arguments


def main() -> None:
    """Print a row for each kind and device."""
    arguments = parse_arguments()
    peers = {name: peer(name, arguments) for name in arguments.peers}
    columns = [
        "Series",
        "Device",
        "Seconds",
        "Spread",
        "First call",
        "Search",
        "Gcells/s",
        "Peak MB",
    ]
    columns += [f"{name}: seconds, ratio" for name in peers]
    print("|", " | ".join(columns), "|\n" + "|---" * len(columns) + "|", flush=True)
    cells = (arguments.length - arguments.window + 1) ** 2 / 2
    for kind in arguments.kinds:
        values = series(kind, arguments.length)
        theirs = [time_peer(run, values, arguments.window) for run in peers.values()]
        for device in arguments.devices:
            report = time_kalta(values, device, arguments)
            first, *warm = report["seconds"]
            ours = statistics.median(warm)
            row = [kind, device, f"{ours:.3g}", f"{(max(warm) - min(warm)) / ours:.0%}"]
            row += [f"{first:.3g}", f"{report['search_seconds']:.3g}", f"{cells / ours / 1e9:.1f}"]
            row += [f"{report['peak_bytes'] / 1e6:.0f}"]
            row += [f"{seconds:.3g}, {seconds / ours:.1f}x" for seconds in theirs]
            print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
