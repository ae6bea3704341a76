"""Joins that count, sum or summarise their pairs."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from kalta._arguments import as_bool, as_checkpoint, as_float, as_int, as_optional_int
from kalta._core import tallies as core
from kalta._devices import DeviceLike
from kalta._input import Floats, Integers, Time
from kalta._job import Progress, job
from kalta._ordered import Length, Ordered
from kalta._result import Result, axes, frame, times_at, x_axis
from kalta._series import SeriesLike, one_series, warn_of_other_step

if TYPE_CHECKING:
    from distributed import Client
    from matplotlib.axes import Axes
    from pandas import DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class NeighborCounts(Result):
    """How often each window recurs. Window i is the values from position i on."""

    count: Integers
    """How many other windows are within the radius or at it; 0 for a window with a gap."""
    window: int
    radius: float
    device: str = ""
    time: Time = field(default=None, repr=False)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self.count, dtype, copy=bool(copy) or dtype is not None)

    def to_frame(self) -> DataFrame:
        """A pandas frame with a row for each window, indexed by time if the series had times."""
        return frame({"count": self.count}, self.time)

    def plot(self, ax: Axes | None = None, **style: Any) -> Axes:
        """Draws the counts with matplotlib."""
        return _plot_line(ax, self.time, self.count, "neighbors", style)


@dataclass(frozen=True, eq=False, repr=False)
class SumProfile(Result):
    """How much of a series resembles each window."""

    sum: Floats
    """Of the window's correlations that are over the threshold; 0 for a window with a gap."""
    window: int
    threshold: float
    device: str = ""
    time: Time = field(default=None, repr=False)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self.sum, dtype, copy=bool(copy) or dtype is not None)

    def to_frame(self) -> DataFrame:
        """A pandas frame with a row for each window, indexed by time if the series had times."""
        return frame({"sum": self.sum}, self.time)

    def plot(self, ax: Axes | None = None, **style: Any) -> Axes:
        """Draws the sums with matplotlib."""
        return _plot_line(ax, self.time, self.sum, "sum of correlations", style)


@dataclass(frozen=True, eq=False, repr=False)
class MatrixSummary(Result):
    """A small picture of which parts of a series resemble which."""

    correlation: Floats
    """The highest among each cell's pairs, or NaN. The rows are for the first series."""
    window: int
    device: str = ""

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self.correlation, dtype, copy=bool(copy) or dtype is not None)

    def to_frame(self) -> DataFrame:
        """A pandas frame with a row for each row of cells."""
        return frame({"correlation": self.correlation})

    def plot(self, ax: Axes | None = None, **style: Any) -> Axes:
        """Draws the cells with matplotlib."""
        ax = axes(ax)
        ax.figure.colorbar(ax.imshow(self.correlation, **style), ax=ax, label="correlation")
        return ax


def _plot_line(ax: Axes | None, time: Time, values: Any, label: str, style: dict[str, Any]) -> Axes:
    ax = axes(ax)
    ax.plot(x_axis(time, len(values)), values, **style)
    ax.set_ylabel(label)
    return ax


class _Call:
    """The arguments that the three share."""

    def __init__(
        self,
        a: SeriesLike,
        window: Length,
        b: SeriesLike | None,
        exclusion: int | None,
        skip_constant: bool,
        checkpoint: str | os.PathLike[str] | None,
        ignore_times: bool,
    ) -> None:
        self.own = one_series(a, "a", ignore_times)
        self.other: Ordered | None = None if b is None else one_series(b, "b", ignore_times)
        warn_of_other_step(self.own, self.other or self.own)
        self.window = self.own.window(window)
        self.options = {
            "exclusion": as_optional_int(exclusion, "exclusion"),
            "skip_constant": as_bool(skip_constant, "skip_constant"),
            "checkpoint": as_checkpoint(checkpoint),
        }
        self.time = times_at(self.own.time, slice(len(self.own.values) - self.window + 1))

    def run(
        self,
        name: str,
        options: dict[str, Any],
        device: DeviceLike,
        threads: int | None,
        progress: Progress,
        client: Client | None,
    ) -> dict[str, Any]:
        first, second = self.own.with_gaps(), None if self.other is None else self.other.with_gaps()
        options = {**self.options, **options}
        if client is None:
            where = job(device, threads, progress)
            found: dict[str, Any] = getattr(core, name)(first, self.window, second, options, where)
            return found
        from kalta._cluster_join import Join, run_on_cluster
        from kalta._cluster_tallies import Tally

        tally = Tally(name, Join(first, second, self.window, options))
        return run_on_cluster(client, tally, device, threads, progress)


def neighbor_counts(
    a: SeriesLike,
    window: Length,
    b: SeriesLike | None = None,
    *,
    radius: float = 2.5,
    normalize: bool = True,
    exclusion: int | None = None,
    skip_constant: bool = False,
    checkpoint: str | os.PathLike[str] | None = None,
    ignore_times: bool = False,
    device: DeviceLike = None,
    threads: int | None = None,
    progress: Progress = False,
    client: Client | None = None,
) -> NeighborCounts:
    """For each window of `a`, how many other windows of `a`, or else of `b`, are within `radius`.

    The counts are exact. Neighbors that overlap each other all count. The other arguments are those
    of matrix_profile.
    """
    call = _Call(a, window, b, exclusion, skip_constant, checkpoint, ignore_times)
    radius = as_float(radius, "radius")
    options = {"radius": radius, "normalize": as_bool(normalize, "normalize")}
    found = call.run("neighbor_counts", options, device, threads, progress, client)
    count = call.own.per_window(found["kept"], call.window)
    return NeighborCounts(count, call.window, radius, found["device"], call.time)


def sum_profile(
    a: SeriesLike,
    window: Length,
    b: SeriesLike | None = None,
    *,
    threshold: float = 0.8,
    exclusion: int | None = None,
    skip_constant: bool = False,
    checkpoint: str | os.PathLike[str] | None = None,
    ignore_times: bool = False,
    device: DeviceLike = None,
    threads: int | None = None,
    progress: Progress = False,
    client: Client | None = None,
) -> SumProfile:
    """For each window of `a`, the sum of its correlations over `threshold` within `a`, or `b`.

    A sum is within 1.2e-7 of the truth for each of its terms. A constant window has a correlation
    of 1 with another, and 0.5 with any other. The other arguments are those of matrix_profile.
    """
    call = _Call(a, window, b, exclusion, skip_constant, checkpoint, ignore_times)
    threshold = as_float(threshold, "threshold")
    found = call.run("sum_profile", {"threshold": threshold}, device, threads, progress, client)
    sums = call.own.per_window(found["kept"], call.window)
    return SumProfile(sums, call.window, threshold, found["device"], call.time)


def matrix_summary(
    a: SeriesLike,
    window: Length,
    b: SeriesLike | None = None,
    *,
    shape: tuple[int, int] = (100, 100),
    exclusion: int | None = None,
    skip_constant: bool = False,
    checkpoint: str | os.PathLike[str] | None = None,
    ignore_times: bool = False,
    device: DeviceLike = None,
    threads: int | None = None,
    progress: Progress = False,
    client: Client | None = None,
) -> MatrixSummary:
    """The highest correlation in each cell of a grid over all pairs of windows, to within 1e-9.

    Window i of the n of `a` lies in row i * shape[0] // n. Those of `b`, or else of `a` again, lie
    likewise in the columns. The other arguments are those of sum_profile.
    """
    if not isinstance(shape, tuple | list) or len(shape) != 2:
        raise TypeError(
            f"shape is {shape!r}; use the numbers of rows and columns, as in (100, 100)"
        )
    call = _Call(a, window, b, exclusion, skip_constant, checkpoint, ignore_times)
    options = {"shape": [as_int(size, "shape") for size in shape]}
    found = call.run("matrix_summary", options, device, threads, progress, client)
    return MatrixSummary(found["kept"], call.window, found["device"])
