"""Reading text against polars.read_csv with times parsed, on equal threads.

Each reader runs in a process of its own. The peak is what reading adds to that process, and the
table is the values, times and ids that Kalta returns.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from table import Table, add_chart_option, times

import kalta

KINDS = ("one column", "8 columns", "17 digits", "long, 50 ids", "zones, quoted", "European")


def time_format(kind: str) -> str:
    special = {"zones, quoted": "%Y-%m-%dT%H:%M:%S%.3f+00:00", "European": "%d.%m.%Y %H:%M:%S"}
    return special.get(kind, "%Y-%m-%d %H:%M:%S")


def write(kind: str, rows: int, path: Path) -> None:
    noise = np.random.default_rng(1)
    ids = 50 if kind.startswith("long") else 1
    steps = np.arange(rows) // ids
    stamps = pl.Series(np.datetime64("2020-01-01", "ms") + 1000 * steps)
    columns: dict[str, Any] = {"time": stamps}
    if ids > 1:
        columns["sensor"] = pl.Series([f"pump {i}" for i in range(ids)])[np.arange(rows) % ids]
    for i in range({"8 columns": 8, "17 digits": 3, "European": 3}.get(kind, 1)):
        columns[f"x{i}"] = 20 * np.sin(steps / 300) + noise.normal(50, 1, rows)
    options: dict[str, Any] = {"datetime_format": time_format(kind), "float_precision": 3}
    if kind == "17 digits":
        options["float_precision"] = None
    elif kind == "zones, quoted":
        options["quote_style"] = "non_numeric"
    elif kind == "European":
        options |= {"float_precision": 2, "separator": ";", "decimal_comma": True}
    pl.DataFrame(columns).write_csv(path, **options)


def megabytes(field: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(status.split(field + ":")[1].split()[0]) * 1024 / 1e6


def read_with_polars(kind: str, path: str) -> pl.DataFrame:
    """Given the format, polars is several times as fast as with try_parse_dates."""
    is_european = kind == "European"
    frame = pl.read_csv(path, separator=";" if is_european else ",", decimal_comma=is_european)
    form = time_format(kind).replace("+00:00", "%:z")
    return frame.with_columns(pl.col("time").str.to_datetime(form, cache=kind.startswith("long")))


def read(reader: str, kind: str, path: str, threads: int) -> dict[str, float]:
    """In the child: the median time of three, the first one's peak, and sums to compare."""
    before, seconds, peak = megabytes("VmRSS"), [], 0.0
    for _ in range(3):
        result: Any = None
        start = time.perf_counter()
        if reader == "kalta":
            result = kalta.read_table(path, threads=threads)
        else:
            result = read_with_polars(kind, path)
        seconds.append(time.perf_counter() - start)
        peak = peak or megabytes("VmHWM") - before
    if reader == "kalta":
        arrays = [*result.columns.values(), result.time, result.id_of_row, result.utc_offsets]
        size = sum(array.nbytes for array in arrays if array is not None) / 1e6
        values, last = result.columns["x0"], result.time[-1].astype(int)
    else:
        size, values = result.estimated_size() / 1e6, result["x0"].to_numpy()
        last = result["time"].dt.epoch("ns")[-1]
    found = {"sum": float(values.sum()), "last": int(last), "size": size}
    return {"seconds": statistics.median(seconds), "peak": peak, **found}


def in_child(threads: int, *arguments: object) -> Any:
    command = [sys.executable, __file__, "--threads", str(threads), "--child", *map(str, arguments)]
    environment = {**os.environ, "POLARS_MAX_THREADS": str(threads)}
    return json.loads(subprocess.check_output(command, env=environment))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--threads", type=int, nargs="+", default=[len(os.sched_getaffinity(0))])
    parser.add_argument("--child", nargs=3, help=argparse.SUPPRESS)
    add_chart_option(parser)
    arguments = parser.parse_args()
    if arguments.child:
        reader, kind, name = arguments.child
        print(json.dumps(read(reader, kind, name, arguments.threads[0])))
        return

    columns = ("File", "Threads", "MB", "Kalta, MB/s", "polars, MB/s", "Speed-up", "Peak / table")
    table = Table(*columns, label_columns=2)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        for kind in KINDS:
            write(kind, arguments.rows, path)
            size = path.stat().st_size / 1e6
            for threads in arguments.threads:
                own, peer = (
                    in_child(threads, reader, kind, path) for reader in ("kalta", "polars")
                )
                if (own["sum"], own["last"]) != (peer["sum"], peer["last"]):
                    raise SystemExit(f"the readers disagree on {kind}: {own}, {peer}")
                speeds = [round(size / each["seconds"]) for each in (own, peer)]
                ratio = times(peer["seconds"] / own["seconds"])
                table.add(kind, threads, round(size), *speeds, ratio, own["peak"] / own["size"])
    table.chart(arguments.chart, "Reading text, against polars")


if __name__ == "__main__":
    main()
