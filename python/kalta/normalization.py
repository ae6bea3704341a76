"""Rescaling each series by its own statistics, on any device.

`rows` is an array of shape (series, samples), a list of series of any lengths, or one series, and
the result has the same form, in float64. A series that holds NaN or infinity becomes all NaN.
Every function takes the keywords device, threads and progress.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from kalta._arguments import as_bool, as_float
from kalta._batch import Batch, RowsLike, RunOptions
from kalta._core import features as core
from kalta._job import job

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["decimal_scale", "mean_normalize", "min_max_normalize", "z_normalize"]


def z_normalize(rows: RowsLike, *, epsilon: float = 0, **run: Unpack[RunOptions]) -> Any:
    """(x - mean) / population standard deviation. A deviation up to `epsilon` counts as 1."""
    batch = Batch(rows)
    return batch.per_point(core.z_normalize(batch.view, as_float(epsilon, "epsilon"), job(**run)))


def min_max_normalize(
    rows: RowsLike,
    low: float = 0,
    high: float = 1,
    *,
    epsilon: float = 0,
    **run: Unpack[RunOptions],
) -> Any:
    """Maps the minimum to `low` and the maximum to `high`. A range up to `epsilon` counts as 1."""
    batch = Batch(rows)
    options = as_float(low, "low"), as_float(high, "high"), as_float(epsilon, "epsilon")
    return batch.per_point(core.min_max_normalize(batch.view, *options, job(**run)))


def mean_normalize(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """(x - mean) / (maximum - minimum). A constant series becomes zeros."""
    batch = Batch(rows)
    return batch.per_point(core.mean_normalize(batch.view, job(**run)))


def decimal_scale(rows: RowsLike, *, inclusive: bool = False, **run: Unpack[RunOptions]) -> Any:
    """Divides by the smallest power of ten that brings every absolute value below 1.

    With `inclusive` the result may reach 1, so that a largest value of 100 becomes 1 and not 0.1.
    """
    batch = Batch(rows)
    scaled = core.decimal_scale(batch.view, as_bool(inclusive, "inclusive"), job(**run))
    return batch.per_point(scaled)
