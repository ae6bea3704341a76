"""Hands the columns of a frame to the library, which gives them their roles."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from kalta._core import table as core
from kalta._input import as_values, is_instance

NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}


def is_pandas(data: object) -> bool:
    return is_instance(data, "pandas", "DataFrame", "Series")


def is_frame(data: object) -> bool:
    """A pandas frame, or any table behind the Arrow C stream interface."""
    has_columns = hasattr(type(data), "columns") or hasattr(type(data), "schema")
    is_arrow = has_columns and hasattr(type(data), "__arrow_c_stream__")
    return is_arrow or is_instance(data, "pandas", "DataFrame")


def index_levels(data: Any) -> list[Any]:
    """The levels of a pandas index that may hold times or ids. Others only label the rows."""
    index = data.index
    if index.nlevels > 1:
        return [index.get_level_values(level) for level in range(index.nlevels)]
    is_time = index.dtype.kind in "Mm" or hasattr(index, "to_timestamp")
    is_object = index.dtype.kind == "O" and len(index) > 0
    holds_dates = is_object and index.inferred_type in ("date", "datetime")
    return [index] if is_time or holds_dates or isinstance(index.name, str) else []


def named_columns(data: Any) -> list[tuple[str, Any]]:
    """The columns of a pandas frame or series, and then the levels of its index."""
    if data.ndim == 1:
        columns = [(str(data.name or 0), data)]
    else:
        columns = [(str(label), column) for label, column in data.items()]
    levels = index_levels(data)
    names = ["index" if level.name is None else str(level.name) for level in levels]
    taken = {name for name, _ in columns}
    return columns + [
        (f"{name} (index)" if name in taken else name, level)
        for name, level in zip(names, levels, strict=True)
    ]


def _times(times: Any) -> dict[str, Any]:
    offsets = None
    if getattr(times, "tz", None) is not None:
        ahead = np.asarray(times.tz_localize(None)) - np.asarray(times.tz_convert(None))
        offsets = np.nan_to_num(ahead / np.timedelta64(1, "m")).astype(np.int16)
        times = times.tz_convert(None)
    ticks = np.ascontiguousarray(times)
    return {
        "ticks": ticks.view(np.int64),
        "nanoseconds_per_tick": NANOSECONDS[np.datetime_data(ticks.dtype)[0]],
        "has_dates": ticks.dtype.kind == "M",
        "utc_offsets": offsets,
    }


def _typed(column: Any, name: str) -> dict[str, Any]:
    pandas = sys.modules["pandas"]
    if isinstance(column.dtype, pandas.PeriodDtype):
        column = pandas.PeriodIndex(column).to_timestamp()
    if column.dtype.kind in "Mm":
        is_date = column.dtype.kind == "M"
        return _times((pandas.DatetimeIndex if is_date else pandas.TimedeltaIndex)(column))
    if column.dtype.kind in "biufc":
        return {"numbers": as_values(column, name)}
    try:
        places, distinct = pandas.factorize(column)
    except TypeError:
        places, distinct = pandas.factorize(column.astype(str))
    texts = [str(item).encode(errors="replace").decode() for item in distinct]
    return {"distinct": texts, "places": np.ascontiguousarray(places, np.int64)}


def read_frame(data: Any, options: dict[str, Any]) -> tuple[dict[str, Any], object]:
    """The fields of a Table, and what its arrays need to stay valid."""
    if not is_pandas(data):
        return core.read_arrow(data.__arrow_c_stream__(), options), None
    # pandas keeps its columns in NumPy, and needs pyarrow to give them as Arrow.
    columns = [{"name": name, **_typed(column, name)} for name, column in named_columns(data)]
    return core.read_columns(columns, options), columns
