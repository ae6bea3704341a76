"""Dividing a series where its behaviour changes."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from kalta._arguments import as_float, as_int, as_optional_int
from kalta._core import mining as core
from kalta._input import Floats, Integers, Time
from kalta._profile import MatrixProfile, as_profile
from kalta._result import Result, axes, frame, times_at, x_axis
from kalta._streaming import StreamingProfile

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

# Left out of the copy that the library gets.
UNREAD: dict[str, Any] = dict.fromkeys(
    ("left_distance", "left_index", "right_distance", "right_index")
)


@dataclass(frozen=True, eq=False, repr=False)
class Segmentation(Result):
    """The regimes of a series."""

    curve: Floats
    """For each window, the arcs from windows to their neighbors that pass over it, as a share of
    those that chance would give. It is at most 1, and is 1 within the margin of each end."""
    boundaries: Integers
    """Where the behaviour changes: the lowest points of the curve, the lowest first."""
    start: int = 0
    """The position of the curve's first window, which is 0 but for a stream."""
    curve_time: Time = field(default=None, repr=False)

    @property
    def time(self) -> Time:
        """When each boundary is, if the series had times."""
        return times_at(self.curve_time, self.boundaries)

    def to_frame(self) -> DataFrame:
        """A pandas frame with a row for each boundary."""
        depth = self.curve[self.boundaries - self.start]
        return frame({"boundary": self.boundaries, "curve": depth, "time": self.time})

    def plot(self, ax: Axes | None = None, **style: Any) -> Axes:
        """Draws the curve with matplotlib, and a line at each boundary."""
        ax = axes(ax)
        size = len(self.curve)
        x = self.start + np.arange(size) if self.start else x_axis(self.curve_time, size)
        ax.plot(x, self.curve, **style)
        for boundary in self.boundaries:
            ax.axvline(x[boundary - self.start], color="C3", linestyle="--")
        ax.set_ylabel("corrected arc curve")
        return ax


def segment(
    profile: MatrixProfile | StreamingProfile,
    regimes: int = 2,
    *,
    margin: int | None = None,
    threshold: float = 1.0,
) -> Segmentation:
    """Divides a series into at most `regimes`, from its self-join (FLUSS) or its stream (FLOSS).

    Windows find their neighbors within their own regime, so few arcs cross a boundary. Boundaries
    lie below `threshold` on the curve, and at least `margin` points from each other and from the
    ends; the default is 5 windows. A stream uses only the arcs to later windows.
    """
    options = (
        as_int(regimes, "regimes"),
        as_optional_int(margin, "margin"),
        as_float(threshold, "threshold"),
    )
    if isinstance(profile, StreamingProfile):
        return Segmentation(**profile._compute(core.Stream.segment, *options))
    found = core.segment(replace(as_profile(profile), **UNREAD), *options)
    return Segmentation(**found, curve_time=profile.time)
