"""Looking for a pattern that is already known."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from kalta._arguments import as_bool, as_checkpoint, as_int, as_optional_float, as_optional_int
from kalta._core import mining as core
from kalta._devices import DeviceLike
from kalta._errors import InvalidArgument
from kalta._input import Floats, Integers, Time, Values
from kalta._job import Progress, job
from kalta._ordered import Ordered, end_to_end
from kalta._result import Result, frame, times_at
from kalta._series import SeriesLike, one_or_more, one_series, paired, warn_of_other_step
from kalta._stretches import highlight

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Matches(Result):
    """The windows that resemble a query, the nearest first."""

    start: Integers
    """The first of each one's rows, as they were given."""
    distance: Floats
    window: int
    """The length of the query."""
    channels: list[Values] = field(repr=False)
    series_time: Time = field(default=None, repr=False)
    position: Integers | None = field(default=None, repr=False)
    """Where each starts in `channels`, which are in the order of time, if that is another."""
    id: list[str] | None = None
    """In a long table, the series of each."""

    def __len__(self) -> int:
        return len(self.start)

    @property
    def time(self) -> Time:
        """When each starts, if the series had times."""
        return times_at(self.series_time, self.start if self.position is None else self.position)

    def to_frame(self) -> DataFrame:
        """A pandas frame with a row for each match."""
        return frame(
            {"start": self.start, "distance": self.distance, "time": self.time, "id": self.id}
        )

    def plot(self, ax: Axes | None = None, **style: Any) -> Axes:
        """Draws the series with matplotlib, with the matches in colour."""
        groups = [(self.start if self.position is None else self.position, self.window, None)]
        return highlight(ax, self.channels, self.series_time, groups, style)


def _whole(query: Ordered, series: Ordered) -> Values:
    if len(query.holes):
        raise InvalidArgument(
            "query has a gap in its times; use a stretch without one, or ignore_times"
        )
    warn_of_other_step(query, series)
    return query.values


def _by_column(series: list[Ordered]) -> list[list[Ordered]]:
    if not series or series[0].id is None:
        return [[each] for each in series]
    columns: dict[str, list[Ordered]] = {}
    for each in series:
        columns.setdefault(each.name, []).append(each)
    return list(columns.values())


def distance_profile(
    query: SeriesLike,
    series: SeriesLike,
    *,
    normalize: bool = True,
    ignore_times: bool = False,
    device: DeviceLike = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Floats:
    """The distance from `query` to each window of `series` that is as long (MASS).

    Each is within 1e-6 of the truth, or with `normalize=False` within 1e-6 of itself. It is
    infinite where the window or the query holds NaN or infinity. Times count as in matrix_profile.
    """
    own = one_series(series, "series", ignore_times)
    pattern = _whole(one_series(query, "query", ignore_times), own)
    distances = core.distance_profile(
        pattern, own.with_gaps(), as_bool(normalize, "normalize"), job(device, threads, progress)
    )
    return own.per_window(distances, len(pattern))


def search(
    query: SeriesLike,
    series: SeriesLike,
    *,
    top: int | None = 10,
    radius: float | None = None,
    exclusion: int | None = None,
    normalize: bool = True,
    band: int = 0,
    checkpoint: str | os.PathLike[str] | None = None,
    ignore_times: bool = False,
    device: DeviceLike = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Matches:
    """The `top` windows of `series` that are nearest to `query`; None gives all.

    No match is farther than `radius`, and any two start more than `exclusion` apart (by default a
    quarter of the query). With a `band` over 0, the distance is that of dynamic time warping, which
    may pair values so many positions apart; the search is still exact.

    The two may instead have the same channels, as rows of an array or as columns of a frame, which
    are paired by name. The distance is then their mean, and `band` must be 0. Unless `ignore_times`
    is set, rows are put in the order of time, and no match reaches across a hole in it. Each id of
    a long table is searched. A `checkpoint` is as in matrix_profile.
    """
    wanted = one_or_more(query, "query", ignore_times)
    if len({each.id for each in wanted}) > 1:
        raise InvalidArgument("query mixes several ids; use the rows of one")
    columns = _by_column(one_or_more(series, "series", ignore_times))
    channels = paired(wanted, [end_to_end(ids) for ids in columns], "series")
    if not wanted or not channels:
        raise InvalidArgument("query and series need at least one channel each")
    own, window = channels[0], len(wanted[0].values)
    found = core.search(
        [_whole(each, own) for each in wanted],
        [each.with_gaps() for each in channels],
        2**62 if top is None else as_int(top, "top"),
        as_optional_float(radius, "radius"),
        as_optional_int(exclusion, "exclusion"),
        as_bool(normalize, "normalize"),
        as_int(band, "band"),
        as_checkpoint(checkpoint),
        job(device, threads, progress),
    )
    position, distance = own.positions(found["start"]), found["distance"]
    values = [each.values for each in channels]
    if own.rows is None:
        return Matches(position, distance, window, values, own.time)
    earliest, latest = own.rows[position], own.rows[position + window - 1]
    start = np.where(earliest - latest == window - 1, latest, earliest)
    ids = None
    if own.source is not None and own.id is not None:
        table: Any = own.source[1]
        ids = [table.ids[place] for place in table.id_of_row[earliest]]
    return Matches(start, distance, window, values, own.time, position, ids)
