"""Time the package's first answer, its reader and a join on Dask, and project a billion points."""

from __future__ import annotations

import argparse
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import numpy as np
from commands import make_file
from distributed import Client
from series import series
from table import Table, add_chart_option, times

import kalta
from kalta._cluster_join import Join, block_size, square_side
from kalta._profile import _options

WINDOW = 256
BILLION = 10**9
OPTIONS = _options(normalize=True, k=1, exclusion=None, skip_constant=False)
FIRST_ANSWER = "import numpy, {0}; {0}.{1}(numpy.random.rand(10_000).cumsum(), 100)"


def process_seconds(python: str, code: str, runs: int) -> float:
    """Return the median time of a new interpreter, from its start to its exit."""
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run([python, "-c", code], check=True)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def first_answer(arguments: argparse.Namespace) -> None:
    table = Table("Job", "Kalta (s)", "STUMPY (s)", "Speed-up")
    ours = process_seconds(sys.executable, FIRST_ANSWER.format("kalta", "matrix_profile"), 5)
    peer: tuple[object, ...] = ("not run", "")
    if arguments.stumpy_python:
        theirs = process_seconds(arguments.stumpy_python, FIRST_ANSWER.format("stumpy", "stump"), 1)
        peer = theirs, times(theirs / ours)
    table.add("Start, import and a first answer on 10,000 points", ours, *peer)
    table.chart(arguments.chart)


def reading(rows: int = 3_000_000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = make_file(Path(folder), rows)
        seconds = min(timeit.repeat(partial(kalta.read_table, path), number=1, repeat=3))
        megabytes = path.stat().st_size / 1e6
    table = Table("Reading", "MB", "Seconds", "MB a second")
    table.add(f"{rows:,} rows of an ISO time and a value", megabytes, seconds, megabytes / seconds)


def local_cluster(kind: str, length: int, workers: int) -> float:
    """Return the cells that one worker searches in a second, with all of Dask's costs."""
    values = series(kind, length)
    table = Table(f"Self-join of {length:,} points, {kind}", "Seconds", "Billion cells a second")

    def timed(label: str, client: Client | None) -> tuple[float, kalta.MatrixProfile]:
        kalta.matrix_profile(values[:40_000], WINDOW, device="cpu", client=client)
        start = time.perf_counter()
        found = kalta.matrix_profile(
            values, WINDOW, device="cpu", threads=1 if client else workers, client=client
        )
        seconds = time.perf_counter() - start
        table.add(label, seconds, length**2 / 2e9 / seconds)
        return seconds, found

    _, expected = timed(f"One process, {workers} threads", None)
    options = {"n_workers": workers, "threads_per_worker": 1, "dashboard_address": None}
    with Client(host="127.0.0.1", **options) as client:
        seconds, found = timed(f"Dask, {workers} worker processes", client)
    np.testing.assert_allclose(found.distance, expected.distance, atol=1e-6, rtol=0)
    return length**2 / 2 / seconds / workers


def projection(core_rate: float, gpu_rate: float) -> None:
    table = Table(
        "A billion points on", "Tiles", "GB from the client", "GB to it", "Projected hours"
    )
    join = Join(np.broadcast_to(0.0, BILLION), None, WINDOW, OPTIONS)
    for workers, kind, rate in (
        (1024, "cores", core_rate),
        (8, "GPUs", gpu_rate),
        (64, "GPUs", gpu_rate),
    ):
        blocks = math.ceil(BILLION / block_size(join, workers, partial(bool, kind == "GPUs")))
        # Each row of squares sends back 16 bytes for every window.
        back = 16 * BILLION * math.ceil(blocks / square_side(workers))
        hours = BILLION**2 / 2 / rate / workers / 3600
        tiles = f"{blocks * (blocks + 1) // 2:,}"
        table.add(f"{workers:,} {kind}", tiles, 8 * BILLION / 1e9, back / 1e9, hours)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--length", type=int, default=2**19)
    parser.add_argument("--workers", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--gpu-rate", type=float, default=3e12, help="one GPU's cells a second")
    parser.add_argument("--stumpy-python", help="an interpreter that has STUMPY")
    add_chart_option(parser)
    arguments = parser.parse_args()
    first_answer(arguments)
    print()
    reading()
    print()
    local_cluster("walk", arguments.length, arguments.workers)
    print()
    core_rate = local_cluster("noise", arguments.length, arguments.workers)
    print()
    projection(core_rate, arguments.gpu_rate)


if __name__ == "__main__":
    main()
