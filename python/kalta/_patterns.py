"""What a matrix profile reveals: motifs and discords. Also the choice of a window."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from kalta._arguments import as_int, as_optional_float
from kalta._core import patterns as core
from kalta._devices import DeviceLike
from kalta._errors import InvalidArgument
from kalta._input import Floats, Integers, Time, Values
from kalta._job import Progress, job
from kalta._ordered import Ordered
from kalta._profile import MatrixProfile, as_profile
from kalta._result import Result, axes, frame, times_at, x_axis
from kalta._series import SeriesLike, one_series

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


def _plot_series(ax: Axes | None, series: Values, time: Time) -> Axes:
    ax = axes(ax)
    ax.plot(x_axis(time, len(series)), series, color="0.7", linewidth=0.8)
    return ax


def _highlight(
    ax: Axes, series: Values, time: Time, starts: Integers, window: int, style: dict[str, Any]
) -> None:
    inside = np.zeros(len(series), bool)
    for start in starts:
        inside[start : start + window] = True
    ax.plot(x_axis(time, len(series)), np.where(inside, series, np.nan), **style)


@dataclass(frozen=True, eq=False, repr=False)
class Motif(Result):
    """The occurrences of a pattern: the closest pair, then the others from the nearest on."""

    start: Integers
    distance: Floats
    """From the first occurrence."""
    radius: float
    """The distance within which occurrences were sought."""
    time: Time = field(default=None, repr=False)
    """When each occurrence starts, if the series had times."""


@dataclass(frozen=True, eq=False, repr=False)
class Motifs(Result):
    """A sequence of Motif, the one with the closest pair first."""

    motifs: list[Motif]
    window: int
    series: Values = field(repr=False)
    series_time: Time = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.motifs)

    def __getitem__(self, rank: int) -> Motif:
        return self.motifs[rank]

    def __iter__(self) -> Iterator[Motif]:
        return iter(self.motifs)

    def to_frame(self) -> DataFrame:
        """A pandas frame with a row for each occurrence."""
        start = np.concatenate([np.empty(0, np.int64), *(motif.start for motif in self)])
        return frame(
            {
                "motif": np.repeat(np.arange(len(self)), [len(motif.start) for motif in self]),
                "start": start,
                "distance": np.concatenate([np.empty(0), *(motif.distance for motif in self)]),
                "time": times_at(self.series_time, start),
            }
        )

    def plot(self, ax: Axes | None = None, **style: Any) -> Axes:
        """Draws the series with matplotlib, with each motif in its own colour."""
        ax = _plot_series(ax, self.series, self.series_time)
        for rank, motif in enumerate(self):
            own_style = {"label": f"motif {rank}", **style}
            _highlight(ax, self.series, self.series_time, motif.start, self.window, own_style)
        if self.motifs:
            ax.legend(loc="upper right")
        return ax


@dataclass(frozen=True, eq=False, repr=False)
class Discords(Result):
    """Windows that are far from even their nearest neighbors, the most distant first."""

    start: Integers
    distance: Floats
    neighbor: Integers
    """Where the nearest window starts."""
    window: int
    profile: MatrixProfile | None = field(repr=False)
    """None after find_discords, which makes none."""
    time: Time = field(default=None, repr=False)
    """When each starts, if the series had times."""
    series: Values | None = field(default=None, repr=False)
    series_time: Time = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.start)

    def to_frame(self) -> DataFrame:
        """A pandas frame with a row for each discord."""
        names = ("start", "distance", "neighbor", "time")
        return frame({name: getattr(self, name) for name in names})

    def plot(self, ax: Axes | None = None, **style: Any) -> Axes:
        """Marks each discord with matplotlib: on the profile, or else on the series."""
        if self.profile is None:
            assert self.series is not None
            ax = _plot_series(ax, self.series, self.series_time)
            _highlight(
                ax, self.series, self.series_time, self.start, self.window, {"color": "C3", **style}
            )
            return ax
        ax = self.profile.plot(ax, linewidth=0.8)
        x = x_axis(self.profile.time, len(self.profile.distance))
        ax.plot(x[self.start], self.distance, "v", **{"color": "C3", **style})
        return ax


@dataclass(frozen=True, eq=False, repr=False)
class WindowChoice(Result):
    """A window for a series."""

    window: int
    period: int | None
    """The fundamental period in samples, if the series has one."""


def _window_weights(profile: MatrixProfile, mask: Any, weights: Any) -> Floats:
    """One for each window, or none. A window has the least weight of its samples."""
    windows = len(profile.distance)
    all_weights: Floats = np.empty(0)
    for name, given in (("mask", mask), ("weights", weights)):
        if given is None:
            continue
        values = one_series(given, name, not profile.follows_times).values.astype(np.float64)
        is_fit = np.isin(values, (0, 1)) if name == "mask" else (values >= 0) & (values <= 1)
        if not is_fit.all():
            wanted = "True and False" if name == "mask" else "numbers from 0 to 1"
            raise InvalidArgument(f"{name} holds {values[~is_fit][0]}; use {wanted}")
        if len(values) not in (windows, windows + profile.window - 1):
            raise InvalidArgument(
                f"{name} has {len(values)} values; use one for each of the "
                f"{windows + profile.window - 1} samples, or of the {windows} windows"
            )
        covered = 1
        while len(values) > windows:
            shift = min(covered, len(values) - windows)
            values, covered = np.minimum(values[:-shift], values[shift:]), covered + shift
        all_weights = all_weights * values if len(all_weights) else values
    return all_weights


def motifs(
    series: SeriesLike,
    profile: MatrixProfile,
    *,
    top: int = 3,
    radius: float | None = None,
    mask: SeriesLike | None = None,
    weights: SeriesLike | None = None,
    device: DeviceLike = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Motifs:
    """At most `top` patterns that repeat in `series`, whose self-join is `profile`.

    `radius` is how far an occurrence may be from the first. By default it is twice the distance of
    the closest pair, kept between a quarter and a half of the first's median distance to all
    windows. Any two occurrences start more than half a window apart, and none holds a gap or lies
    mostly in a run of equal values.

    `mask` is True where an occurrence may lie, and `weights`, from 0 to 1, divide the distances.
    Each has a value for each sample or for each window, in the order of time.
    """
    own = one_series(series, ignore_times=not as_profile(profile).follows_times)
    neighbors = np.where(profile.index < 0, -1, own.places(profile.index))
    with_gaps = replace(
        profile,
        distance=own.spread(profile.distance, profile.window, np.inf),
        index=own.spread(neighbors, profile.window, -1),
    )
    found = core.motifs(
        own.with_gaps(),
        with_gaps,
        as_int(top, "top"),
        as_optional_float(radius, "radius"),
        own.spread(_window_weights(profile, mask, weights), profile.window, 0),
        job(device, threads, progress),
    )
    return as_motifs(found, profile.window, own)


def as_motifs(found: list[dict[str, Any]], window: int, own: Ordered) -> Motifs:
    """From those of the values with gaps."""
    for fields in found:
        fields["start"] = own.positions(fields["start"])
    each = [Motif(**fields, time=times_at(own.time, fields["start"])) for fields in found]
    return Motifs(each, window, own.values, own.time)


def discords(
    profile: MatrixProfile,
    *,
    top: int = 3,
    mask: SeriesLike | None = None,
    weights: SeriesLike | None = None,
) -> Discords:
    """At most `top` unusual windows: each is the most distant that overlaps none before it.

    A window with no neighbor, such as one that holds a gap, is never a discord. If the profile
    has k neighbors a window, the k-th counts, so what happens fewer than k + 1 times stands out.

    `mask` is True where a discord may lie, and `weights`, from 0 to 1, multiply the distances by
    which they are ranked. Both are given as for `motifs`. Any window may still be a neighbor.
    """
    guide = _window_weights(as_profile(profile), mask, weights)
    found = core.discords(profile, as_int(top, "top"), guide)
    time = times_at(profile.time, found["start"])
    return Discords(**found, window=profile.window, profile=profile, time=time)


def choose_window(series: SeriesLike) -> WindowChoice:
    """Chooses a window by autocorrelation: the fundamental period, repeated to reach 12 samples.

    Without a period, it is the lag at which the series has forgotten its past, kept between 32 and
    256 samples and to a tenth of the series.
    """
    return WindowChoice(**core.choose_window(one_series(series).with_gaps()))
