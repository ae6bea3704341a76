"""Aggregation over equal keys, computed on the host."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from kalta._arguments import as_choice
from kalta._core import regularization as core
from kalta._frames import is_frame
from kalta._input import Floats, Integers, Values, as_values
from kalta._job import Progress, job
from kalta._result import Result
from kalta._rows import one_or_many
from kalta._series import frame_columns
from kalta._table import Table

__all__ = ["Aggregation", "Groups", "group_by"]

Aggregation = Literal[
    "mean", "median", "minimum", "maximum", "standard_deviation", "variance", "sum"
]


@dataclass(frozen=True, eq=False, repr=False)
class Groups(Result):
    """Groups in rising order of their keys."""

    keys: Any
    """Each group's key, or a list with an array for each series of keys."""
    values: Floats
    """Of shape (groups,) for one series, or (series, groups) for a batch."""
    first: Integers
    """The first position of each group."""
    labels: Integers
    """The group of each position; -1 where a key is NaN or NaT."""


def _key_series(keys: Any) -> tuple[list[Any], bool]:
    """The series of keys, each in its own type, and whether the caller passed just one."""
    if is_frame(keys):
        return [keys[name] for name in getattr(keys, "column_names", keys.columns)], False
    if isinstance(keys, list | tuple) and keys and np.ndim(keys[0]) > 0:
        return list(keys), False
    return (list(np.asarray(keys)), False) if np.ndim(keys) > 1 else ([keys], True)


def _as_numbers(key: Any) -> Values:
    """Times and text become their ranks."""
    array = np.asarray(key)
    is_text = array.dtype.kind in "SU" or (
        array.dtype == object and all(isinstance(item, str) for item in array.flat)
    )
    if not is_text and array.dtype.kind not in "mM":
        return as_values(key, "keys")
    ranks = np.unique(array, return_inverse=True)[1].reshape(array.shape)
    return as_values(ranks if is_text else np.where(np.isnat(array), np.nan, ranks), "keys")


def group_by(
    keys: ArrayLike | Sequence[ArrayLike],
    values: ArrayLike | Sequence[ArrayLike],
    aggregation: Aggregation = "mean",
    *,
    threads: int | None = None,
    progress: Progress = False,
) -> Groups:
    """Aggregates each series of `values` over the positions at which the keys agree.

    `keys` is one series of numbers, times or text, or a list of those. Here a frame's series are
    its columns. The variance and standard deviation divide by n. A group that holds a NaN or
    infinite value gives NaN.
    """
    columns, is_single = _key_series(keys)
    given: Any = values
    if is_frame(values) or isinstance(values, Table):
        given = [each.values for each in frame_columns(values, "values")]
    batch = one_or_many(given, "values", ignore_times=True, shortest=1)
    groups = core.group_by(
        [_as_numbers(column) for column in columns],
        batch.series,
        as_choice(aggregation, "aggregation", get_args(Aggregation)),
        job("cpu", threads, progress),
    )
    first, aggregates = groups["first"], batch.shaped(groups["values"])
    found = [np.asarray(column)[first] for column in columns]
    return Groups(found[0] if is_single else found, aggregates, first, groups["labels"])
