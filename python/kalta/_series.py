"""Finds the series in what users pass. Frames go through the table layer, as files do."""

from __future__ import annotations

import numbers
import reprlib
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from kalta._arguments import as_bool
from kalta._core import table as core
from kalta._errors import InvalidArgument, warn
from kalta._frames import index_levels, is_frame, is_pandas, named_columns
from kalta._input import Time, Values, as_array, as_values
from kalta._ordered import Ordered
from kalta._read import table_of_frame
from kalta._result import times_at
from kalta._table import Table

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

SeriesLike: TypeAlias = "ArrayLike | Table"


def labels_of(data: Any, table: Table | None) -> Time:
    """What results call each row: its time in the caller's own type and zone, or its index."""
    used = [i for i, c in enumerate(table.roles if table else ()) if c.role == "time" and c.is_used]
    if not is_pandas(data):
        if table is not None and table.steps is not None and hasattr(data, "__getitem__"):
            return table.steps if data is table else np.asarray(data[table.roles[used[0]].name])
        return None if table is None else table._labels()
    pandas = sys.modules["pandas"]
    if table is None or not used:
        return None if data.index.equals(pandas.RangeIndex(len(data))) else data.index
    column = named_columns(data)[used[0]][1]
    is_typed = column.dtype.kind in "Mm" or isinstance(column.dtype, pandas.PeriodDtype)
    if table.time is None or (len(used) == 1 and is_typed):
        return pandas.Index(column)
    index = pandas.Index(table.time)
    return index if table.utc_offsets is None else index.tz_localize("UTC")


def as_table(data: Any, read_times: bool = True) -> Table | None:
    """A Table, or a frame or pandas series in which the table layer may find times or ids."""
    if isinstance(data, Table):
        return data if read_times else replace(data, time=None, steps=None, utc_offsets=None)
    if is_pandas(data) and data.ndim == 1:
        if not index_levels(data):
            return None
        numeric = data if data.dtype.kind in "biuf" else _with_values(data)
        return table_of_frame(numeric, columns=[str(data.name or 0)], read_times=read_times)
    if not is_frame(data):
        return None
    if is_pandas(data) and not index_levels(data) and not _may_have_roles(data):
        return None
    return table_of_frame(data, all_readings=True, read_times=read_times)


def _with_values(series: Any) -> Any:
    return type(series)(as_values(series, "the series"), series.index, name=series.name)


def _may_have_roles(frame: Any) -> bool:
    """Columns of numbers without names, as those of a transposed frame are, are only numbers."""
    are_numbers = all(dtype.kind in "biuf" for dtype in set(frame.dtypes))
    return not are_numbers or any(isinstance(label, str) for label in frame.columns)


def table_series(data: Any, ignore_times: bool = False, by_id: bool = True) -> list[Ordered] | None:
    """Each column of each id, if `data` is a Table, or is a frame or series with times or ids."""
    table = as_table(data, not as_bool(ignore_times, "ignore_times"))
    if table is None:
        return None
    has_roles = any(column.is_used and column.role != "reading" for column in table.roles)
    if not has_roles and hasattr(type(data), "columns"):
        return None
    labels = labels_of(data, as_table(data) if ignore_times and isinstance(data, Table) else table)
    found = core.time_orders(table, by_id)
    for note in [*(() if isinstance(data, Table) else table.notes), *found["notes"]]:
        warn(note)
    series = []
    for order in found["orders"]:
        rows, holes = order.rows(), order.holes()
        time = labels if rows is None else times_at(labels, rows)
        id = None if order.id is None else table.ids[order.id]
        for (name, values), has_it in zip(table.columns.items(), found["has_column"], strict=True):
            if order.id is None or has_it[order.id]:
                own = values if rows is None else values[rows]
                series.append(Ordered(own, time, name, id, rows, holes, (order, table)))
    return series


def frame_columns(frame: Any, name: str) -> list[Ordered]:
    """The columns of numbers as they stand, whatever they hold."""
    if isinstance(frame, Table):
        return [Ordered(values, frame.time, label) for label, values in frame.columns.items()]
    if is_pandas(frame):
        time = labels_of(frame, None)
        return [
            Ordered(as_values(column, f"{name}[{label!r}]"), time, label)
            for label, column in frame.items()
            if column.dtype.kind not in "Mm"
        ]
    table = table_of_frame(frame, all_numbers=True, read_times=False)
    for column in table.roles:
        if not column.is_used:
            warn(f"Passed over column {column.name!r}, which {column.reason}.")
    return [Ordered(values, None, label) for label, values in table.columns.items()]


def _in_table(data: Any, name: str, ignore_times: bool, by_id: bool) -> list[Ordered] | None:
    series = table_series(data, ignore_times, by_id)
    return frame_columns(data, name) if series is None and is_frame(data) else series


def one_series(data: SeriesLike, name: str = "series", ignore_times: bool = False) -> Ordered:
    """A list, a NumPy array, a pandas or polars Series, or a frame or Table of one series."""
    series = _in_table(data, name, ignore_times, by_id=False)
    if series is None:
        return Ordered(as_values(data, name), labels_of(data, None))
    if len(ids := {each.id for each in series}) > 1:
        raise InvalidArgument(
            f"{name} mixes {len(ids)} ids; use one of read_table({name}).by_id(), or a function "
            "for many series"
        )
    if len(series) != 1:
        names = reprlib.repr([each.name for each in series])
        raise InvalidArgument(f"{name} has the columns {names}; pass one of them")
    return series[0]


def as_series(data: SeriesLike, name: str = "series") -> Values:
    """The values of one_series."""
    return one_series(data, name).values


def many_series(data: Any, name: str = "series", ignore_times: bool = False) -> list[Ordered]:
    """Series of any lengths: a list of them, the rows of an array, or the columns of a frame."""
    if (series := _in_table(data, name, ignore_times, by_id=True)) is not None:
        return series
    if isinstance(data, Mapping):
        raise TypeError(f"{name} is a mapping; use a list of series, such as list(d.values())")
    if isinstance(data, list | tuple):
        if data and isinstance(data[0], numbers.Number):
            raise InvalidArgument(f"{name} is a single series; use a list of series")
        return [one_series(each, f"{name}[{i}]", ignore_times) for i, each in enumerate(data)]
    array = as_array(data, name)
    if array.ndim != 2:
        raise InvalidArgument(f"{name} has shape {array.shape}; use (series, samples)")
    return [Ordered(row) for row in array]


def one_or_more(data: Any, name: str, ignore_times: bool) -> list[Ordered]:
    """As many_series, or one series."""
    if (series := _in_table(data, name, ignore_times, by_id=False)) is not None:
        return series
    is_list = isinstance(data, list | tuple) and len(data) > 0
    is_many = np.ndim(data[0]) > 0 if is_list else getattr(data, "ndim", 1) > 1
    return many_series(data, name, ignore_times) if is_many else [one_series(data, name, True)]


def as_channels(
    data: Any, name: str = "channels", like: Sequence[Ordered] = ()
) -> tuple[list[Values], Ordered]:
    """Series that run side by side, cut at their holes, and the first. They pair with `like`."""
    series = paired(like, many_series(data, name), name)
    for each in series:
        if each.id != series[0].id and not np.array_equal(each.time, series[0].time):
            raise InvalidArgument(
                f"the ids {series[0].id!r} and {each.id!r} of {name} have different times; put "
                "them on the same times, as columns"
            )
    return [each.cut_at_holes() for each in series], (series or [Ordered(np.empty(0))])[0]


def paired(wanted: Sequence[Ordered], given: Sequence[Ordered], name: str) -> list[Ordered]:
    """`given` in the order of `wanted`, by name. Where no name is shared, they stay as they are."""
    by_name = {str(each.name): each for each in given if each.name is not None}
    names = [str(each.name) for each in wanted]
    if len(by_name) < len(given) or not any(each in by_name for each in names):
        return list(given)
    if absent := [each for each in names if each not in by_name]:
        raise InvalidArgument(f"{name} lacks the columns {absent}; give both the same names")
    return [by_name[each] for each in names]


def warn_of_other_step(own: Ordered, other: Ordered) -> None:
    steps = own.step_seconds, other.step_seconds
    if steps[0] and steps[1] and abs(steps[0] / steps[1] - 1) >= 0.1:
        warn(
            f"Rows {steps[0]:g} s apart were compared with rows {steps[1]:g} s apart, one for one."
        )
