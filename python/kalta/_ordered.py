"""One series in the order of time, and the holes in that time."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from kalta._arguments import as_int, as_optional_int
from kalta._core import scan as core
from kalta._core.table import TimeOrder
from kalta._errors import InvalidArgument
from kalta._input import Integers, Time, Values
from kalta._table import Table

Length = int | str | datetime.timedelta | np.timedelta64
Window = Length | None


def as_window(window: Window) -> tuple[int | None, float | None]:
    """In samples, or else in seconds."""
    if isinstance(window, str):
        return None, core.parse_duration(window)
    if isinstance(window, datetime.timedelta):
        return None, window.total_seconds()
    if isinstance(window, np.timedelta64):
        return None, float(window / np.timedelta64(1, "s"))
    return as_optional_int(window, "window"), None


@dataclass
class Ordered:
    """A position counts the samples in this order. A place counts a NaN in each hole too."""

    values: Values
    time: Time = None
    name: Any = None
    """That of its column."""
    id: str | None = None
    rows: Integers | None = None
    """The caller's row at each position, unless each position is its row."""
    holes: Integers = field(default_factory=lambda: np.empty(0, np.int64))
    """The positions before which time has a hole."""
    source: tuple[TimeOrder, Table] | None = None

    @property
    def step_seconds(self) -> float | None:
        return None if self.source is None else self.source[0].step_seconds

    @property
    def follows_times(self) -> bool:
        return self.rows is not None or len(self.holes) > 0

    def window(self, window: Length, name: str = "window") -> int:
        """A number of samples, or a length of time as that."""
        seconds = as_window(window)[1] if isinstance(window, Length) else None
        if seconds is None:
            samples = as_int(window, name)
        elif self.source is None:
            raise InvalidArgument(f"{name} is {window!r} but the series has no times; use a number")
        else:
            samples = self.source[0].rows_in(seconds, self.source[1])
        if self.source is not None:
            self.source[0].broken_windows(samples)
        return samples

    def with_gaps(self) -> Values:
        """The values with a NaN in each hole, so that no window reaches across one."""
        if not len(self.holes):
            return self.values
        return np.insert(self.values.astype(np.float64), self.holes, np.nan)

    def cut_at_holes(self) -> Values:
        """The same without moving any value, at the cost of the one after each hole."""
        if not len(self.holes):
            return self.values
        values = self.values.astype(np.float64)
        values[self.holes] = np.nan
        return values

    def places(self, positions: Any) -> Any:
        return positions + np.searchsorted(self.holes, positions, "right")

    def positions(self, places: Any) -> Any:
        """-1 stays as it is."""
        if not len(self.holes):
            return places
        return places - np.searchsorted(self.holes + np.arange(len(self.holes)), places)

    def per_window(self, results: Values, window: int) -> Values:
        """From a result for each window of the values with gaps, one for each position."""
        if not len(self.holes):
            return results
        kept: Values = results[self.places(np.arange(len(self.values) - window + 1))]
        return kept

    def spread(self, results: Values, window: int, filler: float) -> Values:
        """The way back."""
        if not len(self.holes) or len(results) != len(self.values) - window + 1:
            return results
        spread = np.full(
            (len(results) + len(self.holes), *results.shape[1:]), filler, results.dtype
        )
        spread[self.places(np.arange(len(results)))] = results
        return spread


def end_to_end(series: Sequence[Ordered]) -> Ordered:
    """The same column of several ids as one series, with a hole between each two."""
    if len(series) == 1:
        return series[0]
    starts = np.cumsum([0, *(len(each.values) for each in series[:-1])])
    holes = [[start, *(start + each.holes)] for start, each in zip(starts, series, strict=True)]
    time, *later = (each.time for each in series)
    if time is not None:
        time = time.append(later) if hasattr(time, "append") else np.concatenate([time, *later])
    return replace(
        series[0],
        values=np.concatenate([each.values for each in series]),
        time=time,
        rows=np.concatenate([each.rows for each in series if each.rows is not None]),
        holes=np.concatenate(holes)[1:],
    )
