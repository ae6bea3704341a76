"""Least squares, computed on the host."""

from numpy.typing import ArrayLike

from kalta._core import linalg as core
from kalta._errors import InvalidArgument
from kalta._input import Floats, as_array
from kalta._rows import one_or_many

__all__ = ["least_squares"]


def least_squares(a: ArrayLike, b: ArrayLike) -> Floats:
    """The x that minimises |a @ x - b|, and of those the shortest.

    `b` is one series with a point for each row of `a`, or a batch of shape (series, samples) that
    gives an x in each row. That is the transpose of what numpy.linalg.lstsq takes and gives.
    """
    matrix = as_array(a, "a")
    if matrix.ndim != 2:
        raise InvalidArgument(f"a has shape {matrix.shape}; use (equations, unknowns)")
    batch = one_or_many(b, "b", ignore_times=True, shortest=1)
    solutions = core.least_squares(list(matrix), batch.series)
    return solutions[0] if batch.is_single else solutions
