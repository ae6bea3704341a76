"""Series of several channels that were recorded together."""

from __future__ import annotations

import os
import reprlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from kalta._arguments import as_bool, as_checkpoint, as_int, as_optional_float, as_optional_int
from kalta._core import mining as core
from kalta._devices import DeviceLike
from kalta._input import Floats, Integers, Time, Values
from kalta._job import Progress, job
from kalta._ordered import Length
from kalta._pan import as_integers
from kalta._profile import MatrixProfile
from kalta._result import Result, axes, frame, times_at
from kalta._series import as_channels, many_series
from kalta._stretches import highlight

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class MultichannelProfile(Result):
    """A matrix profile for each number of channels."""

    profiles: list[MatrixProfile] = field(repr=False)
    """In element d - 1, the distance of two windows is the mean over the d channels where they
    are nearest. Which channels those are differs from pair to pair."""
    channels: int
    window: int
    include: tuple[int, ...] = ()
    discords: bool = False
    skip_constant: bool = False

    @property
    def distance(self) -> Floats:
        """Those of all the profiles, in an array of shape (channels, windows)."""
        return np.stack([profile.distance for profile in self.profiles])

    @property
    def index(self) -> Integers:
        """Those of all the profiles, in an array of shape (channels, windows)."""
        return np.stack([profile.index for profile in self.profiles])

    def to_frame(self) -> DataFrame:
        """A pandas frame with a row for each window: distance_1 is for one channel, and so on."""
        columns = {
            f"{name}_{dimensions}": getattr(profile, name)
            for name in ("distance", "index")
            for dimensions, profile in enumerate(self.profiles, 1)
        }
        return frame(columns, self.profiles[0].time)

    def plot(self, ax: Axes | None = None, **style: Any) -> Axes:
        """Draws the profiles with matplotlib."""
        ax = axes(ax)
        for dimensions, profile in enumerate(self.profiles, 1):
            profile.plot(ax, **{"label": str(dimensions), **style})
        ax.legend(title="channels", loc="upper right")
        return ax


@dataclass(frozen=True, eq=False, repr=False)
class MultichannelMotif(Result):
    """The occurrences of a pattern: the closest pair, then the others from the nearest on."""

    start: Integers
    distance: Floats
    """From the first occurrence: the mean over the motif's channels."""
    radius: float
    channels: Integers
    """The subspace of the closest pair."""
    time: Time = field(default=None, repr=False)


@dataclass(frozen=True, eq=False, repr=False)
class MultichannelMotifs(Result):
    """A sequence of MultichannelMotif."""

    motifs: list[MultichannelMotif]
    window: int
    series: list[Values] = field(repr=False)
    series_time: Time = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.motifs)

    def __getitem__(self, rank: int) -> MultichannelMotif:
        return self.motifs[rank]

    def __iter__(self) -> Iterator[MultichannelMotif]:
        return iter(self.motifs)

    def to_frame(self) -> DataFrame:
        """A pandas frame with a row for each occurrence."""
        ranks = [rank for rank, motif in enumerate(self) for _ in motif.start]
        start = np.array([start for motif in self for start in motif.start], np.int64)
        return frame(
            {
                "motif": ranks,
                "start": start,
                "distance": [distance for motif in self for distance in motif.distance],
                "channels": [tuple(self[rank].channels.tolist()) for rank in ranks],
                "time": times_at(self.series_time, start),
            }
        )

    def plot(self, ax: Axes | None = None, **style: Any) -> Axes:
        """Draws the channels with matplotlib, with each motif in its own colour."""
        groups = [(motif.start, self.window, motif.channels) for motif in self]
        return highlight(ax, self.series, self.series_time, groups, style)


@dataclass(frozen=True, eq=False, repr=False)
class MultichannelDiscords(Result):
    """Windows that are far from even their nearest neighbors, the most distant first."""

    start: Integers
    distance: Floats
    neighbor: Integers
    channels: Integers
    """A row for each discord, with its subspace."""
    window: int
    series: list[Values] = field(repr=False)
    series_time: Time = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.start)

    @property
    def time(self) -> Time:
        """When each starts, if the series had times."""
        return times_at(self.series_time, self.start)

    def to_frame(self) -> DataFrame:
        """A pandas frame with a row for each discord."""
        names = ("start", "distance", "neighbor", "channels", "time")
        return frame({name: getattr(self, name) for name in names})

    def plot(self, ax: Axes | None = None, **style: Any) -> Axes:
        """Draws the channels with matplotlib, with each discord in its own colour."""
        pairs = zip(self.start, self.channels, strict=True)
        groups = [([start], self.window, among) for start, among in pairs]
        return highlight(ax, self.series, self.series_time, groups, style)


def _checked(profile: object) -> MultichannelProfile:
    if not isinstance(profile, MultichannelProfile):
        raise TypeError(f"profile is {reprlib.repr(profile)}; use a multichannel_profile")
    return profile


def multichannel_profile(
    channels: Any,
    window: Length,
    others: Any = None,
    *,
    normalize: bool = True,
    exclusion: int | None = None,
    skip_constant: bool = False,
    include: Iterable[int] = (),
    discords: bool = False,
    checkpoint: str | os.PathLike[str] | None = None,
    device: DeviceLike = None,
    threads: int | None = None,
    progress: Progress = False,
) -> MultichannelProfile:
    """The self-join of `channels`, the rows of an array or the columns of a frame (mSTAMP).

    With `others`, which has the same channels, it is the AB-join: each window gets the nearest of
    theirs. The channels at the positions in `include` come first, whatever their distances. With
    `discords`, it takes the channels in which two windows differ most, not least: an anomaly in a
    few channels of many shows only this way. A `checkpoint` is as in matrix_profile.
    """
    series, lead = as_channels(channels)
    first, time = as_integers(include, "include"), lead.time
    found = core.multichannel_profile(
        series,
        lead.window(window),
        None if others is None else as_channels(others, "others", like=many_series(channels))[0],
        as_bool(normalize, "normalize"),
        as_optional_int(exclusion, "exclusion"),
        as_bool(skip_constant, "skip_constant"),
        first,
        as_bool(discords, "discords"),
        as_checkpoint(checkpoint),
        job(device, threads, progress),
    )
    each = [MatrixProfile(**f, time=times_at(time, slice(len(f["index"])))) for f in found]
    return MultichannelProfile(
        each, len(each), each[0].window, tuple(first), bool(discords), bool(skip_constant)
    )


def subspace(channels: Any, profile: MultichannelProfile, start: int, dimensions: int) -> Integers:
    """The `dimensions` channels that give the window at `start` its distance in that profile."""
    return core.subspace(
        as_channels(channels)[0],
        _checked(profile),
        as_int(start, "start"),
        as_int(dimensions, "dimensions"),
    )


def mdl(
    channels: Any, profile: MultichannelProfile, starts: Iterable[int] = (), *, bits: int = 8
) -> Floats:
    """For each number of channels, the bits that a window and its neighbor take together.

    The subspace of one is stored as differences from the other, after rounding to `bits`. The least
    marks the natural number of channels of a motif. `starts` has a window for each number of
    channels; by default it is the one with the least distance.
    """
    return core.mdl(
        as_channels(channels)[0],
        _checked(profile),
        as_integers(starts, "starts"),
        as_int(bits, "bits"),
    )


def multichannel_motifs(
    channels: Any,
    profile: MultichannelProfile,
    *,
    top: int = 3,
    radius: float | None = None,
    dimensions: int | None = None,
    device: DeviceLike = None,
    threads: int | None = None,
    progress: Progress = False,
) -> MultichannelMotifs:
    """At most `top` patterns that repeat in `dimensions` channels; by default mdl chooses how many.

    `radius` and the spacing of occurrences are as in motifs.
    """
    series, lead = as_channels(channels)
    time = lead.time
    found = core.multichannel_motifs(
        series,
        _checked(profile),
        as_int(top, "top"),
        as_optional_float(radius, "radius"),
        as_optional_int(dimensions, "dimensions"),
        job(device, threads, progress),
    )
    each = [MultichannelMotif(**fields, time=times_at(time, fields["start"])) for fields in found]
    return MultichannelMotifs(each, profile.window, series, time)


def multichannel_discords(
    channels: Any, profile: MultichannelProfile, *, top: int = 3, dimensions: int | None = None
) -> MultichannelDiscords:
    """At most `top` unusual windows, each with the `dimensions` channels that make it so.

    The default is 1 channel for a profile computed with `discords=True`, and otherwise all.
    """
    (series, lead), profile = as_channels(channels), _checked(profile)
    if dimensions is None:
        dimensions = 1 if profile.discords else profile.channels
    found = core.multichannel_discords(
        series, profile, as_int(top, "top"), as_int(dimensions, "dimensions")
    )
    return MultichannelDiscords(
        **found, window=profile.window, series=series, series_time=lead.time
    )
