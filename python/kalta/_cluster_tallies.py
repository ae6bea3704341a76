"""Counts, sums and summaries on a Dask cluster."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from kalta._cluster_join import Answer, Fields, Join, Kept, Tile
from kalta._core import tallies as core
from kalta._input import Values
from kalta._job import job

# As in the library, which refuses more.
MOST_CELLS = 2**24


@dataclass(frozen=True)
class _TileTally:
    name: str
    tile: Tile
    blocks: list[range]
    window: int
    options: Fields
    device: str | None
    threads: int

    def run(self, rows: Values, columns: Values) -> Answer:
        second, where = None if self.tile.is_diagonal else columns, job(self.device, self.threads)
        found = getattr(core, self.name)(rows, self.window, second, self.options, where)
        kind = "greatest" if "shape" in self.options else "sum"
        parts = zip(self.blocks, ("kept", "second"), strict=False)
        return Answer(
            {block: {kind: found[part]} for block, part in parts}, set(found["device"].split(","))
        )


class Tally:
    """A reduction whose tiles are added up, or of which each cell keeps the greatest."""

    def __init__(self, name: str, join: Join) -> None:
        self.name = name
        self.shape = join.options.get("shape")
        if self.shape and self.shape[0] != self.shape[1] and join.b is None:
            # Such cells do not mirror each other.
            join = replace(join, b=join.a, options={**join.options, "exclusion": join.exclusion})
        self.join = join

    def can_be_cut(self) -> bool:
        return not self.shape or (
            min(self.shape) > 0 and np.prod(self.shape, dtype=float) <= MOST_CELLS
        )

    def run_whole(self) -> Fields:
        join, tally = self.join, getattr(core, self.name)
        fields: Fields = tally(join.a, join.window, join.b, join.options, job("cpu", 1))
        return fields

    def task(
        self, tile: Tile, device: str | None, threads: int
    ) -> Callable[[Values, Values], Answer]:
        join = self.join
        place = {"start": (tile.rows.start, tile.columns.start), "windows": join.shape}
        options = {**join.options, "exclusion": join.exclusion, **place}
        blocks = self.blocks_of(tile)
        tally = _TileTally(self.name, tile, blocks, join.window, options, device, threads)
        return functools.partial(_TileTally.run, tally)

    def blocks_of(self, tile: Tile) -> list[range]:
        if self.shape:
            return [range(self.join.shape[0])]
        is_mutual = self.join.b is None and not tile.is_diagonal
        return [tile.rows, tile.columns] if is_mutual else [tile.rows]

    @staticmethod
    def merge(into: Kept, found: Kept) -> None:
        # Sums are multiples of a power of two, so they add up exactly in any order.
        for kind, array in found.items():
            (np.add if kind == "sum" else np.fmax)(into[kind], array, out=into[kind])

    def start(self) -> None:
        kind = np.int64 if self.name == "neighbor_counts" else np.float64
        self.kept = (
            np.full(self.shape, np.nan) if self.shape else np.zeros(self.join.shape[0], kind)
        )

    def kept_for(self, block: range) -> Kept:
        if self.shape:
            return {"greatest": self.kept}
        return {"sum": self.kept[block.start : block.stop]}

    def fields(self) -> Fields:
        is_mirrored = self.shape and self.join.b is None
        return {"kept": np.fmax(self.kept, self.kept.T) if is_mirrored else self.kept}
