"""Time feature extraction against tsfresh and tsfresh-rs, or a GPU against Kalta's own CPU code.

Every library computes the same columns with the same number of threads or processes. Kalta's time
is the median of a few calls after a first, with all transfers.
"""

from __future__ import annotations

import argparse
import os
import statistics
import time
import warnings
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.metadata import version
from typing import Any

import numpy as np
from series import Floats
from table import Table, add_chart_option, times

from kalta import features

SETS = ("comprehensive", "efficient", "minimal")
LENGTH = 1000


def readings(count: int, length: int = LENGTH) -> Floats:
    """Noise on a random walk, in a different mix for each series."""
    random = np.random.default_rng(0)
    rows: Floats = random.standard_normal((count, length)).cumsum(axis=1)
    rows *= random.uniform(0, 0.3, (count, 1))
    rows += random.standard_normal((count, length))
    return rows


def timed(call: Callable[[], Any], repeats: int) -> tuple[Any, float, float]:
    """The answer, the first call's seconds, and the median of the others'."""
    seconds = []
    for _ in range(1 + repeats):
        start = time.perf_counter()
        answer = call()
        seconds.append(time.perf_counter() - start)
    return answer, seconds[0], statistics.median(seconds[1:] or seconds)


def check(ours: features.FeatureTable, theirs: Floats, peer: str) -> None:
    close = np.isclose(ours.matrix[: len(theirs)], theirs, rtol=1e-6, atol=1e-8, equal_nan=True)
    if not close.all():
        columns = [ours.names[i] for i in np.flatnonzero(~close.all(axis=0))]
        print(f"{peer} differs in {np.sum(~close)} of {close.size} values: {columns[:5]}")
    if close.mean() < 0.9999:
        raise SystemExit("the answers differ")


def time_peer(
    peer: str, rows: Floats, ours: features.FeatureTable, threads: int, repeats: int
) -> float:
    """Seconds for each series. The long frame that the peer wants is made beforehand."""
    extraction = import_module(f"{peer}.feature_extraction")
    wanted = {name.split("__")[0] for name in ours.names}
    settings = {k: v for k, v in extraction.ComprehensiveFCParameters().items() if k in wanted}
    frame = import_module("pandas").DataFrame(
        {"id": np.repeat(np.arange(len(rows)), rows.shape[1]), "x": rows.ravel()}
    )
    call = partial(
        extraction.extract_features, frame, settings, column_id="id", disable_progressbar=True
    )
    # A pool costs more than it saves on cheap features, so the peer gets the better of the two.
    alone = 0 if peer == "tsfresh" else 1
    choices = (threads, alone) if len(wanted) < 20 else (threads,)
    answer, _, seconds = min(
        (timed(partial(call, n_jobs=n), repeats) for n in choices), key=lambda t: t[2]
    )
    check(ours, answer[[f"x__{name}" for name in ours.names]].to_numpy(), peer)
    return seconds / len(rows)


def against_peers(count: int, tsfresh_count: int, threads: int) -> Table:
    warnings.simplefilter("ignore")
    print(f"{count:,} series of {LENGTH:,}, {threads} threads", end="")
    print(*(f", {peer} {version(peer)}" for peer in ("tsfresh", "tsfresh-rs")), "\n", sep="")
    table = Table(
        "Set",
        "Columns",
        "Kalta (ms)",
        "tsfresh (ms)",
        "tsfresh-rs (ms)",
        "Over tsfresh",
        "Over tsfresh-rs",
    )
    rows = readings(count)
    for name in SETS:
        ours, _, seconds = timed(
            partial(features.extract, rows, name, device="cpu", threads=threads), 5
        )
        sample = rows if name == "minimal" else rows[:tsfresh_count]
        peers = [
            count * time_peer("tsfresh", sample, ours, threads, 0),
            count * time_peer("tsfresh_rs", rows, ours, threads, 1),
        ]
        milliseconds = (f"{1000 * each:,.1f}" for each in (seconds, *peers))
        table.add(name, len(ours), *milliseconds, *(times(each / seconds) for each in peers))
    return table


def against_cpu(count: int, devices: list[str], threads: int) -> Table:
    print(f"{count:,} series of {LENGTH:,}, against {threads} CPU threads\n")
    table = Table(
        "Set",
        "Device",
        "CPU (ms)",
        "First call (ms)",
        "Later (ms)",
        "Over the CPU",
        label_columns=2,
    )
    rows = readings(count)
    for name in SETS:
        call = partial(features.extract, rows, name, threads=threads)
        expected, _, cpu = timed(partial(call, device="cpu"), 2)
        for device in devices:
            answer, first, later = timed(partial(call, device=device), 3)
            check(expected, answer.matrix[:5000], device)
            table.add(
                name, device, *(f"{1000 * s:,.0f}" for s in (cpu, first, later)), times(cpu / later)
            )
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", action="append", help="time this device against the CPU")
    parser.add_argument("--series", type=int, help="default: 1,000, or 50,000 with --device")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument(
        "--tsfresh-series",
        type=int,
        default=1000,
        metavar="N",
        help="give tsfresh only this many series for the two slow sets, and scale its time",
    )
    add_chart_option(parser)
    arguments = parser.parse_args()
    if arguments.device:
        table = against_cpu(arguments.series or 50_000, arguments.device, arguments.threads)
    else:
        table = against_peers(arguments.series or 1000, arguments.tsfresh_series, arguments.threads)
    table.chart(arguments.chart, "Feature extraction")


if __name__ == "__main__":
    main()
