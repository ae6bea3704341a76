"""The batches that features and statistics take, and the shapes of their results."""

from collections.abc import Sequence
from typing import Any, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from kalta._core.features import BatchView
from kalta._devices import DeviceLike
from kalta._frames import is_frame
from kalta._input import Floats, Integers, Values
from kalta._job import Progress
from kalta._rows import as_rows, channel_arrays, is_list_of_series
from kalta._series import many_series, table_series
from kalta._table import Table

RowsLike: TypeAlias = "ArrayLike | Sequence[ArrayLike] | Table"


class RunOptions(TypedDict, total=False):
    """The keywords of every function that computes."""

    device: DeviceLike
    threads: int | None
    progress: Progress


def _without_empty_ends(values: Values) -> Values:
    there = np.flatnonzero(values == values)
    return values[there[0] : there[-1] + 1] if len(there) else values[:0]


class Batch:
    """One series, the rows of an array, a list of series, or the series of a Table or a frame."""

    def __init__(
        self,
        data: Any,
        ignore_times: bool = False,
        trims: bool = False,
        takes_channels: bool = False,
    ) -> None:
        """With `trims`, a column that is empty at either end is a shorter series."""
        self._shape: tuple[int, ...] | None = None
        self._is_frame = is_frame(data)
        self._is_single = getattr(data, "ndim", None) == 1
        self.labels: list[Any] | None = None
        """For the series of a table, each column's name, after its id if there is one."""
        self.channels: int | None = None
        """If the series have channels, how many. Each is then a row of its own."""
        if each := channel_arrays(data, "rows") if takes_channels else None:
            self.channels, self._is_single = len(each[0]), False
            is_array = isinstance(data, np.ndarray)
            data = data.reshape(-1, data.shape[2]) if is_array else [x for one in each for x in one]
        series = table_series(data, ignore_times)
        if series is not None:
            self.labels = [x.name if x.id is None else (x.id, x.name) for x in series]
            self._is_single &= len(series) == 1
        elif is_list_of_series(data):
            series, trims = many_series(data, "rows", ignore_times), False
        if series is not None:
            self._series = series
            self.size = len(series)
            trims &= not self._is_single
            self._values = [_without_empty_ends(x.values) if trims else x.values for x in series]
            self.view = BatchView(self._values)
            return
        # An array is passed whole, since a view of each of many short rows would cost more than
        # the work on them.
        array = as_rows(data, "rows", shortest=3)
        self._shape, self._is_single = array.shape, array.ndim == 1
        self._array = rows = np.atleast_2d(array)
        self.size = len(rows)
        self.view = BatchView(rows[0], self.size, rows.strides[0]) if self.size else BatchView([])

    @property
    def lengths(self) -> Integers:
        if self._shape is not None:
            return np.full(self.size, self._shape[-1])
        return np.array([len(values) for values in self._values], np.int64)

    def part(self, start: int, stop: int) -> list[Values]:
        """Some of the series."""
        return list((self._values if self._shape is None else self._array)[start:stop])

    def per_series(self, results: Floats) -> Any:
        """Drops the axis of the series if the caller passed only one."""
        if self.channels:
            return results.reshape(-1, self.channels, *results.shape[1:])
        return results[0] if self._is_single else results

    def per_point(self, results: Floats) -> Any:
        """Gives results that lie end to end the shape of the input, and its order of rows."""
        if self._shape is not None:
            return results.reshape(self._shape)
        each = np.split(results, np.cumsum([len(values) for values in self._values]))[:-1]
        source = self._series[0].source if self._is_frame or self._is_single else None
        if source is None:
            return each
        columns = source[1].columns
        places = {name: place for place, name in enumerate(columns)}
        table = np.full((len(next(iter(columns.values()))), len(columns)), np.nan)
        for series, own in zip(self._series, each, strict=True):
            table[slice(None) if series.rows is None else series.rows, places[series.name]] = own
        return table[:, 0] if self._is_single else table
