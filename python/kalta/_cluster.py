"""Spreads one join over a Dask cluster.

The windows of each series are cut into blocks, and a tile is the join of two blocks. A tile carries
its own data, and its answer is merged on the client as it arrives. So workers hold nothing
that is not in flight, and Dask runs the tiles of a lost worker again.
"""

from __future__ import annotations

import contextlib
import itertools
import math
import uuid
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from kalta._arguments import as_int
from kalta._devices import Device, DeviceLike, device_id, list_devices
from kalta._errors import InvalidArgument
from kalta._input import Values
from kalta._job import Progress, progress_callback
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
    """The arguments of a join. Without `b` it is a self-join."""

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


class Reduction(Protocol):
    """What is kept of a join's pairs."""

    join: Join

    def can_be_cut(self) -> bool:
        """False for options that the library will refuse."""

    def run_whole(self) -> Fields:
        """Here, on one thread."""

    def task(self, tile: Tile, device: str | None, threads: int) -> Callable[[], list[Fields]]:
        """What a worker runs."""

    def start(self) -> None: ...

    def add(self, tile: Tile, answer: list[Fields]) -> None:
        """It is called once for each tile, however often Dask had to run that."""

    def fields(self) -> Fields: ...


def block_size(join: Join, worker_threads: int, all_have_gpus: Callable[[], bool]) -> int:
    cells = math.prod(join.shape) // (2 if join.b is None else 1)
    size = math.isqrt(cells // (TILES_A_THREAD * worker_threads))
    if size > LARGEST_CPU_BLOCK:
        size = min(size, LARGEST_GPU_BLOCK if all_have_gpus() else LARGEST_CPU_BLOCK)
    # A tile's answer grows with k, and its overlap with the next with the window.
    size = min(size, LARGEST_GPU_BLOCK // int(join.options.get("k", 1)))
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
    return join.window >= 3 and min(join.shape) > 0 and (join.exclusion or 0) >= 0


def run_on_cluster(
    client: Any, reduction: Reduction, device: DeviceLike, threads: int | None, progress: Progress
) -> Fields:
    """The fields of the result."""
    join = reduction.join
    if not isinstance(client, optional_import("distributed", "client").Client):
        raise TypeError(f"client is {client!r}; use a dask.distributed.Client")
    if client.asynchronous:
        raise InvalidArgument("client is asynchronous; use one made with asynchronous=False")
    if join.options.get("time_budget") is not None or join.options["checkpoint"]:
        raise InvalidArgument("a cluster takes no time_budget or checkpoint; leave out client")
    report = progress_callback(progress) or (lambda _: None)
    # The id means something on the workers alone. Each of their threads runs its own tile.
    where = None if device is None else device_id(device)
    threads = 1 if threads is None else as_int(threads, "threads", 0, 2**31 - 1)

    def all_have_gpus() -> bool:
        return all(client.run(_would_use_gpu, where).values())

    worker_threads = max(1, sum(client.nthreads().values()))
    can_be_cut = _can_be_cut(join) and reduction.can_be_cut()
    tiles = join.tiles(block_size(join, worker_threads, all_have_gpus)) if can_be_cut else []
    if not tiles:
        # There is nothing to compare, so this only raises the library's own error.
        return reduction.run_whole()

    reduction.start()
    devices: set[str] = set()
    tasks = (reduction.task(tile, where, threads) for tile in tiles)
    done, total = 0.0, sum(tile.cells for tile in tiles)
    with contextlib.closing(_as_done(client, tasks, 2 * worker_threads)) as answers:
        for count, (position, answer) in enumerate(answers, 1):
            reduction.add(tiles[position], answer)
            devices.update(answer[0]["device"].split(","))
            done += tiles[position].cells
            report(1.0 if count == len(tiles) else done / total)
    return {**reduction.fields(), "device": ",".join(sorted(devices))}
