"""The batches that features and statistics take, and the shapes of their results."""

from collections.abc import Sequence
from typing import Any, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from kalta._core.features import BatchView
from kalta._devices import DeviceLike
from kalta._errors import InvalidArgument
from kalta._input import Floats, as_array, as_many
from kalta._job import Progress
from kalta._table import Table

RowsLike: TypeAlias = "ArrayLike | Sequence[ArrayLike] | Table"


class RunOptions(TypedDict, total=False):
    """The keywords of every function that computes."""

    device: DeviceLike
    threads: int | None
    progress: Progress


class Batch:
    """One series, the rows of an array or a frame, a list of series, or a Table's columns."""

    def __init__(self, data: Any) -> None:
        self._lengths: list[int] = []
        self._shape: tuple[int, ...] | None = None
        is_list = isinstance(data, list | tuple) and (not data or np.ndim(data[0]) > 0)
        if is_list or isinstance(data, Table):
            series = as_many(data, "rows")
            self._lengths = [len(each) for each in series]
            self.size = len(series)
            self.view = BatchView(series)
            return
        # An array is passed whole, since a view of each of many short rows would cost more than
        # the work on them.
        array = as_array(data, "rows")
        if array.ndim not in (1, 2):
            raise InvalidArgument(f"rows has shape {array.shape}; use (series, samples)")
        self._shape = array.shape
        rows = np.atleast_2d(array)
        self.size = len(rows)
        self.view = BatchView(rows[0], self.size, rows.strides[0]) if self.size else BatchView([])

    def per_series(self, results: Floats) -> Any:
        """Drops the axis of the series if the caller passed only one."""
        return results[0] if self._shape is not None and len(self._shape) == 1 else results

    def per_point(self, results: Floats) -> Any:
        """Gives results that lie end to end the shape of the input."""
        if self._shape is not None:
            return results.reshape(self._shape)
        return np.split(results, np.cumsum(self._lengths))[:-1]
