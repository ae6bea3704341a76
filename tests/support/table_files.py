"""Writes one table in every format and layout, with libraries that share nothing with Kalta."""

import bz2
import csv
import gzip
import io
import json
import lzma
import tarfile
import zipfile
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

EPOCH = datetime(1970, 1, 1)
READINGS = ["NO2", "Ts", "Id", "Is", "temp anomaly", "débit", "TS_1_1", "x", "CH1", "power (kW)"]
ID_NAMES = ["name", "_field", "location", "sensor", "topic"]
IDS = ["North hall", "#2", "% load", "a/b", "Süd", "pump-7"]

SPELLINGS = {
    "iso": lambda t: [t.isoformat()],
    "space": lambda t: [f"{t:%Y-%m-%d %H:%M:%S}"],
    "dotted": lambda t: [f"{t:%d.%m.%Y %H:%M:%S}"],
    "us": lambda t: [f"{t:%m/%d/%Y %I:%M:%S %p}"],
    "mail": lambda t: [f"{t:%d %b %Y %H:%M:%S}"],
    "week": lambda t: [f"{t:%G-W%V-%uT%H:%M:%S}"],
    "ordinal": lambda t: [f"{t:%Y-%jT%H:%M:%S}"],
    "offset": lambda t: [f"{t - timedelta(hours=5):%Y-%m-%dT%H:%M:%S}-05:00"],
    "epoch": lambda t: [int((t - EPOCH).total_seconds())],
    "two columns": lambda t: [f"{t:%Y-%m-%d}", f"{t:%H:%M:%S}"],
    "parts": lambda t: [t.year, t.month, t.day, t.hour, t.minute],
    "typed": lambda t: [t],
}
TIME_NAMES = {1: ["time"], 2: ["date", "time"], 5: ["year", "month", "day", "hr", "minute"]}


@dataclass
class RandomTable:
    header: list
    rows: list
    series: dict
    """For each id, or None, and each column: its times and values in the order of time."""
    time_columns: int


def random_table(noise, is_typed):
    def pick(choices, count=None):
        chosen = [choices[i] for i in noise.permutation(len(choices))[: count or 1]]
        return chosen if count else chosen[0]

    spell = SPELLINGS[pick([each for each in SPELLINGS if is_typed or each != "typed"])]
    step = timedelta(minutes=int(pick([1, 10, 60, 1440])))
    # A day after the 12th settles the order of day and month.
    start = datetime(int(noise.integers(2002, 2030)), int(pick([1, 6, 12])), 20, 7)
    names = pick(READINGS, int(noise.integers(1, 4)))
    ids = pick(IDS, int(noise.integers(2, 4))) if noise.random() < 0.5 else [None]
    has_own_times = step.seconds > 600 and noise.random() < 0.5
    rows, series = [], {}
    for place, id in enumerate(ids):
        count = int(noise.integers(60, 120))
        times = [
            start + i * step + timedelta(minutes=7 * place * has_own_times) for i in range(count)
        ]
        values = (noise.normal(30 * place + 10, 2, (count, len(names)))).round(2)
        values[1:-1][noise.random((count - 2, len(names))) < 0.03] = np.nan
        series |= {(id, name): (times, values[:, i]) for i, name in enumerate(names)}
        for time, own in zip(times, values.tolist(), strict=True):
            cells = [None if np.isnan(value) else value for value in own]
            rows.append((time, [*spell(time), *([] if id is None else [id]), *cells]))
    order = pick(["by id", "by time", "newest first", "shuffled"])
    if order == "shuffled":
        rows = pick(rows, len(rows))
    elif order != "by id":
        rows.sort(key=lambda row: row[0], reverse=order == "newest first")
    time_names = TIME_NAMES[len(spell(start))]
    header = [*time_names, *([] if ids == [None] else [pick(ID_NAMES)]), *names]
    return RandomTable(header, [cells for _, cells in rows], series, len(time_names))


def _decorated(table, noise):
    """With a title, a row of units and empty rows, each or not."""
    rows = list(table.rows)
    if noise.random() < 0.5:
        rows.insert(len(rows) // 2, [])
    units = [[""] * table.time_columns + ["[V]"] * (len(table.header) - table.time_columns)]
    title = [["Export of plant 4"], []]
    return title * (noise.random() < 0.5) + [table.header] + units * (noise.random() < 0.3) + rows


def as_text(table, noise):
    separator = ",;\t|"[noise.integers(4)]
    mark = "," if separator == ";" else "."
    text = io.StringIO()
    quoting = csv.QUOTE_ALL if noise.random() < 0.2 else csv.QUOTE_MINIMAL
    ending = "\r\n" if noise.random() < 0.5 else "\n"
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=ending)
    for row in _decorated(table, noise):
        writer.writerow(str(c).replace(".", mark) if isinstance(c, float) else c for c in row)
    return text.getvalue().encode()


def as_xlsx(table, noise):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in _decorated(table, noise):
        book.active.append(row)
    book.save(file)
    return file.getvalue()


def _records(table):
    return [dict(zip(table.header, row, strict=True)) for row in table.rows]


def as_arrow(table):
    return pa.Table.from_pylist(_records(table))


def _arrow_bytes(table, open_writer):
    frame, sink = as_arrow(table), pa.BufferOutputStream()
    with open_writer(sink, frame.schema) as writer:
        writer.write_table(frame, 50)
    return sink.getvalue().to_pybytes()


def zipped(**members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def tarred(content):
    file, member = io.BytesIO(), tarfile.TarInfo("data.csv")
    member.size = len(content)
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(content))
    return file.getvalue()


PACKERS = {
    "gzip": gzip.compress,
    "zstd": lambda content: pa.compress(content, "zstd", asbytes=True),
    "xz": lzma.compress,
    "bzip2": bz2.compress,
    "zip": lambda content: zipped(**{"données.csv": content}),
    "tar": tarred,
}
WRITERS = {
    "text": as_text,
    "xlsx": as_xlsx,
    "json": lambda table, _: json.dumps({"data": _records(table)}, indent=1).encode(),
    "jsonl": lambda table, _: "".join(json.dumps(each) + "\n" for each in _records(table)).encode(),
    "parquet": lambda table, _: _arrow_bytes(table, pq.ParquetWriter),
    "arrow": lambda table, _: _arrow_bytes(table, pa.ipc.new_file),
    "arrow stream": lambda table, _: _arrow_bytes(table, pa.ipc.new_stream),
    **{
        name: lambda table, noise, pack=pack: pack(as_text(table, noise))
        for name, pack in PACKERS.items()
    },
}
TYPED = {"xlsx", "parquet", "arrow", "arrow stream"}
