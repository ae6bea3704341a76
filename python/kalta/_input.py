"""Turns what users pass into arrays that the library reads, copying only where it must."""

import decimal
import numbers
import reprlib
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kalta._errors import InvalidArgument

if TYPE_CHECKING:
    from kalta._table import Table

SeriesLike: TypeAlias = "ArrayLike | Table"
Values: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
# A pandas Index, an array of datetime64, or None.
Time: TypeAlias = Any


def _is(data: object, package: str, *classes: str) -> bool:
    """Like isinstance, without importing a package that the caller has not."""
    module = sys.modules.get(package)
    return isinstance(data, tuple(getattr(module, name, ()) for name in classes))


def _is_frame(data: object) -> bool:
    return _is(data, "pandas", "DataFrame") or _is(data, "polars", "DataFrame")


def _split_frame(frame: Any) -> tuple[list[Any], list[Any]]:
    """The columns of times, and the others."""
    if _is(frame, "polars", "DataFrame"):
        columns = [(column, column.dtype.is_temporal()) for column in frame.get_columns()]
    else:
        columns = [(column, column.dtype.kind in "mM") for _, column in frame.items()]
    return [c for c, is_time in columns if is_time], [c for c, is_time in columns if not is_time]


def _columns(data: Any) -> list[tuple[Any, Any]] | None:
    """The name and values of each series in a frame or a Table; None for anything else."""
    if _is(data, "kalta", "Table"):
        if len(data.ids) > 1:
            raise InvalidArgument(f"the table mixes {len(data.ids)} ids; use one of its by_id()")
        return list(data.columns.items())
    return [(c.name, c) for c in _split_frame(data)[1]] if _is_frame(data) else None


def _from_objects(objects: Values, name: str) -> Floats:
    missing = getattr(sys.modules.get("pandas"), "NA", None)

    def number(item: object) -> float:
        if item is None or item is missing:
            return np.nan
        if isinstance(item, numbers.Real | decimal.Decimal | np.bool_):
            return float(item)
        raise TypeError(f"{name} holds {reprlib.repr(item)}; use real numbers, with NaN for a gap")

    try:
        return np.fromiter(map(number, objects.flat), np.float64).reshape(objects.shape)
    except OverflowError:
        raise InvalidArgument(f"{name} holds a number too large for float64") from None


def as_array(data: Any, name: str) -> Values:
    """An array of any shape, of a real type that the library reads. Missing values become NaN."""
    try:
        array = np.asarray(data)
    except ValueError:
        raise InvalidArgument(f"{name} has rows of unequal length; use an array") from None
    kind = array.dtype.kind
    if array.ndim == 0 and kind in "OSU":
        raise TypeError(f"{name} is {reprlib.repr(data)}; use a list or an array of numbers")
    if kind == "O":
        array = _from_objects(array, name)
    elif kind == "b":
        array = array.view(np.uint8)
    elif kind not in "iuf":
        what = "text" if kind in "SUT" else f"{array.dtype} values"
        raise TypeError(f"{name} holds {what}; use real numbers")
    elif kind == "f" and array.dtype.char not in "fd":
        array = array.astype(np.float64)
    elif array.dtype.byteorder not in "=|":
        array = array.astype(array.dtype.newbyteorder("="))
    if _is(data, "numpy.ma", "MaskedArray") and data.mask.any():
        return np.where(data.mask, np.nan, array)
    return array


def as_series(data: SeriesLike, name: str = "series") -> Values:
    """One series: a list, a NumPy array, a pandas or polars Series, or a frame or Table of one."""
    if (columns := _columns(data)) is not None:
        if len(columns) != 1:
            names = reprlib.repr([label for label, _ in columns])
            raise InvalidArgument(f"{name} has the columns {names}; pass one of them")
        data = columns[0][1]
    array = as_array(data, name)
    if array.ndim != 1:
        raise InvalidArgument(f"{name} has shape {array.shape}; use one dimension")
    return array


def as_rows(data: ArrayLike, name: str = "rows") -> Values:
    """Series of one length, as an array of shape (series, samples). In a frame, each row is one."""
    array = as_array(data, name)
    if array.ndim != 2:
        raise InvalidArgument(f"{name} has shape {array.shape}; use (series, samples)")
    return array


def as_many(data: Any, name: str = "series") -> list[Values]:
    """Series of any lengths: a list of them, the rows of an array, or the columns of a frame."""
    return [as_series(each, f"{name}[{i}]") for i, each in enumerate(members(data, name))]


def members(data: Any, name: str = "series") -> list[Any]:
    """The series that as_many finds, as the caller gave them."""
    if (columns := _columns(data)) is not None:
        return [values for _, values in columns]
    if isinstance(data, list | tuple):
        if data and isinstance(data[0], numbers.Number):
            raise InvalidArgument(f"{name} is a single series; use a list of series")
        return list(data)
    if isinstance(data, Mapping):
        raise TypeError(f"{name} is a mapping; use a list of series, such as list(d.values())")
    return list(as_rows(data, name))


def time_of(data: Any) -> Time:
    """The label of each sample: a frame's column of times, or else a pandas index, or else None."""
    if _is(data, "kalta", "Table"):
        return data.time
    if _is_frame(data) and (times := _split_frame(data)[0]):
        if _is(data, "polars", "DataFrame"):
            return np.array(times[0])
        return sys.modules["pandas"].Index(times[0])
    if not _is(data, "pandas", "Series", "DataFrame"):
        return None
    is_position = data.index.equals(sys.modules["pandas"].RangeIndex(len(data)))
    return None if is_position else data.index
