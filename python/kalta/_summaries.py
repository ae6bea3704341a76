"""What series have in common, and what is typical of one."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from kalta._arguments import as_bool, as_checkpoint, as_float, as_int, as_optional_int
from kalta._core import mining as core
from kalta._devices import DeviceLike
from kalta._input import Floats, Integers, Time
from kalta._job import Progress, job
from kalta._ordered import Length
from kalta._result import Result, axes, frame, times_at
from kalta._series import SeriesLike, many_series, one_series

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


def _overlay(ax: Axes | None, shapes: Floats, label: str, style: dict[str, Any]) -> Axes:
    ax = axes(ax)
    for place, shape in enumerate(shapes):
        ax.plot(shape, **{"label": f"{label} {place}", **style})
    if 0 < len(shapes) <= 10:
        ax.legend(loc="upper right")
    return ax


@dataclass(frozen=True, eq=False, repr=False)
class Snippets(Result):
    """Stretches that are typical of a series, in the order in which they were chosen."""

    start: Integers
    fraction: Floats
    """The share of all windows that are nearer to each than to the others."""
    area: Floats
    """The sum over all windows of the distance to the nearest of each snippet and those before
    it. Where it stops falling, further snippets add little."""
    values: Floats
    """A row for each snippet."""
    distance: Floats
    """A row for each snippet, with its MPdist to each window."""
    nearest: Integers
    """For each window, which snippet is nearest, or -1 if gaps leave it no distance."""
    time: Time = field(default=None, repr=False)
    """When each starts, if the series had times."""

    def __len__(self) -> int:
        return len(self.start)

    def regimes(self) -> Integers:
        """A row (snippet, start, stop) for each run of windows with the same nearest snippet."""
        start = np.flatnonzero(np.diff(self.nearest, prepend=-2))
        runs = np.column_stack([self.nearest[start], start, [*start[1:], len(self.nearest)]])
        return np.asarray(runs[runs[:, 0] >= 0])

    def to_frame(self) -> DataFrame:
        """A pandas frame with a row for each snippet."""
        return frame({name: getattr(self, name) for name in ("start", "fraction", "area", "time")})

    def plot(self, ax: Axes | None = None, **style: Any) -> Axes:
        """Draws the snippets over one another with matplotlib."""
        return _overlay(ax, self.values, "snippet", style)


@dataclass(frozen=True, eq=False, repr=False)
class ConsensusMotif(Result):
    """A pattern that occurs in every one of several series."""

    series: int
    """Which series holds the window that is central to the others."""
    start: int
    radius: float
    """Every series has a window this near to it."""
    match_start: Integers
    """The nearest window of each series; that of its own series is itself."""
    match_distance: Floats
    values: Floats
    """A row for each of those windows."""
    time: list[Any] | None = field(default=None, repr=False)
    """When each of them starts, if every series had times."""

    def to_frame(self) -> DataFrame:
        """A pandas frame with a row for each series."""
        columns = {"start": self.match_start, "distance": self.match_distance, "time": self.time}
        return frame(columns)

    def plot(self, ax: Axes | None = None, **style: Any) -> Axes:
        """Draws the matches over one another with matplotlib, each less its mean."""
        return _overlay(ax, self.values - self.values.mean(axis=1, keepdims=True), "series", style)


def mpdist(
    a: SeriesLike,
    window: Length,
    b: SeriesLike,
    *,
    share: float = 0.05,
    rank: int | None = None,
    normalize: bool = True,
    device: DeviceLike = None,
    threads: int | None = None,
    progress: Progress = False,
) -> float:
    """A distance between two series that is small if they share many windows, in any order.

    Each window of either has a distance to the nearest of the other. This is the one of a given
    `rank` from 0, or the greatest if fewer are finite. By default the rank is `share` of the points
    in both series, rounded up.
    """
    first = one_series(a, "a")
    return core.mpdist(
        first.with_gaps(),
        first.window(window),
        one_series(b, "b").with_gaps(),
        as_float(share, "share"),
        as_optional_int(rank, "rank"),
        as_bool(normalize, "normalize"),
        job(device, threads, progress),
    )


def snippets(
    series: SeriesLike,
    window: Length,
    *,
    top: int = 3,
    subwindow: int | None = None,
    share: float = 0.05,
    rank: int | None = None,
    normalize: bool = True,
    checkpoint: str | os.PathLike[str] | None = None,
    device: DeviceLike = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Snippets:
    """At most `top` stretches of `window` points that together resemble most of `series`.

    The candidates start at the multiples of `window`. They are compared with other stretches by
    mpdist, with `share`, `rank` and a window of `subwindow`. By default that is the whole snippet;
    half of it lets a snippet stand for its pattern at any phase. With a `checkpoint` file, a
    run that was stopped resumes where it was.
    """
    own = one_series(series)
    values, window = own.cut_at_holes(), own.window(window)
    found = core.snippets(
        values,
        window,
        as_int(top, "top"),
        as_optional_int(subwindow, "subwindow"),
        as_float(share, "share"),
        as_optional_int(rank, "rank"),
        as_bool(normalize, "normalize"),
        as_checkpoint(checkpoint),
        job(device, threads, progress),
    )
    start, nearest = found["start"], found["nearest"]
    shapes = values[start[:, None] + np.arange(window)].astype(np.float64)
    distance = np.reshape(found["distance"], (len(start), len(nearest)))
    time = times_at(own.time, start)
    return Snippets(start, found["fraction"], found["area"], shapes, distance, nearest, time)


def consensus_motif(
    series: Any,
    window: Length,
    *,
    normalize: bool = True,
    device: DeviceLike = None,
    threads: int | None = None,
    progress: Progress = False,
) -> ConsensusMotif:
    """The window, of any of the series, whose farthest match in the others is nearest (Ostinato).

    `series` is a list of series of any lengths, the rows of an array or the columns of a frame. Of
    windows that tie, it is the one whose matches are nearest on average.
    """
    members = many_series(series)
    each = [one.cut_at_holes() for one in members]
    window = members[0].window(window) if members else as_int(window, "window")
    found = core.consensus_motif(
        each, window, as_bool(normalize, "normalize"), job(device, threads, progress)
    )
    central, radius = found["series"], found["radius"]
    start, distance = found["matches"]["start"], found["matches"]["distance"]
    shapes = np.array([x[i : i + window] for x, i in zip(each, start, strict=True)], np.float64)
    times = [one.time for one in members]
    has_times = all(time is not None for time in times)
    time = [time[i] for time, i in zip(times, start, strict=True)] if has_times else None
    return ConsensusMotif(central, int(start[central]), radius, start, distance, shapes, time)
