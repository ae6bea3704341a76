"""What all results share: a short repr, a versioned pickle, and help with frames and plots."""

from __future__ import annotations

import dataclasses
import importlib
import pickle
import reprlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from kalta._input import Time

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Subclasses use the same decorator. A field that is None, or has repr=False, is not shown."""

    # Raise it in a subclass whose fields change their meaning. New fields only need defaults.
    _PICKLE_VERSION: ClassVar[int] = 1

    def __repr__(self) -> str:
        shown = (
            f"{field.name}={_summary(value)}"
            for field in dataclasses.fields(self)
            if field.repr and (value := getattr(self, field.name)) is not None
        )
        return f"{type(self).__name__}({', '.join(shown)})"

    def __getstate__(self) -> tuple[int, dict[str, Any]]:
        fields = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        return self._PICKLE_VERSION, fields

    def __setstate__(self, state: tuple[int, dict[str, Any]]) -> None:
        version, fields = state
        check_pickle_version(self, version, self._PICKLE_VERSION)
        self.__dict__.update(fields)


def check_pickle_version(loaded: object, version: int, newest: int) -> None:
    if version > newest:
        raise pickle.UnpicklingError(
            f"this {type(loaded).__name__} was saved in format {version}, and this Kalta reads up "
            f"to {newest}; upgrade Kalta"
        )


def _summary(value: object) -> str:
    if isinstance(value, np.ndarray):
        if value.ndim == 1 and value.size <= 6:
            return np.array2string(value, precision=4, separator=", ", max_line_width=1000)
        return f"{value.dtype}{list(value.shape)}"
    if isinstance(value, dict):
        return reprlib.repr(list(value))
    if isinstance(value, list | tuple) and len(value) > 6:
        return f"[{len(value)} items]"
    return f"{value:.6g}" if isinstance(value, float) else repr(value)


def optional_import(module: str, purpose: str, package: str = "") -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        package = package or module.partition(".")[0]
        raise ImportError(f"{purpose} needs {package}; run: pip install {package}") from error


def frame(columns: Mapping[str, Any], index: Any = None) -> DataFrame:
    """A pandas frame. An (n, k) array becomes the columns name_0, name_1 and so on."""
    flat = {}
    for name, values in columns.items():
        if isinstance(values, np.ndarray) and values.ndim == 2:
            flat.update({f"{name}_{i}": column for i, column in enumerate(values.T)})
        elif values is not None:
            flat[name] = values
    return optional_import("pandas", "to_frame").DataFrame(flat, index=index)


def times_at(time: Time, positions: Any) -> Time:
    """The times at positions from 0, or in a slice; None if the series had no times."""
    return None if time is None else time[positions]


def axes(ax: Axes | None) -> Axes:
    """`ax`, or else those of a new figure."""
    if ax is not None:
        return ax
    pyplot = optional_import("matplotlib.pyplot", "plot")
    return pyplot.subplots(figsize=(10, 3), layout="constrained")[1]


def x_axis(time: Time, size: int) -> Any:
    """What to plot the first `size` values against: their times, or else their positions."""
    if hasattr(time, "to_timestamp"):
        time = time.to_timestamp()
    if time is not None and time.dtype.kind == "m":
        time = time / np.timedelta64(1, "s")
    return time[:size] if time is not None and time.dtype.kind in "Mfiu" else np.arange(size)
