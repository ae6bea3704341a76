"""Turns what users pass to scan and Watch into the parts of the library's table."""

from __future__ import annotations

import datetime
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kalta._arguments import as_optional_int
from kalta._core import scan as core
from kalta._errors import InvalidArgument
from kalta._input import Time, Values, _columns, as_array, as_series, time_of
from kalta._table import Table, read_table

Window = int | str | datetime.timedelta | np.timedelta64 | None


@dataclass
class Parts:
    columns: list[tuple[str, Values]]
    time: Time
    notes: list[str] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)
    id_of_row: Values = field(default_factory=lambda: np.empty(0, np.int64))
    nanoseconds: Values = field(default_factory=lambda: np.empty(0, np.int64))
    utc_offsets: Values = field(default_factory=lambda: np.empty(0, np.int16))
    has_dates: bool = True


def _named_columns(data: Any, name: str) -> list[tuple[str, Values]]:
    columns = list(data.items()) if isinstance(data, Mapping) else _columns(data)
    if columns is not None:
        return [(str(label), as_series(values, f"{name}[{label!r}]")) for label, values in columns]
    array = as_array(data, name)
    if array.ndim == 1:
        return [(str(getattr(data, "name", None) or 0), array)]
    if array.ndim != 2 or (array.shape[1] > array.shape[0] and array.shape[1] > 1000):
        raise InvalidArgument(f"{name} has shape {array.shape}; use (rows,) or (rows, channels)")
    return [(str(i), column) for i, column in enumerate(array.T)]


def as_parts(data: Any, name: str) -> Parts:
    if isinstance(data, str | os.PathLike):
        data = read_table(data, all_readings=True)
    if isinstance(data, Table):
        parts = Parts(list(data.columns.items()), data.time, data.notes, data.ids)
        if data.id_of_row is not None:
            parts.id_of_row = data.id_of_row
        if data.utc_offsets is not None:
            parts.utc_offsets = data.utc_offsets
    else:
        parts = Parts(_named_columns(data, name), time_of(data))

    time = parts.time.to_timestamp() if hasattr(parts.time, "to_timestamp") else parts.time
    if time is None or time.dtype.kind not in "Mm":
        return parts
    if getattr(time, "tz", None) is not None:
        time = time.tz_convert(None)
        parts.utc_offsets = np.zeros(len(time), np.int16)
    time = np.asarray(time)
    if np.isnat(time).any():
        raise InvalidArgument(f"row {np.isnat(time).argmax()} of {name} has no time; remove it")
    parts.has_dates = time.dtype.kind == "M"
    parts.nanoseconds = time.astype(f"{time.dtype.kind}8[ns]").view(np.int64)
    return parts


def as_window(window: Window) -> tuple[int | None, float | None]:
    """In samples, or else in seconds."""
    if isinstance(window, str):
        return None, core.parse_duration(window)
    if isinstance(window, datetime.timedelta):
        return None, window.total_seconds()
    if isinstance(window, np.timedelta64):
        return None, float(window / np.timedelta64(1, "s"))
    return as_optional_int(window, "window"), None
