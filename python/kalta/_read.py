"""Reads files and frames as the kalta command does."""

from __future__ import annotations

import datetime
import numbers
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

import numpy as np

from kalta._arguments import as_bool, as_choice, as_float, as_int, as_path
from kalta._core import table as core
from kalta._errors import InvalidArgument
from kalta._frames import is_frame, is_pandas, read_frame
from kalta._input import Values
from kalta._job import job
from kalta._result import Result
from kalta._table import ColumnRole, Guess, Table, by_name

Columns = str | int | Sequence[str | int]

# In the order of the library's DateOrder.
DATE_ORDERS = ("day_first", "month_first", "year_first")


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Sequence) and not isinstance(given, str) else [given]


def _column_name(column: object, name: str) -> str:
    return column if isinstance(column, str) else str(as_int(column, name, 0))


def _character(text: object, name: str) -> str | None:
    if text is None or (isinstance(text, str) and len(text) == 1 and text.isascii()):
        return text
    error = InvalidArgument if isinstance(text, str) else TypeError
    raise error(f"{name} is {text!r}; use one ASCII character")


def _text(text: object, name: str) -> str | None:
    if isinstance(text, str | None):
        return text
    raise TypeError(f"{name} is {text!r}; use a name")


def _time(time: object, name: str) -> str | None:
    if isinstance(time, np.timedelta64 | datetime.timedelta):
        return f"{time / np.timedelta64(1, 's')}s"
    if isinstance(time, datetime.date):
        return time.isoformat()
    if isinstance(time, str | np.datetime64 | numbers.Real):
        return str(time)
    if time is not None:
        raise TypeError(f"{name} is {time!r}; use a time such as '2024-01-31T08:00'")
    return None


def _view(column: dict[str, Any], source: object, is_borrowed: bool) -> Values:
    dtype = np.dtype(column["dtype"])
    if column["size"] == 0:
        return np.empty(0, dtype)
    interface = {
        "version": 3,
        "shape": (column["size"],),
        "strides": (column["stride"],),
        "typestr": dtype.str,
        "data": (column["address"], is_borrowed),
    }
    owner = SimpleNamespace(__array_interface__=interface, owners=(column["owner"], source))
    values = np.asarray(owner)
    is_narrow = dtype.kind != "f" and dtype.itemsize < 8
    return values.astype(np.float64) if is_narrow and not is_borrowed else values


def _table(fields: dict[str, Any], source: object, is_borrowed: bool) -> Table:
    named = [(each["name"], _view(each, source, is_borrowed)) for each in fields["columns"]]
    unit = "M8[ns]" if fields.pop("has_dates") else "m8[ns]"
    fields["columns"] = by_name(named)
    fields["time"] = None if fields["time"] is None else fields["time"].view(unit)
    fields["roles"] = [ColumnRole(**each) for each in fields["roles"]]
    fields["guesses"] = [Guess(**each) for each in fields["guesses"]]
    return Table(**fields)


def table_of_frame(frame: Any, **options: Any) -> Table:
    """The options are the library's, and are not checked."""
    return _table(*read_frame(frame, options), is_borrowed=True)


def is_path(data: object) -> bool:
    """One path, or a list of them."""
    return isinstance(
        data[0] if isinstance(data, list | tuple) and data else data, str | os.PathLike
    )


def read_table(
    path: Any,
    columns: Columns = (),
    *,
    all_readings: bool = False,
    id_column: Columns | None = None,
    time_column: str | int | None = None,
    read_times: bool = True,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    header_row: int | None = None,
    sheet: str | None = None,
    missing: float | Sequence[float] | None = None,
    from_time: Any = None,
    to_time: Any = None,
    ids: str | Sequence[str] = (),
    threads: int | None = None,
) -> Table:
    """Reads a file, a folder, a list of them, or a frame. What is not given is worked out.

    Columns are given by name, or by position from 0. The default is all that look like readings;
    `all_readings` adds those that are empty, are constant, hold only 0 and 1, or only move one way.
    A name that repeats gets ".1", ".2" and so on. `date_order` is "day_first", "month_first" or
    "year_first". `header_row` is a line from 1, or 0 for none. `missing` are the numbers that stand
    for no value, or [] for none. `ids` keeps some series; `from_time` and `to_time` keep a range.
    What cannot be read for sure raises InvalidArgument, with the line and the cause.
    """
    id_columns = _listed(() if id_column is None else id_column)
    order = None if date_order is None else as_choice(date_order, "date_order", DATE_ORDERS)
    given = {
        "columns": [_column_name(column, "a column") for column in _listed(columns)],
        "all_readings": as_bool(all_readings, "all_readings"),
        "id_column": [_column_name(column, "id_column") for column in id_columns],
        "time_column": None if time_column is None else _column_name(time_column, "time_column"),
        "read_times": as_bool(read_times, "read_times"),
        "encoding": _text(encoding, "encoding"),
        "separator": _character(separator, "separator"),
        "decimal": _character(decimal, "decimal"),
        "date_order": None if order is None else DATE_ORDERS.index(order),
        "header_row": None if header_row is None else as_int(header_row, "header_row", 0),
        "sheet": _text(sheet, "sheet"),
        "missing": None if missing is None else [as_float(x, "missing") for x in _listed(missing)],
        "from_time": _time(from_time, "from_time"),
        "to_time": _time(to_time, "to_time"),
        "ids": [str(id) for id in _listed(ids)],
    }
    options = {name: value for name, value in given.items() if value is not None}
    if is_frame(path) or is_pandas(path):
        return table_of_frame(path, **options)
    paths = [as_path(each, "path") for each in (path if isinstance(path, list | tuple) else [path])]
    return _table(core.read_table(paths, options, job("cpu", threads)), None, is_borrowed=False)


@dataclass(frozen=True, eq=False, repr=False)
class Gap(Result):
    """A hole in time, between the times of two rows."""

    after: str
    before: str
    seconds: float | None


@dataclass(frozen=True, eq=False, repr=False)
class SeriesSpan(Result):
    """The rows of one id, or of a table without ids."""

    id: str | None
    rows: int
    start: str | None
    end: str | None
    step_seconds: float | None
    gap_count: int
    gaps: list[Gap] = field(repr=False)
    """The ten longest, the longest first."""
    closure_count: int
    """Nights, weekends and the like, which are not counted as gaps."""


@dataclass(frozen=True, eq=False, repr=False)
class Inspection(Result):
    rows: int
    columns: list[ColumnRole]
    guesses: list[Guess]
    series: list[SeriesSpan]
    notes: list[str]


def inspect(path: Any, **options: Any) -> Inspection:
    """What a Table, or what read_table takes with these options, was read as and why."""
    options = {"all_readings": True, **options}
    data = path if isinstance(path, Table) else read_table(path, **options)
    found = core.inspect(data)
    series = [SeriesSpan(**{**s, "gaps": [Gap(**g) for g in s["gaps"]]}) for s in found["series"]]
    return Inspection(found["rows"], list(data.roles), list(data.guesses), series, found["notes"])
