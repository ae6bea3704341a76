"""Turns what users pass to scan and Watch into a table."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from kalta._errors import InvalidArgument
from kalta._frames import is_frame
from kalta._input import Time, as_array
from kalta._read import is_path, read_table, table_of_frame
from kalta._series import as_table, labels_of, one_series
from kalta._table import ColumnRole, Table, by_name


def _of_mapping(data: Mapping[Any, Any], name: str) -> Table:
    """Series that have times of their own must agree in them."""
    tables = [table for table in map(as_table, data.values()) if table is not None]
    times = {table.time.tobytes() for table in tables if table.time is not None}
    if len(times) > 1:
        raise InvalidArgument(f"the series of {name} have different times; put them in one frame")
    columns = [
        (str(label), one_series(values, f"{name}[{label!r}]", ignore_times=True).values)
        for label, values in data.items()
    ]
    return replace(tables[0] if tables else Table({}, None, []), columns=by_name(columns))


def _of_array(data: Any, name: str) -> Table:
    array = as_array(data, name)
    if array.ndim == 1:
        return Table({str(getattr(data, "name", None) or 0): array}, None, [])
    if array.ndim != 2 or (array.shape[1] > array.shape[0] and array.shape[1] > 1000):
        raise InvalidArgument(f"{name} has shape {array.shape}; use (rows,) or (rows, channels)")
    return Table({str(i): column for i, column in enumerate(array.T)}, None, [])


def _read(data: Any, name: str, read_times: bool, **options: Any) -> Table:
    if is_path(data):
        return read_table(data, all_readings=True, read_times=read_times, **options)
    if is_frame(data):
        return table_of_frame(data, all_readings=True, read_times=read_times, **options)
    table = _of_mapping(data, name) if isinstance(data, Mapping) else data
    return as_table(table, read_times) or _of_array(data, name)


def scanned(data: Any, name: str, by_id: bool, read_times: bool) -> tuple[Table, Time]:
    """The table, and what the results call its rows."""
    table = _read(data, name, read_times)
    texts = [column.name for column in table.roles if column.option == "--id-column"]
    if by_id and not table.ids and len(texts) == 1 and not isinstance(data, Table):
        table = _read(data, name, read_times, id_column=texts)
    return table, labels_of(data, table if read_times else None)


def watched(data: Any, name: str, ids: Sequence[str] | None) -> tuple[Table, Sequence[str] | None]:
    """The table, and the columns of ids, which the first frame settles unless they are given.

    A few rows cannot show what a column is. So in a frame all numbers are readings, and text is an
    id unless the rows show it to be a label of one series.
    """
    if not is_frame(data):
        return _read(data, name, True), ids
    if ids is None:
        table = table_of_frame(data, all_numbers=True)
        ids = [column.name for column in table.roles if _is_id(column, table)]
    table = table_of_frame(data, all_numbers=True, id_column=list(ids))
    return (table if ids else replace(table, ids=[], id_of_row=None)), ids


def _is_id(column: ColumnRole, table: Table) -> bool:
    is_text = column.role == "label" and column.option == "--id-column"
    times = () if table.time is None else np.unique(table.time)
    return column.role == "id" or (is_text and not table.ids and len(times) < 3)
