"""The data rows of a file or a frame."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from kalta._errors import InvalidArgument
from kalta._input import Floats, Integers, Time, Values
from kalta._result import Result, axes, frame, optional_import, times_at, x_axis

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class ColumnRole(Result):
    """What a column of the source was taken for."""

    name: str
    role: str
    """One of "reading", "time", "id", "counter", "label" and "unreadable"."""
    is_used: bool
    reason: str
    option: str
    """The command's option that would give it another role."""


@dataclass(frozen=True, eq=False, repr=False)
class Guess(Result):
    """Something else that was worked out about the source, such as its separator."""

    subject: str
    value: str
    option: str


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
    """The name of each series of a long table: the values of its id columns."""
    id_of_row: Integers | None = field(default=None, repr=False)
    """For each row, its place in `ids`."""
    utc_offsets: Values | None = field(default=None, repr=False)
    """The minutes by which each row's zone is ahead of UTC, or -32768; None if no row has one."""
    zone: str | None = field(default=None, repr=False)
    """The name of the times' zone, if the source gave one."""
    steps: Floats | None = field(default=None, repr=False)
    """For each row, the number that orders it, if there are such numbers in place of times."""
    unread: Sequence[str] = field(default=(), repr=False)
    """Readings that could not be read, a phrase each."""
    roles: Sequence[ColumnRole] = field(default=(), repr=False)
    guesses: Sequence[Guess] = field(default=(), repr=False)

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
            id: replace(
                self,
                columns={name: values[rows] for name, values in self.columns.items()},
                time=times_at(self.time, rows),
                ids=[],
                id_of_row=None,
                utc_offsets=times_at(self.utc_offsets, rows),
                steps=times_at(self.steps, rows),
            )
            for id, rows in zip(self.ids, groups, strict=True)
        }

    def _labels(self) -> Time:
        """What results call each row: its time, in the zone if that has a name."""
        if self.zone is None or self.utc_offsets is None:
            return self.steps if self.time is None else self.time
        try:
            index = optional_import("pandas", "a zone").DatetimeIndex(self.time, tz="UTC")
            return index.tz_convert(self.zone)
        except (ImportError, KeyError):
            ahead = self.utc_offsets.astype("m8[m]")
            clocks = (self.time + ahead).astype("M8[us]").tolist()
            zones = map(datetime.timezone, ahead.tolist())
            return np.array([c.replace(tzinfo=z) for c, z in zip(clocks, zones, strict=True)])

    def to_frame(self) -> DataFrame:
        """A pandas frame, indexed by time if the file has times."""
        ids = [] if self.id_of_row is None else [("id", np.array(self.ids, object)[self.id_of_row])]
        return frame(by_name([*self.columns.items(), *ids]), self._labels())

    def plot(self, ax: Axes | None = None, **style: Any) -> Axes:
        """Draws each column with matplotlib, on `ax` or in a new figure."""
        ax = axes(ax)
        for name, values in self.columns.items():
            ax.plot(x_axis(self.time, len(values)), values, **{"label": name, **style})
        for text in ax.legend(loc="upper right").get_texts():
            text.set_parse_math(False)
        return ax


def by_name(columns: list[tuple[str, Values]]) -> dict[str, Values]:
    named: dict[str, Values] = {}
    for name, values in columns:
        unique, repeat = name, 0
        while unique in named:
            repeat += 1
            unique = f"{name}.{repeat}"
        named[unique] = values
    return named
