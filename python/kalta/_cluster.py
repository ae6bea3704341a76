"""Spreads one join over a Dask cluster.

The windows of each series are cut into blocks, and a tile is the join of two blocks. A tile carries
its own data, and its neighbours are merged on the client as they arrive. So workers hold nothing
that is not in flight, and Dask runs the tiles of a lost worker again.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
import math
import uuid
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from kalta._arguments import as_int
from kalta._core import profile as core
from kalta._devices import Device, DeviceLike, device_id, list_devices
from kalta._errors import InvalidArgument
from kalta._input import Floats, Integers, Values
from kalta._job import Progress, job, progress_callback
from kalta._result import optional_import

# In windows. A smaller tile costs Dask more than it costs Kalta. The largest take a minute or two,
# on one Zen 5 core and on an H100, which bounds what the loss of a worker wastes.
SMALLEST_BLOCK = 2**13
LARGEST_CPU_BLOCK = 2**20
LARGEST_GPU_BLOCK = 2**24
# With this many tiles for each worker thread, all finish at about the same time.
TILES_A_THREAD = 8

Fields = dict[str, Any]


@dataclass(frozen=True)
class Tile:
    """The pairs of some windows of the first series with some of the second."""

    rows: range
    columns: range
    is_diagonal: bool

    @property
    def cells(self) -> float:
        return len(self.rows) * len(self.columns) / (2 if self.is_diagonal else 1)


@dataclass(frozen=True)
class Join:
    """The arguments of a matrix profile. Without `b` it is a self-join."""

    a: Values
    b: Values | None
    window: int
    options: Fields

    @property
    def second(self) -> Values:
        return self.a if self.b is None else self.b

    @property
    def exclusion(self) -> int | None:
        given: int | None = self.options["exclusion"]
        return (self.window + 3) // 4 if given is None and self.b is None else given

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.a) - self.window + 1, len(self.second) - self.window + 1

    def stretch(self, series: Values, windows: range) -> Values:
        return series[windows.start : windows.stop + self.window - 1]

    def blocks(self, series: Values, size: int) -> list[range]:
        """Even runs of at most `size` windows, less those that hold no usable one."""
        windows = len(series) - self.window + 1
        count = math.ceil(windows / size)
        runs = (range(i * windows // count, (i + 1) * windows // count) for i in range(count))
        return [run for run in runs if self.has_usable_window(self.stretch(series, run))]

    def has_usable_window(self, values: Values) -> bool:
        gaps = np.flatnonzero(~np.isfinite(values))
        is_long_run = np.diff(gaps, prepend=-1, append=len(values)) > self.window
        if self.options["skip_constant"]:
            steps = (values[1:] != values[:-1]) & np.isfinite(values[1:]) & np.isfinite(values[:-1])
            is_long_run = is_long_run[np.searchsorted(gaps, np.flatnonzero(steps))]
        return bool(is_long_run.any())

    def tiles(self, size: int) -> list[Tile]:
        rows = self.blocks(self.a, size)
        if self.b is not None:
            pairs = itertools.product(rows, self.blocks(self.b, size))
            return [Tile(i, j, is_diagonal=False) for i, j in pairs]
        # The diagonal tiles are half the size, so they go last and even out the finish.
        tiles = [Tile(i, j, is_diagonal=False) for i, j in itertools.combinations(rows, 2)]
        tiles += [Tile(i, i, is_diagonal=True) for i in rows]
        return [t for t in tiles if t.columns[-1] - t.rows[0] > (self.exclusion or 0)]

    def task(self, tile: Tile, device: str | None, threads: int) -> Callable[[], list[Fields]]:
        """What a worker runs: the neighbours of the rows, then of a self-join's columns."""
        rows, columns = self.stretch(self.a, tile.rows), self.stretch(self.second, tile.columns)
        options = {**self.options, "exclusion": self.exclusion}
        if tile.is_diagonal:
            return Join(rows, None, self.window, options).whole(device, threads)
        part = Join(rows, columns, self.window, {**options, "left_right": False})
        if self.exclusion is None:
            return part.whole(device, threads)
        offset, directions = tile.columns.start - tile.rows.start, 2 if self.b is None else 1
        return functools.partial(_run_mutual, part, offset, directions, device, threads)

    def whole(self, device: str | None, threads: int) -> Callable[[], list[Fields]]:
        return functools.partial(_run_whole, self, device, threads)


def _run_whole(join: Join, device: str | None, threads: int) -> list[Fields]:
    return [core.matrix_profile(join.a, join.window, join.b, join.options, job(device, threads))]


def _run_mutual(
    join: Join, offset: int, directions: int, device: str | None, threads: int
) -> list[Fields]:
    where = job(device, threads)
    both = core.mutual_profiles(join.a, join.window, join.second, offset, join.options, where)
    return list(both[:directions])


class Nearest:
    """The k nearest neighbours so far. A tie goes to the earlier one, whichever arrives first."""

    def __init__(self, windows: int, k: int) -> None:
        self.distance = np.full((windows, k), np.inf)
        self.index = np.full((windows, k), -1, np.int64)

    def merge(self, windows: range, distance: Floats, index: Integers, first: int) -> None:
        """Takes in neighbours of `windows`, whose positions count from `first`."""
        own_distance = self.distance[windows.start : windows.stop]
        own_index = self.index[windows.start : windows.stop]
        distance = distance.reshape(own_distance.shape)
        index = np.where(index < 0, -1, index + first).reshape(own_index.shape)
        # As unsigned numbers, -1 comes after every position.
        if own_index.shape[1] == 1:
            is_earlier = index.view(np.uint64) < own_index.view(np.uint64)
            wins = (distance < own_distance) | ((distance == own_distance) & is_earlier)
            np.copyto(own_distance, distance, where=wins)
            np.copyto(own_index, index, where=wins)
        else:
            distance, index = np.hstack([own_distance, distance]), np.hstack([own_index, index])
            best = np.lexsort((index.view(np.uint64), distance))[:, : own_index.shape[1]]
            own_distance[:] = np.take_along_axis(distance, best, axis=1)
            own_index[:] = np.take_along_axis(index, best, axis=1)


class Merger:
    """Puts the answers of tiles together."""

    def __init__(self, join: Join) -> None:
        self.join = join
        self.devices: set[str] = set()
        prefixes = ["", "left_", "right_"] if join.options["left_right"] else [""]
        self.nearest = {prefix: Nearest(join.shape[0], join.options["k"]) for prefix in prefixes}

    def add(self, tile: Tile, answer: list[Fields]) -> None:
        self.devices.update(answer[0]["device"].split(","))
        if tile.is_diagonal:
            for prefix, nearest in self.nearest.items():
                distance, index = answer[0][f"{prefix}distance"], answer[0][f"{prefix}index"]
                nearest.merge(tile.rows, distance, index, tile.rows.start)
            return
        # In a self-join, every column of such a tile is later than every row.
        directions = [(tile.rows, tile.columns, "right_"), (tile.columns, tile.rows, "left_")]
        for found, (windows, among, side) in zip(answer, directions, strict=False):
            for prefix in self.nearest.keys() & {"", side}:
                self.nearest[prefix].merge(windows, found["distance"], found["index"], among.start)

    def fields(self) -> Fields:
        k = self.join.options["k"]
        fields: Fields = {
            "window": self.join.window,
            "k": k,
            "normalize": self.join.options["normalize"],
            "exclusion": self.join.exclusion,
            "self_join": self.join.b is None,
            "device": ",".join(sorted(self.devices)),
        }
        for prefix, nearest in self.nearest.items():
            fields[f"{prefix}distance"] = nearest.distance if k > 1 else nearest.distance[:, 0]
            fields[f"{prefix}index"] = nearest.index if k > 1 else nearest.index[:, 0]
        return fields


def block_size(join: Join, worker_threads: int, all_have_gpus: Callable[[], bool]) -> int:
    cells = math.prod(join.shape) // (2 if join.b is None else 1)
    size = math.isqrt(cells // (TILES_A_THREAD * worker_threads))
    if size > LARGEST_CPU_BLOCK:
        size = min(size, LARGEST_GPU_BLOCK if all_have_gpus() else LARGEST_CPU_BLOCK)
    # A tile's answer grows with k, and its overlap with the next with the window.
    size = min(size, LARGEST_GPU_BLOCK // int(join.options["k"]))
    return max(size, SMALLEST_BLOCK, 4 * join.window)


def _would_use_gpu(device: str | None) -> bool:
    chosen = Device(device)
    if chosen.id != "auto":
        return any(member.is_gpu for member in chosen.members())
    return any(each.is_gpu and not each.why_unavailable for each in list_devices())


def _as_done(
    client: Any, tasks: Iterable[Callable[[], list[Fields]]], at_once: int
) -> Generator[tuple[int, list[Fields]], None, None]:
    """Each task's position and result. Those in flight are cancelled if the caller stops early."""
    import dask
    import distributed

    waiting, name = enumerate(tasks), uuid.uuid4().hex
    in_flight: dict[Any, int] = {}
    done = distributed.as_completed(loop=client.loop)

    def submit(count: int) -> None:
        # Dask would have us scatter the data instead, but that is lost with its worker.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": 2**62}):
            for position, task in itertools.islice(waiting, count):
                future = client.submit(task, key=("kalta-" + name, position))
                in_flight[future] = position
                done.add(future)

    try:
        submit(at_once)
        for future in done:
            result, position = future.result(), in_flight.pop(future)
            future.release()
            submit(1)
            yield position, result
    finally:
        if in_flight:
            client.cancel(list(in_flight))


def _can_be_cut(join: Join) -> bool:
    """False for what the library will refuse, so that it says why in terms of the whole job."""
    is_sided_ab_join = join.options["left_right"] and join.b is not None
    is_in_range = join.window >= 3 and min(join.shape) > 0 and 1 <= join.options["k"] <= 1024
    return is_in_range and not is_sided_ab_join and (join.exclusion or 0) >= 0


def run_on_cluster(
    client: Any, join: Join, device: DeviceLike, threads: int | None, progress: Progress
) -> Fields:
    """The fields of the join's MatrixProfile."""
    if not isinstance(client, optional_import("distributed", "client").Client):
        raise TypeError(f"client is {client!r}; use a dask.distributed.Client")
    if client.asynchronous:
        raise InvalidArgument("client is asynchronous; use one made with asynchronous=False")
    if join.options["time_budget"] is not None or join.options["checkpoint"]:
        raise InvalidArgument("a cluster takes no time_budget or checkpoint; leave out client")
    report = progress_callback(progress) or (lambda _: None)
    # The id means something on the workers alone. Each of their threads runs its own tile.
    where = None if device is None else device_id(device)
    threads = 1 if threads is None else as_int(threads, "threads", 0, 2**31 - 1)

    def all_have_gpus() -> bool:
        return all(client.run(_would_use_gpu, where).values())

    worker_threads = max(1, sum(client.nthreads().values()))
    tiles = join.tiles(block_size(join, worker_threads, all_have_gpus)) if _can_be_cut(join) else []
    if not tiles:
        # There is nothing to compare, so this only raises the library's own error.
        return _run_whole(join, "cpu", 1)[0]

    merger = Merger(join)
    tasks = (join.task(tile, where, threads) for tile in tiles)
    done, total = 0.0, sum(tile.cells for tile in tiles)
    with contextlib.closing(_as_done(client, tasks, 2 * worker_threads)) as answers:
        for count, (position, answer) in enumerate(answers, 1):
            merger.add(tiles[position], answer)
            done += tiles[position].cells
            report(1.0 if count == len(tiles) else done / total)
    return merger.fields()
