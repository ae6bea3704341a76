"""Arguments that are one series or a batch of them."""

from typing import Any, NamedTuple

import numpy as np

from kalta._errors import InvalidArgument
from kalta._frames import is_frame
from kalta._input import Values, as_array
from kalta._series import frame_columns, many_series, table_series

# So few rows may really be series of a point or two.
MOST_SHORT_SERIES = 8


class Rows(NamedTuple):
    series: list[Values]
    is_single: bool = False
    """Whether the caller passed one series, and so expects one result."""

    def shaped(self, results: Any) -> Any:
        """`results` has an item for each series."""
        return results[0] if self.is_single else results


def is_list_of_series(data: Any) -> bool:
    return isinstance(data, list | tuple) and (not data or np.ndim(data[0]) > 0)


def as_rows(data: Any, name: str, shortest: int) -> Values:
    """One series, or one in each row. Many rows under `shortest` were surely meant as columns."""
    array = as_array(data, name)
    if array.ndim not in (1, 2):
        raise InvalidArgument(f"{name} has shape {array.shape}; use (series, samples)")
    is_short = array.ndim == 2 and 0 < array.shape[1] < shortest
    if is_short and len(array) > (2 if is_frame(data) else MOST_SHORT_SERIES):
        raise InvalidArgument(
            f"{name} has shape {array.shape}, which makes {len(array)} series of "
            f"{'one point' if array.shape[1] == 1 else 'two points'}; if its columns are the "
            "series, pass its transpose or give it times, and otherwise pass a list of its rows"
        )
    return array


def _rows_of(data: Any, name: str, ignore_times: bool, shortest: int) -> Rows:
    if (series := table_series(data, ignore_times)) is not None:
        return Rows([each.values for each in series], is_single=len(series) == 1)
    if is_list_of_series(data):
        return Rows([each.values for each in many_series(data, name, ignore_times)])
    array = as_rows(data, name, shortest)
    return Rows([array], is_single=True) if array.ndim == 1 else Rows(list(array))


def one_or_many(data: Any, name: str, ignore_times: bool = False, shortest: int = 3) -> Rows:
    """As `many`, or one series, which may be a frame with one column of values."""
    if is_frame(data) and len(getattr(data, "columns", ())) == 1 and table_series(data) is None:
        data = frame_columns(data, name)[0].values
    return _rows_of(data, name, ignore_times, shortest)


def many(data: Any, name: str) -> list[Values]:
    """A list of series of any lengths, the rows of an array, or the series of a frame."""
    rows = _rows_of(data, name, False, shortest=3 if is_frame(data) else 2)
    if rows.is_single:
        raise InvalidArgument(f"{name} is a single series; use (series, samples) or a list of them")
    return rows.series


class Channels(NamedTuple):
    """Series whose channels are successive rows."""

    rows: list[Values]
    channels: int | None
    """None if the caller gave no axis of channels."""


def channel_arrays(data: Any, name: str) -> list[Values] | None:
    """Each series as (channels, samples), if they are given so, in an array or a list."""
    if isinstance(data, list | tuple):
        if not data or is_frame(data[0]) or np.ndim(data[0]) != 2:
            return None
        each = [as_array(series, name) for series in data]
    elif getattr(data, "ndim", 0) == 3:
        each = list(as_array(data, name))
    else:
        return None
    for series in each:
        if series.ndim != 2 or len(series) != len(each[0]) or not len(series):
            raise InvalidArgument(
                f"{name} has a series of shape {series.shape}; use (channels, samples), with as "
                "many channels in each"
            )
    # No later step could tell that such an array is tslearn's.
    channels, samples = (len(each[0]), max(x.shape[1] for x in each)) if each else (0, 0)
    if channels > max(samples, MOST_SHORT_SERIES) and samples < 3:
        raise InvalidArgument(
            f"{name} has {channels} channels of {samples} samples; use (series, channels, "
            "samples), which for an array of tslearn is its .transpose(0, 2, 1)"
        )
    return each


def many_with_channels(data: Any, name: str) -> Channels:
    """As `many`, or series of several channels."""
    each = channel_arrays(data, name)
    if each is None:
        return Channels(many(data, name), None)
    return Channels([row for series in each for row in series], len(each[0]) if each else None)


def shared_channels(**batches: Channels) -> int:
    counts = {name: batch.channels or 1 for name, batch in batches.items() if batch.rows}
    if len(set(counts.values())) > 1:
        said = " and ".join(f"{name} has {count}" for name, count in counts.items())
        raise InvalidArgument(f"the numbers of channels differ: {said}; use the same channels")
    return max(counts.values(), default=1)


def with_x(x: Any, y: Any, name: str = "y") -> tuple[list[Values], Rows]:
    """The series of `x` and `y`. Given an `x`, both keep the order that pairs them."""
    if x is None:
        return [], one_or_many(y, name)
    return one_or_many(x, "x", ignore_times=True).series, one_or_many(y, name, ignore_times=True)
