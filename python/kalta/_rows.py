"""Arguments that are one series or a batch of them."""

from typing import Any, NamedTuple

import numpy as np

from kalta._errors import InvalidArgument
from kalta._input import Values, as_array, as_many, members


class Rows(NamedTuple):
    series: list[Values]
    is_single: bool = False
    """Whether the caller passed one series, and so expects one result."""

    def shaped(self, results: Any) -> Any:
        """`results` has an item for each series."""
        return results[0] if self.is_single else results


def is_frame(data: object) -> bool:
    return hasattr(data, "columns")


def _rows_of(data: Any, name: str) -> Rows:
    if isinstance(data, list | tuple) and (not data or np.ndim(data[0]) > 0):
        return Rows(as_many(data, name))
    array = as_array(data, name)
    if array.ndim not in (1, 2):
        raise InvalidArgument(f"{name} has shape {array.shape}; use (series, samples)")
    return Rows([array], is_single=True) if array.ndim == 1 else Rows(list(array))


def one_or_many(data: Any, name: str) -> Rows:
    """As `many`, or one series, which may be a frame with one column of values."""
    if is_frame(data) and len(columns := members(data, name)) == 1:
        data = columns[0]
    return _rows_of(data, name)


def many(data: Any, name: str) -> list[Values]:
    """A list of series of any lengths, or the rows of an array or a frame."""
    rows = _rows_of(data, name)
    if rows.is_single:
        raise InvalidArgument(f"{name} is a single series; use (series, samples) or a list of them")
    return rows.series


def optional_x(x: Any) -> list[Values]:
    return [] if x is None else one_or_many(x, "x").series
