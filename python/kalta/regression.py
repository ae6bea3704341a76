"""Linear regression, computed on the host."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from kalta._core import regression as core
from kalta._job import Progress, job
from kalta._result import Result, frame
from kalta._rows import with_x

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = ["Line", "linear"]


@dataclass(frozen=True, eq=False, repr=False)
class Line(Result):
    """y = slope * x + intercept. Each field is a number for one series, or an array for a batch."""

    slope: Any
    intercept: Any
    correlation: Any
    """Pearson's r; 0 if y is constant."""
    p_value: Any
    """Of the two-sided t test that the slope is 0."""
    standard_error: Any
    """Of the slope."""

    def to_frame(self) -> DataFrame:
        """A pandas frame with a row for each series."""
        return frame({name: np.atleast_1d(values) for name, values in vars(self).items()})


def linear(
    x: ArrayLike | Sequence[ArrayLike] | None,
    y: ArrayLike | Sequence[ArrayLike],
    *,
    threads: int | None = None,
    progress: Progress = False,
) -> Line:
    """The least-squares line of each series of `y`.

    `x` is None for 0, 1, 2..., one series for all, or one for each. The result is NaN if x is
    constant or either holds NaN or infinity.
    """
    xs, batch = with_x(x, y)
    fields = core.linear(xs, batch.series, job("cpu", threads, progress))
    return Line(**{name: batch.shaped(values) for name, values in fields.items()})
