"""Time the sum profile and the matrix summary beside SCAMP, and print a Markdown table.

The answers must agree. See matrix_profile.py for --tiles. With --channels it times a multichannel
profile on each device instead, and those must give the same bytes.
"""

from __future__ import annotations

import argparse
import os
import time

import numpy as np
from series import Floats, series
from table import Table, geometric_mean, times
from timer import parse_with_timer_options, run_timer

WINDOW = 256


def scamp(job: str, values: Floats, arguments: argparse.Namespace) -> tuple[float, Floats]:
    """Return SCAMP's time at its best tile size, and its answer."""
    import pyscamp

    on_cpu = arguments.devices[0].startswith("cpu")
    options = {"threads": arguments.threads, "gpus": []} if on_cpu else {"gpus": [0]}
    options |= {"precision": "double", "pearson": True}
    if job == "sums":
        call, options = pyscamp.selfjoin_sum, options | {"threshold": 0.8}
    else:
        call, options = pyscamp.selfjoin_matrix, options | {"mheight": 100, "mwidth": 100}
    seconds = []
    for tile in arguments.tiles:
        os.environ["SCAMP_TILE"] = str(tile)
        call(values[: 4 * WINDOW], WINDOW, **options)
        began = time.perf_counter()
        answer = call(values, WINDOW, **options)
        seconds.append(time.perf_counter() - began)
    return min(seconds), answer


def check(job: str, ours: Floats, theirs: Floats) -> None:
    """Raise unless nearly all agree. SCAMP rounds its way into cells and over the threshold."""
    if job == "summary":
        above = np.triu_indices(100, 1)
        ours, theirs = ours.reshape(100, 100)[above], theirs[above]
    if not np.isclose(ours, theirs, rtol=1e-3, atol=1e-3).mean() > 0.98:
        raise SystemExit(f"the {job} differ from SCAMP's")


def tallies(arguments: argparse.Namespace) -> None:
    """Print a row for each job and kind of series."""
    names = [name for device in arguments.devices for name in (f"{device}, s", "Speed-up")]
    table = Table("Job", "Series", "SCAMP, s", *names)
    for job in ("sums", "summary"):
        ratios = []
        for kind in arguments.kinds:
            values = series(kind, arguments.length)
            theirs, expected = scamp(job, values, arguments)
            seconds = []
            for device in arguments.devices:
                report, answer = run_timer([values], device, arguments, [f"--job={job}"])
                check(job, answer, expected)
                seconds.append(min(report["seconds"]))
            ratios.append([theirs / own for own in seconds])
            table.add(
                job, kind, theirs, *(c for own in seconds for c in (own, times(theirs / own)))
            )
        means = (times(geometric_mean(list(column))) for column in zip(*ratios, strict=True))
        table.add(job, "Geometric mean", "", *(cell for mean in means for cell in ("", mean)))


def channels(arguments: argparse.Namespace) -> None:
    """Print a row for each device, beside the first."""
    walks = np.split(series("walk", arguments.channels * arguments.length), arguments.channels)
    table = Table("Device", "Seconds", "Speed-up")
    runs = [run_timer(walks, device, arguments, ["--job=channels"]) for device in arguments.devices]
    for device, (report, answer) in zip(arguments.devices, runs, strict=True):
        if answer.tobytes() != runs[0][1].tobytes():
            raise SystemExit(f"{device} differs from {arguments.devices[0]}")
        seconds = min(report["seconds"])
        table.add(device, seconds, times(min(runs[0][0]["seconds"]) / seconds))


def main() -> None:
    """Time what the command line asks for."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--length", type=int, default=1 << 17)
    parser.add_argument("--kinds", nargs="+", default=["walk", "noise", "beat"])
    parser.add_argument("--tiles", type=int, nargs="+", default=[128_000], help="SCAMP's, to try")
    parser.add_argument("--channels", type=int)
    arguments = parse_with_timer_options(parser)
    (channels if arguments.channels else tallies)(arguments)


if __name__ == "__main__":
    main()
