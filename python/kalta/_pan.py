"""Profiles and discords over many window lengths."""

from __future__ import annotations

import itertools
import reprlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from kalta._arguments import as_bool, as_int, as_optional_float, as_optional_int
from kalta._core import mining as core
from kalta._devices import DeviceLike
from kalta._errors import InvalidArgument
from kalta._input import Floats, Integers, Time, Values
from kalta._job import Progress, job
from kalta._ordered import Length, Ordered
from kalta._profile import MatrixProfile
from kalta._result import Result, axes, frame, times_at, x_axis
from kalta._series import SeriesLike, one_series

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

MOST_INTEGERS = 1 << 20
DISCORD_ARRAYS = ("window", "start", "distance", "score", "neighbor")


def as_integers(values: Any, name: str) -> list[int]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise TypeError(f"{name} is {reprlib.repr(values)}; use a range or a list of integers")
    listed = list(itertools.islice(values, MOST_INTEGERS + 1))
    if len(listed) > MOST_INTEGERS:
        raise InvalidArgument(f"{name} is too long; use at most {MOST_INTEGERS} integers")
    return [as_int(value, f"one of {name}") for value in listed]


@dataclass(frozen=True, eq=False, repr=False)
class PanProfile(Result):
    """A matrix profile for each of several window lengths."""

    windows: Integers
    profiles: list[MatrixProfile] = field(repr=False)
    """In the order of `windows`."""

    def scaled(self) -> Floats:
        """Distances over the root of their window, which makes lengths comparable.

        It has a row for each length, padded with NaN. Normalised, the values lie from 0 to 2.
        """
        table = np.full((len(self.profiles), len(self._shortest().distance)), np.nan)
        for row, profile in zip(table, self.profiles, strict=True):
            row[: len(profile.distance)] = profile.distance / np.sqrt(profile.window)
        return table

    def _shortest(self) -> MatrixProfile:
        return self.profiles[int(np.argmin(self.windows))]

    def to_frame(self) -> DataFrame:
        """The scaled distances as a pandas frame, with a column for each length."""
        columns = dict(zip(self.windows.tolist(), self.scaled(), strict=True))
        return frame(columns, self._shortest().time)

    def plot(self, ax: Axes | None = None, **style: Any) -> Axes:
        """Draws the scaled distances as an image with matplotlib. Motifs are dark."""
        ax = axes(ax)
        order = np.argsort(self.windows)
        table = self.scaled()[order]
        x = x_axis(self._shortest().time, table.shape[1])
        ax.pcolormesh(x, self.windows[order], table, **{"rasterized": True, **style})
        ax.set_ylabel("window")
        return ax


@dataclass(frozen=True, eq=False, repr=False)
class PanDiscords(Result):
    """The discords of several lengths, together, from the highest score down."""

    window: Integers
    start: Integers
    distance: Floats
    score: Floats
    """The distance over the root of the window, which makes lengths comparable."""
    neighbor: Integers
    size: int = field(repr=False)
    series_time: Time = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.start)

    @property
    def time(self) -> Time:
        """When each starts, if the series had times."""
        return times_at(self.series_time, self.start)

    def _select(self, rows: Values | list[int]) -> PanDiscords:
        return replace(self, **{name: getattr(self, name)[rows] for name in DISCORD_ARRAYS})

    def distinct(self) -> PanDiscords:
        """Those that overlap none with a higher score that is kept: each anomaly once."""
        is_taken = np.zeros(self.size, bool)
        rows = []
        for row, (start, window) in enumerate(zip(self.start, self.window, strict=True)):
            if not is_taken[start : start + window].any():
                is_taken[start : start + window] = True
                rows.append(row)
        return self._select(rows)

    def to_frame(self) -> DataFrame:
        """A pandas frame with a row for each discord."""
        return frame({name: getattr(self, name) for name in (*DISCORD_ARRAYS, "time")})

    def plot(self, ax: Axes | None = None, **style: Any) -> Axes:
        """Draws each discord's place against its length with matplotlib, coloured by score."""
        ax = axes(ax)
        x = x_axis(self.series_time, self.size)
        ax.scatter(x[self.start], self.window, **{"c": self.score, "s": 12, **style})
        ax.set(xlim=(x[0], x[-1]), ylabel="window")
        return ax


def as_lengths(windows: Iterable[Length], series: Ordered) -> list[int]:
    given: Any = windows
    if isinstance(windows, list | tuple) and not all(isinstance(each, int) for each in windows):
        given = [series.window(each, "windows") for each in windows]
    return as_integers(given, "windows")


def pan_profile(
    series: SeriesLike,
    windows: Iterable[Length],
    *,
    normalize: bool = True,
    exclusion: int | None = None,
    time_budget: float | None = None,
    device: DeviceLike = None,
    threads: int | None = None,
    progress: Progress = False,
) -> PanProfile:
    """The self-join of `series` for each of `windows`, such as range(16, 257, 8).

    A `time_budget` in seconds is shared among the lengths; each profile says how far it came.
    """
    own = one_series(series)
    lengths, time = as_lengths(windows, own), own.time
    found = core.pan_profile(
        own.cut_at_holes(),
        lengths,
        as_bool(normalize, "normalize"),
        as_optional_int(exclusion, "exclusion"),
        as_optional_float(time_budget, "time_budget"),
        job(device, threads, progress),
    )
    profiles = [MatrixProfile(**f, time=times_at(time, slice(len(f["index"])))) for f in found]
    return PanProfile(np.array(lengths), profiles)


def pan_discords(
    series: SeriesLike,
    windows: Iterable[Length],
    *,
    top: int = 1,
    normalize: bool = True,
    exclusion: int | None = None,
    device: DeviceLike = None,
    threads: int | None = None,
    progress: Progress = False,
) -> PanDiscords:
    """The exact `top` discords of each of `windows`, such as range(32, 129) (as MERLIN finds).

    It is find_discords, with one discord of each length by default.
    """
    own = one_series(series)
    lengths = as_lengths(windows, own)
    found = core.pan_discords(
        own.with_gaps(),
        lengths,
        as_int(top, "top"),
        as_bool(normalize, "normalize"),
        as_optional_int(exclusion, "exclusion"),
        job(device, threads, progress),
    )
    return as_pan_discords(found, lengths, own, own)


def as_pan_discords(
    found: list[dict[str, Any]], lengths: list[int], own: Ordered, other: Ordered
) -> PanDiscords:
    """From those of each length in the values with gaps."""
    window = np.repeat(lengths, [len(one["start"]) for one in found])
    start, distance, neighbor = (
        np.concatenate([one[name] for one in found]) for name in ("start", "distance", "neighbor")
    )
    score = distance / np.sqrt(window)
    together = PanDiscords(
        window,
        own.positions(start),
        distance,
        score,
        other.positions(neighbor),
        len(own.values),
        own.time,
    )
    return together._select(np.argsort(-score, kind="stable"))
