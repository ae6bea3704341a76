"""Time distances and clustering against their peers, or a GPU against Kalta's own CPU code.

Without --device it needs dtaidistance, tslearn, SciPy and scikit-learn, which use every core, as
Kalta does. Each time is the median of a few calls after a first, with all transfers.
"""

from __future__ import annotations

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np
from series import Floats
from table import Table, add_chart_option, times

import kalta
from kalta.clustering import k_means, k_shape
from kalta.distances import pairwise

Call = Callable[[], Any]
ROUNDS = 4


def walks(count: int, length: int) -> Floats:
    return np.random.default_rng(0).standard_normal((count, length)).cumsum(axis=1)


def waves(count: int, length: int) -> Floats:
    """Near copies of one shape, which suit dtaidistance's pruning."""
    random = np.random.default_rng(0)
    phase = np.linspace(0, 20, length) + random.normal(0, 0.1, (count, 1))
    rows: Floats = np.sin(phase) + random.normal(0, 0.05, (count, length))
    return rows


def z_normalized(rows: Floats) -> Floats:
    centred: Floats = rows - rows.mean(axis=1, keepdims=True)
    centred /= centred.std(axis=1, keepdims=True)
    return centred


def timed(call: Call, repeats: int) -> tuple[Any, float, float]:
    """The answer, the first call's seconds, and the median of the others'."""
    seconds = []
    for _ in range(1 + repeats):
        start = time.perf_counter()
        answer = call()
        seconds.append(time.perf_counter() - start)
    return answer, seconds[0], statistics.median(seconds[1:])


def shape_of(rows: Floats) -> str:
    return f"{len(rows):,} of {rows.shape[1]:,}"


def against_peers(repeats: int) -> Table:
    from dtaidistance import dtw
    from scipy.spatial.distance import pdist, squareform
    from sklearn.cluster import KMeans
    from tslearn.clustering import KShape

    peers = ("dtaidistance", "tslearn", "scipy", "scikit-learn")
    print(", ".join(f"{peer} {version(peer)}" for peer in peers), end="\n\n")
    table = Table("Job", "Series", "Peer", "Peer (s)", "Kalta (s)", "Speed-up", label_columns=3)

    def race(job: str, rows: Floats, ours: Call, peer: str, *settings: Call) -> tuple[Any, Any]:
        """Both answers. The peer runs at the fastest of its settings."""
        answer, _, seconds = timed(ours, repeats)
        theirs, _, best = min((timed(call, repeats) for call in settings), key=lambda run: run[2])
        table.add(job, shape_of(rows), peer, best, seconds, times(best / seconds))
        return answer, theirs

    for job, rows, band in (
        ("DTW, random walks", walks(100, 256), None),
        ("DTW, similar waves", waves(40, 1024), None),
        ("DTW, band of 25", walks(200, 256), 25),
        ("DTW, one pair", walks(2, 8000), None),
    ):
        window = None if band is None else band + 1
        settings = [
            partial(dtw.distance_matrix_fast, rows, window=window, use_pruning=prunes)
            for prunes in (False, True)
        ]
        ours = partial(pairwise, rows, "dtw", "cpu", band=band)
        np.testing.assert_allclose(*race(job, rows, ours, "dtaidistance", *settings), rtol=1e-12)

    rows = walks(2000, 256)
    ours = partial(pairwise, rows, "euclidean", "cpu")
    found, condensed = race("Euclidean", rows, ours, "SciPy (one thread)", partial(pdist, rows))
    np.testing.assert_allclose(found, squareform(condensed), rtol=1e-12)

    rows = z_normalized(walks(500, 256))
    shapes = KShape(4, init=rows[:4, :, None], max_iter=ROUNDS, tol=0)
    call = partial(
        k_shape, rows, 4, initial_centroids=rows[:4], max_iterations=ROUNDS, device="cpu"
    )
    clusters, _ = race(
        f"k-Shape, k = 4, {ROUNDS} rounds", rows, call, "tslearn", lambda: shapes.fit(rows)
    )
    # Their centroids are defined a little differently, so the answers are compared by their cost.
    assert clusters.iterations == shapes.n_iter_ == ROUNDS
    assert clusters.inertia / len(rows) < 1.05 * shapes.inertia_

    rows = walks(20000, 256)
    means = KMeans(16, init=rows[:16], n_init=1, max_iter=20, tol=0)
    call = partial(k_means, rows, 16, initial_centroids=rows[:16], max_iterations=20, device="cpu")
    clusters, _ = race(
        "k-means, k = 16, 20 rounds", rows, call, "scikit-learn", lambda: means.fit(rows)
    )
    np.testing.assert_allclose(clusters.centroids, means.cluster_centers_, atol=1e-8)
    return table


def against_the_cpu(devices: list[str], repeats: int) -> Table:
    table = Table(
        "Job", "Series", "Device", "CPU (s)", "First call (s)", "Device (s)", "Speed-up",
        label_columns=3,
    )  # fmt: skip

    def shapes(rows: Floats, device: str) -> Floats:
        return k_shape(rows, 32, max_iterations=ROUNDS, device=device).centroids

    def means(rows: Floats, device: str) -> Floats:
        return k_means(rows, 256, max_iterations=ROUNDS, device=device).centroids

    jobs: list[tuple[str, Floats, Callable[..., Floats]]] = [
        ("DTW", walks(1536, 512), pairwise),
        ("DTW", walks(4096, 128), pairwise),
        ("DTW, band of 50", walks(2048, 512), partial(pairwise, band=50)),
        ("SBD", walks(2048, 512), partial(pairwise, metric="sbd")),
        ("Euclidean", walks(4096, 1024), partial(pairwise, metric="euclidean")),
        (f"k-Shape, k = 32, {ROUNDS} rounds", walks(10000, 256), shapes),
        (f"k-means, k = 256, {ROUNDS} rounds", walks(30000, 256), means),
    ]
    for job, rows, run in jobs:
        expected, _, on_cpu = timed(partial(run, rows, device="cpu"), 1)
        for device in devices:
            found, first, seconds = timed(partial(run, rows, device=device), repeats)
            assert np.abs(found - expected).max() < 1e-9
            table.add(job, shape_of(rows), device, on_cpu, first, seconds, times(on_cpu / seconds))
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", action="append", help="a GPU to time; it may be repeated")
    parser.add_argument("--repeats", type=int, default=3)
    add_chart_option(parser)
    arguments = parser.parse_args()
    for device in map(kalta.Device, ["cpu", *(arguments.device or [])]):
        print(f"{device.id}: {device.name}, {device.compute_units} compute units")
    if arguments.device:
        print()
        table = against_the_cpu(arguments.device, arguments.repeats)
    else:
        table = against_peers(arguments.repeats)
    table.chart(arguments.chart, "Distances and clustering")


if __name__ == "__main__":
    main()
