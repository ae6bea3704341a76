"""Checks of the types of scalar arguments. The library checks their values."""

import numbers
import operator
import os
import reprlib
from collections.abc import Collection
from typing import Any

import numpy as np

from kalta._errors import InvalidArgument


def as_int(value: Any, name: str, low: int = -(2**63), high: int = 2**63 - 1) -> int:
    """A Python or NumPy integer from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} is {reprlib.repr(value)}; use an integer")
    number = operator.index(value)
    if number < low:
        raise InvalidArgument(f"{name} is {number}; use at least {low}")
    if number > high:
        raise InvalidArgument(f"{name} is {number}; use at most {high}")
    return number


def as_optional_int(value: Any, name: str) -> int | None:
    return None if value is None else as_int(value, name)


def as_float(value: Any, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} is {reprlib.repr(value)}; use a number")
    try:
        return float(value)
    except OverflowError:
        raise InvalidArgument(f"{name} is too large for float64") from None


def as_optional_float(value: Any, name: str) -> float | None:
    return None if value is None else as_float(value, name)


def as_bool(value: Any, name: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} is {reprlib.repr(value)}; use True or False")
    return bool(value)


def as_choice(value: Any, name: str, choices: Collection[str]) -> str:
    if isinstance(value, str) and value in choices:
        return value
    error = InvalidArgument if isinstance(value, str) else TypeError
    raise error(f"{name} is {reprlib.repr(value)}; use one of {', '.join(map(repr, choices))}")


def as_path(value: Any, name: str) -> bytes:
    """A path as the operating system takes it."""
    if not isinstance(value, str | bytes | os.PathLike):
        raise TypeError(f"{name} is {reprlib.repr(value)}; use a path")
    path = os.fsencode(value)
    if not path or b"\0" in path:
        raise InvalidArgument(f"{name} is {value!r}; use the name of a file")
    return path


def as_checkpoint(checkpoint: str | os.PathLike[str] | None) -> bytes:
    return b"" if checkpoint is None else as_path(checkpoint, "checkpoint")
