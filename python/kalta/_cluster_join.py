"""Spreads one join over a Dask cluster.

The windows of each series are cut into blocks, and a tile is the join of two blocks. Each block is
sent once, and the workers pass it among themselves. They also merge the answers of a square of
tiles, so the client hears of each block once a square. Dask can make any of it again, and the loss
of a worker costs at most the squares in flight.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kalta._cluster import TASKS_A_THREAD, Cluster, Task
from kalta._devices import DeviceLike
from kalta._errors import InvalidArgument
from kalta._input import Values
from kalta._job import Progress, progress_callback

# In windows. A smaller tile costs Dask more than it costs Kalta, and from the ample size on a
# tile's start is lost in its work. The largest take a minute or two, on one core and on an H100.
SMALLEST_BLOCK = 2**13
AMPLE_BLOCK = 2**18
LARGEST_CPU_BLOCK = 2**20
LARGEST_GPU_BLOCK = 2**24

Fields = dict[str, Any]
Kept: TypeAlias = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Answer:
    """What a tile, or several, found for the windows of each of their blocks."""

    kept: dict[range, Kept]
    devices: set[str]


@dataclass(frozen=True)
class Tile:
    """The pairs of some windows of the first series with some of the second."""

    rows: range
    columns: range
    is_diagonal: bool

    @property
    def offset(self) -> int:
        return self.columns.start - self.rows.start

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

    def squares(self, size: int, side: int) -> list[list[Tile]]:
        """The tiles, in groups that span at most `side` blocks each way."""
        rows = self.blocks(self.a, size)
        columns = rows if self.b is None else self.blocks(self.b, size)
        squares: dict[tuple[int, int], list[Tile]] = defaultdict(list)
        for (i, row), (j, column) in itertools.product(enumerate(rows), enumerate(columns)):
            if self.b is None and (j < i or column[-1] - row[0] <= (self.exclusion or 0)):
                continue
            squares[i // side, j // side].append(Tile(row, column, self.b is None and i == j))
        # The diagonal tiles are half the size, so they go last and even out the finish.
        return [sorted(tiles, key=lambda tile: tile.is_diagonal) for tiles in squares.values()]


class Reduction(Protocol):
    """What is kept of a join's pairs."""

    join: Join

    def can_be_cut(self) -> bool:
        """False for options that the library will refuse."""

    def run_whole(self) -> Fields:
        """Here, on one thread."""

    def task(
        self, tile: Tile, device: str | None, threads: int
    ) -> Callable[[Values, Values], Answer]:
        """What a worker runs on the points of the rows and of the columns."""

    def blocks_of(self, tile: Tile) -> list[range]:
        """Those that its answer holds."""

    @staticmethod
    def merge(into: Kept, found: Kept) -> None:
        """In place, and to the same effect in any order."""

    def start(self) -> None: ...

    def kept_for(self, block: range) -> Kept:
        """A view of the result so far."""

    def fields(self) -> Fields: ...


def _quickest_size(join: Join, worker_threads: int) -> int:
    """For a small job, the size at which the last thread ends soonest."""
    windows = max(join.shape)

    def duration(count: int) -> float:
        size = math.ceil(windows / count)
        halves = math.prod(math.ceil(n / size) for n in join.shape) * (1 if join.b is None else 2)
        rounds = max(math.ceil(halves / worker_threads), 1 if count == 1 else 2)
        return rounds * (size + SMALLEST_BLOCK) ** 2

    return math.ceil(windows / min(range(1, 4 * worker_threads + 1), key=duration))


def block_size(join: Join, worker_threads: int, all_have_gpus: Callable[[], bool]) -> int:
    cells = math.prod(join.shape) // (2 if join.b is None else 1)
    size = math.isqrt(cells // (TASKS_A_THREAD * worker_threads))
    if size < AMPLE_BLOCK:
        size = min(_quickest_size(join, worker_threads), 2 * AMPLE_BLOCK)
    if size > LARGEST_CPU_BLOCK:
        size = min(size, LARGEST_GPU_BLOCK if all_have_gpus() else LARGEST_CPU_BLOCK)
    # A tile's answer grows with k, and its overlap with the next with the window.
    size = min(size, LARGEST_GPU_BLOCK // int(join.options.get("k", 1)))
    return max(size, SMALLEST_BLOCK, 4 * join.window)


def square_side(worker_threads: int) -> int:
    """A square has a few tiles for each thread, whose answers the workers hold until it is done."""
    return max(4, math.isqrt(2 * worker_threads))


def _after(
    task: Callable[[Values, Values], Answer], rows: Values, columns: Values, _: Answer | None
) -> Answer:
    return task(rows, columns)


def _merged(merge: Callable[[Kept, Kept], None], block: range, *answers: Answer) -> Answer:
    kept: Kept = {}
    for answer in answers:
        found = answer.kept[block]
        merge(kept, {name: array for name, array in found.items() if name in kept})
        kept.update({name: array.copy() for name, array in found.items() if name not in kept})
    return Answer({block: kept}, set().union(*(answer.devices for answer in answers)))


class _Run:
    def __init__(self, cluster: Cluster, reduction: Reduction, progress: Progress) -> None:
        self.cluster = cluster
        self.reduction = reduction
        self.report = progress_callback(progress) or (lambda _: None)
        self.blocks: dict[tuple[int, range], Any] = {}
        self.devices: set[str] = set()
        self.done = self.total = 0.0

    def block(self, series: Values, windows: range) -> Any:
        key = (id(series), windows)
        if key not in self.blocks:
            points = self.reduction.join.stretch(series, windows)
            self.blocks[key] = self.cluster.submit("block", np.asarray, points, priority=1)
        return self.blocks[key]

    def count(self, tile: Tile, _: Any) -> None:
        self.done += tile.cells
        if self.done < self.total:
            self.report(self.done / self.total)

    def take(self, future: Any) -> None:
        answer: Answer = future.result()
        self.devices |= answer.devices
        for block, kept in answer.kept.items():
            self.reduction.merge(self.reduction.kept_for(block), kept)

    def tasks(self, square: list[Tile]) -> Iterator[Task]:
        cluster, join = self.cluster, self.reduction.join
        answers = defaultdict(list)
        # Diagonal tiles need one block, so they would all start before a whole tile had its two,
        # and leave that one to run alone. They go in pairs instead, one after the other.
        unpaired = None
        for tile in square:
            future = cluster.submit(
                "half_tile" if tile.is_diagonal else "tile",
                functools.partial(
                    _after, self.reduction.task(tile, cluster.device, cluster.threads)
                ),
                self.block(join.a, tile.rows),
                self.block(join.second, tile.columns),
                unpaired,
            )
            unpaired = future if tile.is_diagonal and unpaired is None else None
            for block in self.reduction.blocks_of(tile):
                answers[block].append(future)
            yield Task(future, functools.partial(self.count, tile))
        for block, futures in answers.items():
            merge = functools.partial(_merged, self.reduction.merge, block)
            yield Task(cluster.submit("merge", merge, *futures, priority=1), self.take, False)

    def fields(self, squares: list[list[Tile]]) -> Fields:
        self.total = sum(tile.cells for square in squares for tile in square)
        self.reduction.start()
        self.cluster.run(task for square in squares for task in self.tasks(square))
        self.report(1.0)
        return {**self.reduction.fields(), "device": ",".join(sorted(self.devices))}


def _can_be_cut(join: Join) -> bool:
    """False for what the library will refuse, so that it says why in terms of the whole job."""
    return join.window >= 3 and min(join.shape) > 0 and (join.exclusion or 0) >= 0


def run_on_cluster(
    client: Any, reduction: Reduction, device: DeviceLike, threads: int | None, progress: Progress
) -> Fields:
    """The fields of the result."""
    join, cluster = reduction.join, Cluster(client, device, threads)
    if join.options.get("time_budget") is not None or join.options["checkpoint"]:
        raise InvalidArgument("a cluster takes no time_budget or checkpoint; leave out client")
    squares = []
    if _can_be_cut(join) and reduction.can_be_cut():
        size = block_size(join, cluster.worker_threads(), cluster.all_have_gpus)
        squares = join.squares(size, square_side(cluster.worker_threads()))
    if not squares:
        # There is nothing to compare, so this only raises the library's own error.
        return reduction.run_whole()
    return _Run(cluster, reduction, progress).fields(squares)
