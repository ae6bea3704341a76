"""Time the top ten discords and motifs, and the profile, beside a sweep of all pairs.

The sweep is this build's with --no-pruning, or that of --baseline, the binaries of another build.
Each answer is checked against the sweep's profile. --real names an .npz of series, of which the ten
longest are taken. The peer is pyattimo, from PyPI, which needs two threads.
"""

from __future__ import annotations

import argparse
import subprocess
import tempfile
from collections.abc import Iterator
from copy import copy
from pathlib import Path

import numpy as np
from profile_check import check
from series import ORDINARY, Floats, series
from table import Table, geometric_mean, times
from timer import parse_with_timer_options, run_timer

import kalta

WINDOW = 256
ATTIMO = """
import sys, time, numpy, pyattimo
values = numpy.fromfile(sys.argv[1])
began = time.perf_counter()
list(pyattimo.MotifsIterator(values, w=int(sys.argv[2]), top_k=10))
print(time.perf_counter() - began)
"""


def cases(arguments: argparse.Namespace) -> Iterator[tuple[str, Floats]]:
    if not arguments.real:
        yield from ((kind, series(kind, arguments.length)) for kind in arguments.kinds)
        return
    with np.load(arguments.real) as file:
        found = [(name, file[name]) for name in file if file[name].ndim == 1]
    for name, values in sorted(found, key=lambda item: -len(item[1]))[:10]:
        yield f"{name}, {len(values):,}", values.astype(np.float64)


def starts_from(job: str, values: Floats, answer: Floats) -> list[int]:
    """Return what the job should find, given the raw answer of a sweep."""
    distance, index = answer.reshape(2, -1)
    profile = kalta.MatrixProfile(distance, index.view(np.int64), WINDOW, exclusion=WINDOW // 4)
    if job == "discords":
        return list(kalta.discords(profile, top=10).start)
    return [start for motif in kalta.motifs(values, profile, top=10) for start in motif.start]


def attimo_seconds(values: Floats, python: str, patience: float) -> float | None:
    """Return None if it has not finished in time."""
    with tempfile.NamedTemporaryFile() as file:
        values.tofile(file.name)
        try:
            command = [python, "-c", ATTIMO, file.name, str(WINDOW)]
            return float(subprocess.check_output(command, timeout=patience).split()[-1])
        except subprocess.TimeoutExpired:
            return None


def compare(arguments: argparse.Namespace) -> None:
    sweeping = copy(arguments)
    sweeping.binaries, sweeping.runs = arguments.baseline or arguments.binaries, 0
    jobs = {"discords": "Discords", "motifs": "Motifs", "nearest": "Profile"}
    columns = [cell for name in jobs.values() for cell in (f"{name}, s", "Speed-up")]
    table = Table("Series", "Sweep, s", *columns, *(["pyattimo, s"] if arguments.attimo else []))
    ratios: dict[str, list[float]] = {job: [] for job in jobs}
    for name, values in cases(arguments):
        flags = [] if arguments.baseline else ["--no-pruning"]
        report, swept = run_timer([values], "cpu", sweeping, flags)
        sweep = report["seconds"][0]
        cells: list[object] = []
        for job in jobs:
            report, answer = run_timer([values], "cpu", arguments, [f"--job={job}"])
            distance, index = answer.reshape(2, -1)
            if job == "nearest":
                np.testing.assert_allclose(distance, swept[: len(distance)], rtol=0, atol=1e-6)
                check([values], WINDOW, True, distance, index.view(np.int64))
            else:
                np.testing.assert_array_equal(index.view(np.int64), starts_from(job, values, swept))
            ratios[job].append(sweep / min(report["seconds"]))
            cells += [min(report["seconds"]), times(ratios[job][-1])]
        if arguments.attimo:
            seconds = attimo_seconds(values, arguments.attimo, arguments.patience)
            cells.append(seconds or f"over {arguments.patience:g}")
        table.add(name, sweep, *cells)
    table.add(
        "Geometric mean",
        "",
        *(x for each in ratios.values() for x in ("", times(geometric_mean(each)))),
    )


def discords_alone(arguments: argparse.Namespace) -> None:
    """For a length that no sweep could check. Each distance is checked against a direct search."""
    table = Table("Series", "Discords, s", "Bytes a point")
    for name, values in cases(arguments):
        report, answer = run_timer([values], "cpu", arguments, ["--job=discords"])
        distances, starts = answer.reshape(2, -1)
        for distance, start in zip(distances, starts.view(np.int64), strict=True):
            row = kalta.distance_profile(values[start : start + WINDOW], values, device="cpu")
            row[max(start - WINDOW // 4, 0) : start + WINDOW // 4 + 1] = np.inf
            np.testing.assert_allclose(distance, row.min(), atol=1e-5)
        table.add(name, min(report["seconds"]), report["peak_bytes"] // len(values))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--length", type=int, default=2**20)
    parser.add_argument("--kinds", nargs="+", default=ORDINARY)
    parser.add_argument("--real", type=Path)
    parser.add_argument("--baseline", type=Path)
    parser.add_argument("--attimo", metavar="PYTHON", help="an interpreter that has pyattimo")
    parser.add_argument("--patience", type=float, default=100, help="with it, in seconds")
    parser.add_argument("--discords-alone", action="store_true")
    arguments = parse_with_timer_options(parser)
    (discords_alone if arguments.discords_alone else compare)(arguments)


if __name__ == "__main__":
    main()
