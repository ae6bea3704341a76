"""Polynomials, computed on the host. Coefficients run from the highest power down."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from kalta._arguments import as_int
from kalta._core import polynomial as core
from kalta._input import Floats
from kalta._job import Progress, job
from kalta._rows import one_or_many, with_x

__all__ = ["fit", "roots"]


def fit(
    x: ArrayLike | Sequence[ArrayLike] | None,
    y: ArrayLike | Sequence[ArrayLike],
    degree: int,
    *,
    threads: int | None = None,
    progress: Progress = False,
) -> Floats:
    """The coefficients of the least-squares polynomial: a row for each series if `y` is a batch.

    `x` is None for 0, 1, 2..., one series for all, or one for each. The result is NaN if either
    holds NaN or infinity.
    """
    xs, batch = with_x(x, y)
    host = job("cpu", threads, progress)
    fits = core.fit(xs, batch.series, as_int(degree, "degree"), host)
    return fits[0] if batch.is_single else fits


def roots(
    coefficients: ArrayLike | Sequence[ArrayLike],
    *,
    threads: int | None = None,
    progress: Progress = False,
) -> Any:
    """A complex array of the roots, by falling real part; a list of those for a batch."""
    batch = one_or_many(coefficients, "coefficients", shortest=1)
    return batch.shaped(core.roots(batch.series, job("cpu", threads, progress)))
