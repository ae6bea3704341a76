"""Time the matrix profile beside SCAMP and STUMPY, and print a Markdown table.

The peers come from PyPI (pyscamp, stumpy). Each time is for a whole call after a warm-up, and
Kalta's answer is checked against direct distances on a sample of rows.

pyscamp fixes SCAMP's tile size at 128,000, which leaves threads and large GPUs idle. For --tiles,
build it with `args.max_tile_size = atoi(getenv("SCAMP_TILE"))` in src/python/SCAMP_python.cpp.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from profile_check import check
from series import AWKWARD, ORDINARY, TIED, Floats, series
from table import Table, add_chart_option, geometric_mean, times
from timer import parse_with_timer_options, run_timer


@dataclass(frozen=True)
class Case:
    """A join to time. `lengths` has one for a self-join, and two for an AB-join."""

    name: str
    kind: str
    lengths: tuple[int, ...]
    window: int = 256
    normalize: bool = True

    def joined(self) -> list[Floats]:
        """Return consecutive stretches of one series."""
        return np.split(series(self.kind, sum(self.lengths)), self.lengths[:-1])


Peer = Callable[[list[Floats], Case], object]


def cliffs(length: int) -> list[Case]:
    """Return the joins at which a filter might do badly."""
    walk = Case("", "walk", (length,))
    short = max(length // 64, 512)
    return [
        *(replace(walk, name=f"window {m:,}", window=m) for m in (8, 2048, 8192)),
        replace(walk, name="window 8,192, noise", kind="noise", window=8192),
        replace(walk, name="window 8,192, plain", window=8192, normalize=False),
        *(replace(walk, name=f"n = {n:,}", lengths=(n,)) for n in (1000, 10_000)),
        *(Case(f"{kind}, plain", kind, (length,), normalize=False) for kind in ("walk", "sensor")),
        *(
            replace(walk, name=f"{a:,} against {b:,}", lengths=(a, b))
            for a, b in ((short, 8 * length), (8 * length, short))
        ),
        *(Case(kind, kind, (length,)) for kind in TIED),
        replace(walk, name="window 1,024", window=1024),
        Case("window 1,024, nearly straight", "straight", (length,), 1024),
        replace(walk, name="window 256"),
        Case("spikes", "spikes", (length,)),
    ]


def time_kalta(case: Case, device: str, arguments: argparse.Namespace) -> dict[str, Any]:
    """Return what the timer reports, after checking its answer."""
    joined = case.joined()
    flags = [f"--window={case.window}", *([] if case.normalize else ["--no-normalize"])]
    report, answer = run_timer(joined, device, arguments, flags)
    distance, index = answer.reshape(2, -1)
    check(joined, case.window, case.normalize, distance, index.view(np.int64))
    return report


def peer(name: str, arguments: argparse.Namespace) -> Peer:
    """Return the peer's double-precision join, on the same threads or on the GPU."""
    if name == "STUMPY":
        os.environ["NUMBA_NUM_THREADS"] = str(arguments.threads)
        import stumpy

        return lambda joined, case: stumpy.stump(
            joined[0],
            case.window,
            *joined[1:],
            ignore_trivial=len(joined) == 1,
            normalize=case.normalize,
        )
    import pyscamp

    on_cpu = arguments.devices[0].startswith("cpu")
    where = {"threads": arguments.threads, "gpus": []} if on_cpu else {"gpus": [0]}
    # SCAMP has no plain distance, so its normalised join stands in.
    return lambda joined, case: (pyscamp.selfjoin if len(joined) == 1 else pyscamp.abjoin)(
        *joined, case.window, precision="double", **where
    )


def time_peer(run: Peer, case: Case) -> float:
    """Return the best time of as many runs as fit in a second."""
    joined = case.joined()
    run([values[: 2 * case.window] for values in joined], case)
    seconds: list[float] = []
    while sum(seconds) < 1 and len(seconds) < 5:
        began = time.perf_counter()
        run(joined, case)
        seconds.append(time.perf_counter() - began)
    return min(seconds)


def time_best_tile(run: Peer, case: Case, tiles: list[int]) -> float:
    """Return SCAMP's time at the best of these tile sizes. A tile must hold several windows."""
    seconds = []
    for tile in {max(tile, 4 * case.window) for tile in tiles}:
        os.environ["SCAMP_TILE"] = str(tile)
        seconds.append(time_peer(run, case))
    return min(seconds)


def compare(cases: list[Case], arguments: argparse.Namespace) -> Table:
    """Print a row for each case, with a time and a speed-up for each device and peer."""
    peers = {name: peer(name, arguments) for name in arguments.peers}
    columns = [f"{name}, s" for name in peers]
    for device in arguments.devices:
        columns += [f"{device}, s", *(f"{device} against {name}" for name in peers)]
    table = Table("Series", *columns, "First call, s", "Peak MB")
    ratios: list[list[float]] = []
    for case in cases:
        theirs = [
            time_best_tile(run, case, arguments.tiles) if name == "SCAMP" else time_peer(run, case)
            for name, run in peers.items()
        ]
        reports = [time_kalta(case, device, arguments) for device in arguments.devices]
        ours = [min(report["seconds"]) for report in reports]
        ratios.append([other / own for own in ours for other in theirs])
        cells = [cell for own in ours for cell in (own, *(times(other / own) for other in theirs))]
        first = reports[0]
        table.add(case.name, *theirs, *cells, first["seconds"][0], first["peak_bytes"] // 10**6)
    if peers and not arguments.cliffs:
        means = (times(geometric_mean(list(column))) for column in zip(*ratios, strict=True))
        cells = [cell for _ in arguments.devices for cell in ("", *(next(means) for _ in peers))]
        table.add("Geometric mean", *[""] * len(peers), *cells, "", "")
    return table


def scale(cases: list[Case], arguments: argparse.Namespace) -> Table:
    """Print the gain from all the threads, beside that of a loop of multiply-adds."""

    def loop_rate(threads: int) -> float:
        return float(subprocess.check_output([arguments.binaries / "fma_loop", str(threads)]))

    def seconds(case: Case, threads: int) -> float:
        limited = argparse.Namespace(**vars(arguments) | {"threads": threads})
        return float(min(time_kalta(case, "cpu", limited)["seconds"]))

    table = Table("Series", "1 thread, s", f"{arguments.threads}, s", "Gain", "FMA loop", "Share")
    for case in cases:
        alone, together = seconds(case, 1), seconds(case, arguments.threads)
        gain, possible = alone / together, loop_rate(arguments.threads) / loop_rate(1)
        table.add(
            case.name, alone, together, times(gain), times(possible), f"{gain / possible:.0%}"
        )
    return table


def main() -> None:
    """Time the cases that the command line asks for."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--length", type=int, default=1 << 17)
    parser.add_argument(
        "--kinds", nargs="+", default=[*ORDINARY], choices=[*ORDINARY, *TIED, *AWKWARD]
    )
    parser.add_argument("--cliffs", action="store_true", help="other windows, shapes and ties")
    parser.add_argument("--scaling", action="store_true", help="one thread against --threads")
    parser.add_argument("--peers", nargs="*", default=["SCAMP"], choices=["SCAMP", "STUMPY"])
    parser.add_argument("--tiles", type=int, nargs="+", default=[128_000], help="SCAMP's, to try")
    add_chart_option(parser)
    arguments = parse_with_timer_options(parser)
    cases = [Case(kind, kind, (arguments.length,)) for kind in arguments.kinds]
    cases = cliffs(arguments.length) if arguments.cliffs else cases
    table = (scale if arguments.scaling else compare)(cases, arguments)
    table.chart(arguments.chart, f"Matrix profile, n = {arguments.length:,}")


if __name__ == "__main__":
    main()
