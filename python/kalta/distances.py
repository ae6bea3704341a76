"""Distances between whole series, on any device.

A batch is an array of shape (series, samples) or, for "dtw" and "sbd", a list of series of any
lengths. With several channels it is (series, channels, samples), or a list of (channels, samples);
the channels share one warping path or shift, and their costs add up. A series that
is empty or holds NaN or infinity is at NaN from every series.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from kalta._arguments import as_choice, as_int, as_optional_int
from kalta._core import distances as core
from kalta._devices import DeviceLike
from kalta._frames import is_frame
from kalta._input import Floats, Integers
from kalta._job import Progress, job
from kalta._result import Result
from kalta._rows import Channels, many_with_channels, shared_channels
from kalta._series import as_series

__all__ = [
    "Metric",
    "Neighbors",
    "StepCost",
    "WarpingPath",
    "between",
    "distance",
    "nearest",
    "pairwise",
    "warping_path",
]

Metric = Literal["dtw", "sbd", "euclidean", "squared_euclidean", "manhattan", "hamming"]
StepCost = Literal["squared", "absolute"]


@dataclass(frozen=True, eq=False, repr=False)
class Neighbors(Result):
    """Both arrays have the shape (series, k), with the nearest first."""

    distance: Floats
    """Infinity where there is no neighbor."""
    index: Integers
    """The place among the others, or -1."""


@dataclass(frozen=True, eq=False, repr=False)
class WarpingPath(Result):
    """Point in_a[i] of one series is paired with point in_b[i] of the other."""

    distance: float
    in_a: Integers
    in_b: Integers


def _one(data: ArrayLike, name: str) -> Channels:
    if not is_frame(data) and np.ndim(data) == 2:
        return many_with_channels([data], name)
    return Channels([as_series(data, name)], None)


def _options(
    metric: Metric, band: int | None, step_cost: StepCost, **batches: Channels
) -> core.Options:
    return core.options(
        as_choice(metric, "metric", get_args(Metric)),
        as_optional_int(band, "band"),
        as_choice(step_cost, "step_cost", get_args(StepCost)),
        shared_channels(**batches),
    )


def pairwise(
    rows: ArrayLike | Sequence[ArrayLike],
    metric: Metric = "dtw",
    device: DeviceLike = None,
    *,
    band: int | None = None,
    step_cost: StepCost = "squared",
    threads: int | None = None,
    progress: Progress = False,
) -> Floats:
    """The symmetric matrix of the distances between all series.

    "dtw" is the square root of the least sum of squared differences along a warping path, or with
    step_cost="absolute" the least sum of absolute differences. `band` keeps the path within that
    many points of the diagonal. "sbd" is 1 minus the peak cross-correlation of the z-normalised
    series. "hamming" is a count.
    """
    own = many_with_channels(rows, "rows")
    options = _options(metric, band, step_cost, rows=own)
    return core.pairwise(own.rows, options, job(device, threads, progress))


def between(
    rows: ArrayLike | Sequence[ArrayLike],
    others: ArrayLike | Sequence[ArrayLike],
    metric: Metric = "dtw",
    device: DeviceLike = None,
    *,
    band: int | None = None,
    step_cost: StepCost = "squared",
    threads: int | None = None,
    progress: Progress = False,
) -> Floats:
    """The distances of `pairwise`, with a row for each of `rows` and a column for each other."""
    own, theirs = many_with_channels(rows, "rows"), many_with_channels(others, "others")
    options = _options(metric, band, step_cost, rows=own, others=theirs)
    return core.between(own.rows, theirs.rows, options, job(device, threads, progress))


def nearest(
    rows: ArrayLike | Sequence[ArrayLike],
    others: ArrayLike | Sequence[ArrayLike],
    metric: Metric = "dtw",
    device: DeviceLike = None,
    *,
    k: int = 1,
    band: int | None = None,
    step_cost: StepCost = "squared",
    threads: int | None = None,
    progress: Progress = False,
) -> Neighbors:
    """For each of `rows`, the `k` others that are nearest by `between`. Ties go to the earlier.

    Under "dtw" the CPU passes over those that a lower bound rules out.
    """
    own, theirs = many_with_channels(rows, "rows"), many_with_channels(others, "others")
    options = _options(metric, band, step_cost, rows=own, others=theirs)
    where = job(device, threads, progress)
    return Neighbors(**core.nearest(own.rows, theirs.rows, as_int(k, "k"), options, where))


def distance(
    a: ArrayLike,
    b: ArrayLike,
    metric: Metric = "dtw",
    device: DeviceLike = None,
    *,
    band: int | None = None,
    step_cost: StepCost = "squared",
    threads: int | None = None,
    progress: Progress = False,
) -> float:
    """The distance of `pairwise` between two series, each (samples,) or (channels, samples)."""
    own, theirs = _one(a, "a"), _one(b, "b")
    options = _options(metric, band, step_cost, a=own, b=theirs)
    where = job(device, threads, progress)
    if len(own.rows) > 1:
        return float(core.between(own.rows, theirs.rows, options, where)[0, 0])
    return core.distance(own.rows[0], theirs.rows[0], options, where)


def warping_path(
    a: ArrayLike, b: ArrayLike, *, band: int | None = None, step_cost: StepCost = "squared"
) -> WarpingPath:
    """The cheapest path of "dtw" between two finite series, on the CPU."""
    own, theirs = _one(a, "a"), _one(b, "b")
    options = _options("dtw", band, step_cost, a=own, b=theirs)
    return WarpingPath(**core.warping_path(own.rows, theirs.rows, options, job("cpu")))
