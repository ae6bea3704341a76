"""Counts, sums and summaries on a Dask cluster."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from kalta._cluster import Fields, Join, Tile
from kalta._core import tallies as core
from kalta._job import job

# As in the library, which refuses more.
MOST_CELLS = 2**24


def _run(name: str, join: Join, device: str | None, threads: int) -> list[Fields]:
    return [getattr(core, name)(join.a, join.window, join.b, join.options, job(device, threads))]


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
        return _run(self.name, self.join, "cpu", 1)[0]

    def task(self, tile: Tile, device: str | None, threads: int) -> Callable[[], list[Fields]]:
        join = self.join
        place = {"start": (tile.rows.start, tile.columns.start), "windows": join.shape}
        part = Join(
            join.stretch(join.a, tile.rows),
            None if tile.is_diagonal else join.stretch(join.second, tile.columns),
            join.window,
            {**join.options, "exclusion": join.exclusion, **place},
        )
        return functools.partial(_run, self.name, part, device, threads)

    def start(self) -> None:
        kind = np.int64 if self.name == "neighbor_counts" else np.float64
        self.kept = (
            np.full(self.shape, np.nan) if self.shape else np.zeros(self.join.shape[0], kind)
        )

    def add(self, tile: Tile, answer: list[Fields]) -> None:
        if self.shape:
            np.fmax(self.kept, answer[0]["kept"], out=self.kept)
            return
        # Sums are multiples of a power of two, so they add up exactly in any order.
        self.kept[tile.rows.start : tile.rows.stop] += answer[0]["kept"]
        if self.join.b is None and not tile.is_diagonal:
            self.kept[tile.columns.start : tile.columns.stop] += answer[0]["second"]

    def fields(self) -> Fields:
        is_mirrored = self.shape and self.join.b is None
        return {"kept": np.fmax(self.kept, self.kept.T) if is_mirrored else self.kept}
