"""Turns what users pass into arrays that the library reads, copying only where it must."""

import decimal
import numbers
import reprlib
import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kalta._errors import InvalidArgument

Values: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
# A pandas Index, an array of datetime64, or None.
Time: TypeAlias = Any


def is_instance(data: object, package: str, *classes: str) -> bool:
    """Like isinstance, without importing a package that the caller has not."""
    module = sys.modules.get(package)
    return isinstance(data, tuple(getattr(module, name, ()) for name in classes))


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
    if is_instance(data, "numpy.ma", "MaskedArray") and data.mask.any():
        return np.where(data.mask, np.nan, array)
    return array


def as_values(data: Any, name: str) -> Values:
    """An array of one dimension."""
    array = as_array(data, name)
    if array.ndim != 1:
        raise InvalidArgument(f"{name} has shape {array.shape}; use one dimension")
    return array
