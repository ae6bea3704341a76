"""Reads files as the kalta command does."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from kalta._arguments import as_bool, as_choice, as_int, as_path
from kalta._core import table as core
from kalta._errors import InvalidArgument
from kalta._input import Integers, Time, Values
from kalta._result import Result, axes, frame, times_at, x_axis

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

# In the order of the library's DateOrder.
DATE_ORDERS = ("day_first", "month_first", "year_first")


@dataclass(frozen=True, eq=False, repr=False)
class Table(Result):
    """The data rows of a file. One with a single column, such as table["flow"], is a series."""

    columns: dict[str, Values]
    """Each column's values, with NaN where one is missing."""
    time: Time
    """Each row's datetime64, in UTC where it has a zone; timedelta64 without dates; or None."""
    notes: list[str]
    """What was assumed or left out, a sentence each."""
    ids: list[str] = field(default_factory=list)
    """The distinct cells of the column that says which series a row belongs to, if there is one."""
    id_of_row: Integers | None = field(default=None, repr=False)
    """For each row, its place in `ids`."""
    utc_offsets: Values | None = field(default=None, repr=False)
    """The minutes by which each row's zone is ahead of UTC, or -32768; None if no row has one."""

    def __getitem__(self, name: str) -> Table:
        """One column, with the times."""
        if name not in self.columns:
            raise KeyError(f"there is no column {name!r}; use one of {list(self.columns)}")
        return replace(self, columns={name: self.columns[name]})

    def by_id(self) -> dict[str, Table]:
        """The rows of each of `ids`."""
        if self.id_of_row is None:
            raise InvalidArgument("the table has no ids; name their column in id_column")
        ends = np.bincount(self.id_of_row, minlength=len(self.ids)).cumsum()
        groups = np.split(np.argsort(self.id_of_row, kind="stable"), ends[:-1])
        return {
            id: Table(
                {name: values[rows] for name, values in self.columns.items()},
                times_at(self.time, rows),
                self.notes,
                utc_offsets=None if self.utc_offsets is None else self.utc_offsets[rows],
            )
            for id, rows in zip(self.ids, groups, strict=True)
        }

    def to_frame(self) -> DataFrame:
        """A pandas frame, indexed by time if the file has times."""
        ids = [] if self.id_of_row is None else [("id", np.array(self.ids, object)[self.id_of_row])]
        return frame(_by_name([*self.columns.items(), *ids]), self.time)

    def plot(self, ax: Axes | None = None, **style: Any) -> Axes:
        """Draws each column with matplotlib, on `ax` or in a new figure."""
        ax = axes(ax)
        for name, values in self.columns.items():
            ax.plot(x_axis(self.time, len(values)), values, **{"label": name, **style})
        for text in ax.legend(loc="upper right").get_texts():
            text.set_parse_math(False)
        return ax


def _column_name(column: object, name: str) -> str:
    return column if isinstance(column, str) else str(as_int(column, name, 0))


def _character(text: object, name: str) -> str | None:
    if text is None or (isinstance(text, str) and len(text) == 1 and text.isascii()):
        return text
    error = InvalidArgument if isinstance(text, str) else TypeError
    raise error(f"{name} is {text!r}; use one ASCII character")


def _by_name(columns: list[tuple[str, Values]]) -> dict[str, Values]:
    named: dict[str, Values] = {}
    for name, values in columns:
        unique, repeat = name, 0
        while unique in named:
            repeat += 1
            unique = f"{name}.{repeat}"
        named[unique] = values
    return named


def read_table(
    path: str | os.PathLike[str],
    columns: str | int | Sequence[str | int] = (),
    *,
    all_readings: bool = False,
    id_column: str | int | None = None,
    time_column: str | int | None = None,
    read_times: bool = True,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
) -> Table:
    """Reads delimited text or a .npy array. What is not given is worked out from the file.

    Columns are given by name, or by position from 0. The default is all that look like readings;
    `all_readings` adds those that are empty, are constant, hold only 0 and 1, or only move one way.
    A name that repeats gets ".1", ".2" and so on. `date_order` is "day_first", "month_first" or
    "year_first". What cannot be read for sure raises InvalidArgument, with the line and the cause.
    """
    if isinstance(columns, str) or not isinstance(columns, Sequence):
        columns = [columns]
    if not isinstance(encoding, str | None):
        raise TypeError(f"encoding is {encoding!r}; use a name such as 'latin1'")
    if date_order is not None:
        as_choice(date_order, "date_order", DATE_ORDERS)
    found, nanoseconds, has_dates, offsets, notes, ids, id_of_row = core.read_table(
        as_path(path, "path"),
        [_column_name(column, "a column") for column in columns],
        as_bool(all_readings, "all_readings"),
        None if id_column is None else _column_name(id_column, "id_column"),
        None if time_column is None else _column_name(time_column, "time_column"),
        as_bool(read_times, "read_times"),
        encoding,
        _character(separator, "separator"),
        _character(decimal, "decimal"),
        None if date_order is None else DATE_ORDERS.index(date_order),
    )
    time = nanoseconds.view("M8[ns]" if has_dates else "m8[ns]") if len(nanoseconds) else None
    return Table(
        _by_name(found),
        time,
        notes,
        ids,
        id_of_row if ids else None,
        offsets if len(offsets) else None,
    )
