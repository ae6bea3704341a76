"""Patterns that drift."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from kalta._arguments import as_int
from kalta._core import mining as core
from kalta._input import Integers, Time
from kalta._profile import MatrixProfile, as_profile
from kalta._result import Result, axes, frame, times_at, x_axis

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Chains(Result):
    """A sequence of chains, the longest first. Each is an array of the starts of its windows."""

    length: Integers
    """The windows in each chain."""
    start: Integers = field(repr=False)
    """The chains, end to end."""
    windows: int = field(repr=False)
    window_time: Time = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.length)

    def __getitem__(self, rank: int) -> Integers:
        length = self.length[rank]
        return self.start[self.length[:rank].sum() :][:length]

    def __iter__(self) -> Iterator[Integers]:
        return iter(np.split(self.start, np.cumsum(self.length))[:-1])

    def to_frame(self) -> DataFrame:
        """A pandas frame with a row for each window of each chain."""
        chain = np.repeat(np.arange(len(self)), self.length)
        time = times_at(self.window_time, self.start)
        return frame({"chain": chain, "start": self.start, "time": time})

    def plot(self, ax: Axes | None = None, top: int = 10, **style: Any) -> Axes:
        """Draws where the links of the `top` longest chains lie, with matplotlib."""
        ax = axes(ax)
        x = x_axis(self.window_time, self.windows)
        for rank in range(min(top, len(self))):
            ax.plot(x[self[rank]], np.full(self.length[rank], rank), **{"marker": "o", **style})
        ax.set_ylabel("chain")
        return ax


def _links(profile: MatrixProfile) -> tuple[Integers, Integers, int]:
    left, right = as_profile(profile).left_index, profile.right_index
    if left is None or right is None:
        left = right = np.empty(0, np.int64)  # The library says what is wrong.
    return left, right, profile.k


def chains(profile: MatrixProfile) -> Chains:
    """Every chain of two or more windows, from a profile computed with `left_right=True`.

    In a chain each window is the left neighbor of the next, and the next is its right neighbor.
    """
    found = core.chains(*_links(profile))
    return Chains(found["length"], found["start"], len(profile.index), profile.time)


def anchored_chain(profile: MatrixProfile, start: int) -> Integers:
    """The chain that begins with the window at `start`, which may be its only window."""
    return core.anchored_chain(*_links(profile), as_int(start, "start"))
