"""A matrix profile on a Dask cluster."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kalta._cluster_join import Answer, Fields, Join, Kept, Tile
from kalta._core import profile as core
from kalta._input import Values
from kalta._job import job

SIDES = ("", "left_", "right_")


@dataclass(frozen=True)
class _TileJoin:
    tile: Tile
    window: int
    options: Fields
    is_self_join: bool
    device: str | None
    threads: int

    def kept(self, found: Fields, among: range, sides: dict[str, str]) -> Kept:
        """`sides` says which profile of the tile serves each one of the whole."""
        kept, k = {}, self.options["k"]
        for side in SIDES if self.options["left_right"] else SIDES[:1]:
            if side in sides:
                index = found[f"{sides[side]}index"].reshape(-1, k)
                kept[f"{side}index"] = np.where(index < 0, -1, index + among.start)
                kept[f"{side}distance"] = found[f"{sides[side]}distance"].reshape(-1, k)
        return kept

    def run(self, rows: Values, columns: Values) -> Answer:
        tile, where = self.tile, job(self.device, self.threads)
        if tile.is_diagonal or self.options["exclusion"] is None:
            second = None if tile.is_diagonal else columns
            found = core.matrix_profile(rows, self.window, second, self.options, where)
            kept = {tile.rows: self.kept(found, tile.columns, {side: side for side in SIDES})}
        else:
            options = {**self.options, "left_right": False}
            both = core.mutual_profiles(rows, self.window, columns, tile.offset, options, where)
            found = both["a"]
            # In a self-join, every column of such a tile is later than every row.
            kept = {tile.rows: self.kept(found, tile.columns, {"": "", "right_": ""})}
            if self.is_self_join:
                kept[tile.columns] = self.kept(both["b"], tile.rows, {"": "", "left_": ""})
        return Answer(kept, set(found["device"].split(",")))


class NearestJoin:
    """The reduction of a matrix profile."""

    def __init__(self, join: Join) -> None:
        self.join = join

    def can_be_cut(self) -> bool:
        is_sided_ab_join = self.join.options["left_right"] and self.join.b is not None
        return 1 <= self.join.options["k"] <= 1024 and not is_sided_ab_join

    def run_whole(self) -> Fields:
        join = self.join
        return core.matrix_profile(join.a, join.window, join.b, join.options, job("cpu", 1))

    def task(
        self, tile: Tile, device: str | None, threads: int
    ) -> Callable[[Values, Values], Answer]:
        join = self.join
        options = {**join.options, "exclusion": join.exclusion}
        tile_join = _TileJoin(tile, join.window, options, join.b is None, device, threads)
        return functools.partial(_TileJoin.run, tile_join)

    def blocks_of(self, tile: Tile) -> list[range]:
        is_mutual = self.join.b is None and not tile.is_diagonal
        return [tile.rows, tile.columns] if is_mutual else [tile.rows]

    @staticmethod
    def merge(into: Kept, found: Kept) -> None:
        """A tie goes to the earlier neighbor."""
        for side in (side for side in SIDES if f"{side}index" in found):
            own_distance, own_index = into[f"{side}distance"], into[f"{side}index"]
            distance, index = found[f"{side}distance"], found[f"{side}index"]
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

    def start(self) -> None:
        shape = self.join.shape[0], self.join.options["k"]
        self.kept: Kept = {}
        for side in SIDES if self.join.options["left_right"] else SIDES[:1]:
            self.kept[f"{side}distance"] = np.full(shape, np.inf)
            self.kept[f"{side}index"] = np.full(shape, -1, np.int64)

    def kept_for(self, block: range) -> Kept:
        return {name: array[block.start : block.stop] for name, array in self.kept.items()}

    def fields(self) -> Fields:
        k = self.join.options["k"]
        return {
            "window": self.join.window,
            "k": k,
            "normalize": self.join.options["normalize"],
            "exclusion": self.join.exclusion,
            "self_join": self.join.b is None,
            **{name: array if k > 1 else array[:, 0] for name, array in self.kept.items()},
        }
