"""Distances between whole series, on any device.

A batch is an array of shape (series, samples) or, for "dtw" and "sbd", a list of series of any
lengths. A series that is empty or holds NaN or infinity is at NaN from every series.
"""

from collections.abc import Sequence
from typing import Literal, get_args

from numpy.typing import ArrayLike

from kalta._arguments import as_choice, as_optional_int
from kalta._core import distances as core
from kalta._devices import DeviceLike
from kalta._input import Floats
from kalta._job import Progress, job
from kalta._rows import many
from kalta._series import as_series

__all__ = ["Metric", "StepCost", "between", "distance", "pairwise"]

Metric = Literal["dtw", "sbd", "euclidean", "squared_euclidean", "manhattan", "hamming"]
StepCost = Literal["squared", "absolute"]


def _options(metric: Metric, band: int | None, step_cost: StepCost) -> core.Options:
    return core.options(
        as_choice(metric, "metric", get_args(Metric)),
        as_optional_int(band, "band"),
        as_choice(step_cost, "step_cost", get_args(StepCost)),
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
    options = _options(metric, band, step_cost)
    return core.pairwise(many(rows, "rows"), options, job(device, threads, progress))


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
    options = _options(metric, band, step_cost)
    return core.between(
        many(rows, "rows"), many(others, "others"), options, job(device, threads, progress)
    )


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
    """The distance between two series, as `pairwise` defines it."""
    options = _options(metric, band, step_cost)
    return core.distance(
        as_series(a, "a"), as_series(b, "b"), options, job(device, threads, progress)
    )
