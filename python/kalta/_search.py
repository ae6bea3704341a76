"""Looking for a pattern that is already known."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from kalta._arguments import as_bool, as_int, as_optional_float, as_optional_int
from kalta._core import mining as core
from kalta._devices import DeviceLike
from kalta._errors import InvalidArgument
from kalta._input import Floats, Integers, SeriesLike, Time, Values, as_many, as_series, time_of
from kalta._job import Progress, job
from kalta._result import Result, frame, times_at
from kalta._stretches import highlight

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Matches(Result):
    """The windows that resemble a query, the nearest first."""

    start: Integers
    distance: Floats
    window: int
    """The length of the query."""
    channels: list[Values] = field(repr=False)
    series_time: Time = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.start)

    @property
    def time(self) -> Time:
        """When each starts, if the series had times."""
        return times_at(self.series_time, self.start)

    def to_frame(self) -> DataFrame:
        """A pandas frame with a row for each match."""
        return frame({"start": self.start, "distance": self.distance, "time": self.time})

    def plot(self, ax: Axes | None = None, **style: Any) -> Axes:
        """Draws the series with matplotlib, with the matches in colour."""
        groups = [(self.start, self.window, None)]
        return highlight(ax, self.channels, self.series_time, groups, style)


def _one_or_more(data: SeriesLike, name: str) -> list[Values]:
    try:
        return [as_series(data, name)]
    except InvalidArgument:
        return as_many(data, name)


def distance_profile(
    query: SeriesLike,
    series: SeriesLike,
    *,
    normalize: bool = True,
    device: DeviceLike = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Floats:
    """The distance from `query` to each window of `series` that is as long (MASS).

    Each is within 1e-6 of the truth, or with `normalize=False` within 1e-6 of itself. It is
    infinite where the window or the query holds NaN or infinity. It runs on the CPU only.
    """
    return core.distance_profile(
        as_series(query, "query"),
        as_series(series),
        as_bool(normalize, "normalize"),
        job(device, threads, progress),
    )


def search(
    query: SeriesLike,
    series: SeriesLike,
    *,
    top: int | None = 10,
    radius: float | None = None,
    exclusion: int | None = None,
    normalize: bool = True,
    band: int = 0,
    device: DeviceLike = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Matches:
    """The `top` windows of `series` that are nearest to `query`; None gives all.

    No match is farther than `radius`, and any two start more than `exclusion` apart (by default a
    quarter of the query). With a `band` over 0, the distance is that of dynamic time warping, which
    may pair values so many positions apart; the search is still exact.

    The two may instead have the same channels, as rows of an array or columns of a frame. The
    distance is then their mean, and `band` must be 0. It runs on the CPU only.
    """
    pattern, channels = _one_or_more(query, "query"), _one_or_more(series, "series")
    start, distance = core.search(
        pattern,
        channels,
        2**62 if top is None else as_int(top, "top"),
        as_optional_float(radius, "radius"),
        as_optional_int(exclusion, "exclusion"),
        as_bool(normalize, "normalize"),
        as_int(band, "band"),
        job(device, threads, progress),
    )
    return Matches(start, distance, len(pattern[0]), channels, time_of(series))
