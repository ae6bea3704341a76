"""The matrix profile."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from kalta._arguments import as_bool, as_int, as_optional_int
from kalta._core import profile as core
from kalta._devices import DeviceLike
from kalta._input import Floats, Integers, Time, as_series, time_of
from kalta._job import Progress, job
from kalta._result import Result, axes, frame, times_at, x_axis

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class MatrixProfile(Result):
    """Each window's nearest neighbour. Window i is the values from position i on."""

    distance: Floats
    """The distance to the nearest window, or infinity where there is none."""
    index: Integers
    """The position of that window, or -1."""
    window: int
    normalize: bool = True
    exclusion: int | None = None
    """The exclusion that was applied; None for an AB-join without one."""
    self_join: bool = True
    """Whether `index` points into the same series."""
    device: str = ""
    """The id of the device, or the list of devices, that did the work."""
    time: Time = field(default=None, repr=False)
    """When each window starts, if the series had times."""

    def to_frame(self) -> DataFrame:
        """A pandas frame with a row for each window, indexed by time if the series had times."""
        return frame({"distance": self.distance, "index": self.index}, self.time)

    def plot(self, ax: Axes | None = None, **style: Any) -> Axes:
        """Draws the distances with matplotlib, on `ax` or in a new figure."""
        ax = axes(ax)
        ax.plot(x_axis(self.time, len(self.distance)), self.distance, **style)
        ax.set_ylabel("distance")
        return ax


def matrix_profile(
    a: ArrayLike,
    window: int,
    b: ArrayLike | None = None,
    *,
    normalize: bool = True,
    exclusion: int | None = None,
    device: DeviceLike = None,
    threads: int | None = None,
    progress: Progress = False,
) -> MatrixProfile:
    """For each window of `a`, the nearest other window of `a`, or the nearest window of `b`."""
    fields = core.matrix_profile(
        as_series(a, "a"),
        as_int(window, "window"),
        None if b is None else as_series(b, "b"),
        as_bool(normalize, "normalize"),
        as_optional_int(exclusion, "exclusion"),
        job(device, threads, progress),
    )
    return MatrixProfile(**fields, time=times_at(time_of(a), slice(len(fields["distance"]))))
