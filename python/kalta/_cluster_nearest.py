"""A matrix profile on a Dask cluster."""

from __future__ import annotations

import functools
from collections.abc import Callable

import numpy as np

from kalta._cluster import Fields, Join, Tile
from kalta._core import profile as core
from kalta._input import Floats, Integers
from kalta._job import job


def _run_whole(join: Join, device: str | None, threads: int) -> list[Fields]:
    return [core.matrix_profile(join.a, join.window, join.b, join.options, job(device, threads))]


def _run_mutual(
    join: Join, offset: int, directions: int, device: str | None, threads: int
) -> list[Fields]:
    where = job(device, threads)
    both = core.mutual_profiles(join.a, join.window, join.second, offset, join.options, where)
    return [both["a"], both["b"]][:directions]


class Nearest:
    """The k nearest neighbors so far. A tie goes to the earlier one, whichever arrives first."""

    def __init__(self, windows: int, k: int) -> None:
        self.distance = np.full((windows, k), np.inf)
        self.index = np.full((windows, k), -1, np.int64)

    def merge(self, windows: range, distance: Floats, index: Integers, first: int) -> None:
        """Takes in neighbors of `windows`, whose positions count from `first`."""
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


class NearestJoin:
    """The reduction of a matrix profile."""

    def __init__(self, join: Join) -> None:
        self.join = join

    def can_be_cut(self) -> bool:
        is_sided_ab_join = self.join.options["left_right"] and self.join.b is not None
        return 1 <= self.join.options["k"] <= 1024 and not is_sided_ab_join

    def run_whole(self) -> Fields:
        return _run_whole(self.join, "cpu", 1)[0]

    def task(self, tile: Tile, device: str | None, threads: int) -> Callable[[], list[Fields]]:
        """It gives the neighbors of the rows, then of a self-join's columns."""
        join = self.join
        rows, columns = join.stretch(join.a, tile.rows), join.stretch(join.second, tile.columns)
        options = {**join.options, "exclusion": join.exclusion}
        if tile.is_diagonal:
            return functools.partial(
                _run_whole, Join(rows, None, join.window, options), device, threads
            )
        part = Join(rows, columns, join.window, {**options, "left_right": False})
        if join.exclusion is None:
            return functools.partial(_run_whole, part, device, threads)
        offset, directions = tile.columns.start - tile.rows.start, 2 if join.b is None else 1
        return functools.partial(_run_mutual, part, offset, directions, device, threads)

    def start(self) -> None:
        join = self.join
        prefixes = ["", "left_", "right_"] if join.options["left_right"] else [""]
        self.nearest = {prefix: Nearest(join.shape[0], join.options["k"]) for prefix in prefixes}

    def add(self, tile: Tile, answer: list[Fields]) -> None:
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
        }
        for prefix, nearest in self.nearest.items():
            fields[f"{prefix}distance"] = nearest.distance if k > 1 else nearest.distance[:, 0]
            fields[f"{prefix}index"] = nearest.index if k > 1 else nearest.index[:, 0]
        return fields
