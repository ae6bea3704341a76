"""The matrix profile."""

from __future__ import annotations

import os
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from kalta._arguments import as_bool, as_checkpoint, as_int, as_optional_float, as_optional_int
from kalta._core import profile as core
from kalta._devices import DeviceLike
from kalta._errors import InvalidArgument
from kalta._input import Floats, Integers, Time
from kalta._job import Progress, job
from kalta._ordered import Length, Ordered
from kalta._result import Result, axes, frame, times_at, x_axis
from kalta._series import SeriesLike, many_series, one_series, warn_of_other_step

if TYPE_CHECKING:
    from distributed import Client
    from matplotlib.axes import Axes
    from pandas import DataFrame

ARRAYS = ("distance", "index", "left_distance", "left_index", "right_distance", "right_index")


@dataclass(frozen=True, eq=False, repr=False)
class MatrixProfile(Result):
    """Each window's nearest neighbors. Window i is the values from position i on.

    The arrays have the shape (windows,), or (windows, k) with the nearest first if k is over 1.
    """

    distance: Floats
    """The distance to the neighbor, or infinity where there is none."""
    index: Integers
    """The position of the neighbor, or -1."""
    window: int
    k: int = 1
    normalize: bool = True
    exclusion: int | None = None
    """The exclusion that was applied; None for an AB-join without one."""
    self_join: bool = True
    """Whether `index` points into the same series."""
    completed: float = 1.0
    """The share of all pairs that was searched. It is under 1 only if the time budget ran out."""
    device: str = ""
    """The id of the device, or the list of devices, that did the work."""
    left_distance: Floats | None = None
    """With `left_right`, the same as `distance` among earlier windows."""
    left_index: Integers | None = None
    right_distance: Floats | None = None
    """With `left_right`, the same as `distance` among later windows."""
    right_index: Integers | None = None
    time: Time = field(default=None, repr=False)
    """When each window starts, if the series had times."""
    follows_times: bool = field(default=False, repr=False)
    """Whether the times put the samples in another order, or showed holes."""

    def to_frame(self) -> DataFrame:
        """A pandas frame with a row for each window, indexed by time if the series had times."""
        return frame({name: getattr(self, name) for name in ARRAYS}, self.time)

    def plot(self, ax: Axes | None = None, **style: Any) -> Axes:
        """Draws the distances with matplotlib, on `ax` or in a new figure."""
        ax = axes(ax)
        ax.plot(x_axis(self.time, len(self.distance)), self.distance, **style)
        ax.set_ylabel("distance")
        return ax


class MutualProfiles(NamedTuple):
    """Both directions of an AB-join."""

    a: MatrixProfile
    """For each window of the first series, the nearest of the second."""
    b: MatrixProfile
    """For each window of the second, the nearest of the first."""


def as_profile(profile: object, name: str = "profile") -> MatrixProfile:
    """What a binding's profile_of takes."""
    if not isinstance(profile, MatrixProfile):
        raise TypeError(f"{name} is {reprlib.repr(profile)}; use what matrix_profile returns")
    return profile


def _options(
    normalize: bool,
    k: int,
    exclusion: int | None,
    skip_constant: bool,
    left_right: bool = False,
    time_budget: float | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
) -> dict[str, Any]:
    return {
        "normalize": as_bool(normalize, "normalize"),
        "k": as_int(k, "k"),
        "exclusion": as_optional_int(exclusion, "exclusion"),
        "left_right": as_bool(left_right, "left_right"),
        "skip_constant": as_bool(skip_constant, "skip_constant"),
        "time_budget": as_optional_float(time_budget, "time_budget"),
        "checkpoint": as_checkpoint(checkpoint),
    }


def _result(fields: dict[str, Any], own: Ordered, other: Ordered) -> MatrixProfile:
    """From the profile of the values with gaps, one with a window for each position."""
    for name in ARRAYS:
        if fields.get(name) is not None:
            kept = own.per_window(fields[name], fields["window"])
            fields[name] = other.positions(kept) if name.endswith("index") else kept
    time = times_at(own.time, slice(len(fields["index"])))
    return MatrixProfile(**fields, time=time, follows_times=own.follows_times)


def matrix_profile(
    a: SeriesLike,
    window: Length,
    b: SeriesLike | None = None,
    *,
    normalize: bool = True,
    k: int = 1,
    exclusion: int | None = None,
    skip_constant: bool = False,
    left_right: bool = False,
    time_budget: float | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    ignore_times: bool = False,
    device: DeviceLike = None,
    threads: int | None = None,
    progress: Progress = False,
    client: Client | None = None,
) -> MatrixProfile:
    """For each window of `a`, the nearest other window of `a`, or else the nearest window of `b`.

    A window that holds NaN, infinity or a missing value has no neighbor and is nobody's. When
    normalised, a constant window is at distance 0 from another and sqrt(window) from any other.
    No window is nearer than the one named by more than 1e-6 (of the distance, if it is plain).
    A series with times is put in their order, in which positions then count, and a window that
    reaches across a hole in them has no neighbor either.

    Args:
        a: A list, a NumPy array, a pandas or polars Series, or a frame with one column of numbers.
        b: Another, in which the neighbors are looked for.
        window: The number of samples in a window, at least 3; or a length of time, such as "1d".
        normalize: Compare shapes, by giving each window mean 0 and standard deviation 1. When
            false, the distance is plain Euclidean.
        k: How many neighbors each window gets. They may overlap each other.
        exclusion: Windows i and j are not compared when |i - j| <= exclusion. The default is
            ceil(window / 4) for a self-join, and no exclusion with `b`.
        skip_constant: Treat a window whose values are all equal, as a stuck sensor's are, as a gap.
        left_right: For a self-join, also find the nearest earlier and the nearest later windows.
        time_budget: Stop after about so many seconds, with the nearest found by then.
        checkpoint: A file that keeps the job's state, so that the same call resumes it.
        ignore_times: Take the samples as evenly spaced, in the order given.
        device: An id such as "cpu" or "cuda:0", or a Device. The default is the current device.
        threads: The most CPU threads to use. The default is all, or one for each tile on a cluster.
        progress: True for a bar on standard error, or a function that takes the share done.
        client: A dask.distributed Client, whose workers then share the job, each on its `device`.
    """
    own = one_series(a, "a", ignore_times)
    other = own if b is None else one_series(b, "b", ignore_times)
    warn_of_other_step(own, other)
    first, second = own.with_gaps(), None if b is None else other.with_gaps()
    window = own.window(window)
    options = _options(normalize, k, exclusion, skip_constant, left_right, time_budget, checkpoint)
    if client is None:
        fields = core.matrix_profile(first, window, second, options, job(device, threads, progress))
    else:
        from kalta._cluster_join import Join, run_on_cluster
        from kalta._cluster_nearest import NearestJoin

        fields = run_on_cluster(
            client, NearestJoin(Join(first, second, window, options)), device, threads, progress
        )
    return _result(fields, own, other)


def matrix_profiles(
    series: Sequence[SeriesLike] | SeriesLike,
    window: Length,
    *,
    normalize: bool = True,
    k: int = 1,
    exclusion: int | None = None,
    skip_constant: bool = False,
    left_right: bool = False,
    ignore_times: bool = False,
    device: DeviceLike = None,
    threads: int | None = None,
    progress: Progress = False,
) -> list[MatrixProfile]:
    """The self-join of each of a list of series, of an array's rows or of a frame's columns.

    Short series run side by side. The other arguments are those of matrix_profile.
    """
    each = many_series(series, "series", ignore_times)
    windows = {one.window(window) for one in each} or {as_int(window, "window")}
    if len(windows) > 1:
        raise InvalidArgument(f"window is {window!r} but the series' steps differ; use a number")
    found = core.matrix_profiles(
        [one.with_gaps() for one in each],
        windows.pop(),
        _options(normalize, k, exclusion, skip_constant, left_right),
        job(device, threads, progress),
    )
    return [_result(fields, one, one) for fields, one in zip(found, each, strict=True)]


def mutual_profiles(
    a: SeriesLike,
    window: Length,
    b: SeriesLike,
    offset: int = 0,
    *,
    normalize: bool = True,
    k: int = 1,
    exclusion: int | None = None,
    skip_constant: bool = False,
    ignore_times: bool = False,
    device: DeviceLike = None,
    threads: int | None = None,
    progress: Progress = False,
) -> MutualProfiles:
    """Both directions of an AB-join, in the time of one.

    If the two are stretches of one series, and `b` starts `offset` points after `a`, an `exclusion`
    leaves out the pairs that it would in that series. The other arguments are matrix_profile's.
    """
    first, second = one_series(a, "a", ignore_times), one_series(b, "b", ignore_times)
    warn_of_other_step(first, second)
    both = core.mutual_profiles(
        first.with_gaps(),
        first.window(window),
        second.with_gaps(),
        int(first.places(as_int(offset, "offset"))),
        _options(normalize, k, exclusion, skip_constant),
        job(device, threads, progress),
    )
    return MutualProfiles(_result(both["a"], first, second), _result(both["b"], second, first))
