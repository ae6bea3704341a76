"""Time kalta.sklearn beside aeon, tslearn and tsfresh on every core, and check the answers."""

from __future__ import annotations

import os
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from series import Floats
from table import Table, times

from kalta.sklearn import FeatureExtractor, KMeans, KNeighborsClassifier

CORES = len(os.sched_getaffinity(0))


def classes(count: int, length: int) -> tuple[Floats, Any]:
    """Four walks, each warped and with noise."""
    dice, labels, steps = np.random.default_rng(0), np.arange(count) % 4, np.arange(length)
    models = dice.normal(size=(4, length)).cumsum(axis=1)
    paces = dice.uniform(0, 2, (count, length)).cumsum(axis=1)
    rows = [
        np.interp(x * length / x[-1], steps, models[y]) for x, y in zip(paces, labels, strict=True)
    ]
    return np.array(rows) + dice.normal(0, 2, (count, length)), labels


def timed(run: Callable[[int], Any], count: int) -> tuple[Any, float]:
    """The answer and the seconds for so many series, after a few to warm up."""
    run(16)
    began = time.perf_counter()
    return run(count), time.perf_counter() - began


def neighbors(table: Table, band: int | None, count: int) -> None:
    from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier as Aeon
    from tslearn.neighbors import KNeighborsTimeSeriesClassifier as Tslearn

    rows, labels = classes(2 * count, 256)

    def run(model: Any) -> tuple[Any, float]:
        return timed(lambda n: model.fit(rows[:n], labels[:n]).predict(rows[-n:]), count)

    found, seconds = run(KNeighborsClassifier(band=band, device="cpu"))
    peers = {
        "aeon": run(
            Aeon(distance="dtw", distance_params={"window": band and band / 256}, n_jobs=CORES)
        ),
        "tslearn": run(
            Tslearn(1, metric_params={"sakoe_chiba_radius": band} if band else None, n_jobs=CORES)
        ),
    }
    for name, (answer, theirs) in peers.items():
        np.testing.assert_array_equal(found, answer)
        job = f"Nearest neighbor, {f'band of {band}' if band else 'no band'}"
        table.add(job, f"{count} of 256, twice", name, theirs, seconds, times(theirs / seconds))


def barycentres(table: Table, count: int = 200) -> None:
    from tslearn.clustering import TimeSeriesKMeans

    rows, _ = classes(count, 256)
    ours = KMeans(4, metric="dtw", init=rows[:4], max_iter=1, device="cpu")
    found, seconds = timed(lambda n: ours.fit(rows[:n]), count)
    times_taken = []
    for jobs in (1, CORES):
        peer = TimeSeriesKMeans(4, metric="dtw", init=rows[:4, :, None], max_iter=1, n_jobs=jobs)
        times_taken.append(timed(lambda n: peer.fit(rows[:n]), count)[1])  # noqa: B023
    np.testing.assert_array_equal(found.labels_, peer.labels_)
    np.testing.assert_allclose(found.cluster_centers_, peer.cluster_centers_[..., 0], atol=0.05)
    theirs = min(times_taken)
    table.add(
        "k-means under DTW, one round",
        f"{count} of 256",
        "tslearn",
        theirs,
        seconds,
        times(theirs / seconds),
    )


def selection(table: Table, count: int = 400, length: int = 500) -> None:
    import pandas as pd
    from tsfresh import extract_features, select_features
    from tsfresh.utilities.dataframe_functions import impute

    rows, labels = classes(count, length)
    ours = FeatureExtractor(select=True, device="cpu")
    _, seconds = timed(lambda n: ours.fit(rows[:n], labels[:n]), count)
    from tsfresh.feature_extraction.settings import EfficientFCParameters, from_columns

    names = FeatureExtractor().fit(rows[:2]).get_feature_names_out()
    settings = {
        name: EfficientFCParameters()[name]
        for name in from_columns([f"x__{n}" for n in names])["x"]
    }

    def peer(n: int) -> Any:
        long = pd.DataFrame({"id": np.repeat(np.arange(n), length), "x": rows[:n].ravel()})
        every = extract_features(
            long, settings, column_id="id", n_jobs=CORES, disable_progressbar=True
        )
        return select_features(impute(every), pd.Series(labels[:n]), n_jobs=CORES)

    kept, theirs = timed(peer, count)
    own = {f"x__{name}" for name in ours.get_feature_names_out()}
    # A column that is only rounding error may fall on either side.
    if len(own ^ set(kept)) > len(own) / 100:
        raise SystemExit(f"the kept features differ: {own ^ set(kept)}")
    job = f"Features with selection; {len(own & set(kept))} of {len(own | set(kept))} kept by both"
    table.add(job, f"{count} of {length}", "tsfresh", theirs, seconds, times(theirs / seconds))


def main() -> None:
    warnings.simplefilter("ignore")
    table = Table("Job", "Series", "Peer", "Peer (s)", "Kalta (s)", "Speed-up")
    neighbors(table, 25, 300)
    neighbors(table, None, 150)
    barycentres(table)
    selection(table)


if __name__ == "__main__":
    main()
