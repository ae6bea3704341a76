"""Shorter forms of series, computed on the host.

`rows` is one series, an array of shape (series, samples), or a list of series of any lengths. One
series gives one result, and a batch gives one for each.

Where there is an `x`, a series is the line through the points (x[i], series[i]). It is None for 0,
1, 2..., one series for all, or one for each. These functions refuse NaN and infinity, and break
ties towards the earliest point.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from kalta._arguments import as_float, as_int, as_optional_int
from kalta._core import dimensionality as core
from kalta._input import Floats
from kalta._job import Progress, job
from kalta._rows import one_or_many, with_x

__all__ = [
    "paa",
    "pip",
    "pla_bottom_up",
    "pla_sliding_window",
    "ramer_douglas_peucker",
    "sax",
    "visvalingam",
]

_Rows = ArrayLike | Sequence[ArrayLike]


def paa(
    rows: _Rows, segments: int, *, threads: int | None = None, progress: Progress = False
) -> Floats:
    """The means of `segments` equal stretches. A point that straddles two is shared."""
    batch = one_or_many(rows, "rows")
    means = core.paa(batch.series, as_int(segments, "segments"), job("cpu", threads, progress))
    return means[0] if batch.is_single else means


def sax(
    rows: _Rows,
    alphabet_size: int,
    segments: int | None = None,
    *,
    threads: int | None = None,
    progress: Progress = False,
) -> Any:
    """Symbols from 0 for the z-normalised series: one a point, or one for each of `segments`.

    A series that holds NaN or infinity is -1 throughout. The words of a batch are an array if they
    have one length, and otherwise a list.
    """
    batch = one_or_many(rows, "rows")
    words = core.sax(
        batch.series,
        as_int(alphabet_size, "alphabet_size"),
        as_optional_int(segments, "segments"),
        job("cpu", threads, progress),
    )
    return batch.shaped(np.stack(words) if len(set(map(len, words))) == 1 else words)


def _simplify(
    operation: Any,
    rows: _Rows,
    settings: list[float],
    x: _Rows | None,
    threads: int | None,
    progress: Progress,
) -> Any:
    xs, batch = with_x(x, rows, "rows")
    results = operation(batch.series, *settings, xs, job("cpu", threads, progress))
    return batch.shaped(results)


def pip(
    rows: _Rows,
    points: int,
    *,
    x: _Rows | None = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Any:
    """The positions of the `points` perceptually important points, by vertical distance."""
    return _simplify(core.pip, rows, [as_int(points, "points")], x, threads, progress)


def ramer_douglas_peucker(
    rows: _Rows,
    epsilon: float,
    *,
    x: _Rows | None = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Any:
    """The positions of points whose line passes within `epsilon` of all the others."""
    settings = [as_float(epsilon, "epsilon")]
    return _simplify(core.ramer_douglas_peucker, rows, settings, x, threads, progress)


def visvalingam(
    rows: _Rows,
    points: int,
    *,
    x: _Rows | None = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Any:
    """The positions of the `points` that are left once the smallest triangles are dropped."""
    return _simplify(core.visvalingam, rows, [as_int(points, "points")], x, threads, progress)


def pla_sliding_window(
    rows: _Rows,
    max_error: float,
    *,
    x: _Rows | None = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Any:
    """Segments, as rows of (first, last), that each grow while their error is below `max_error`.

    A segment's error is the sum of its points' squared vertical gaps to the chord between its ends.
    """
    settings = [as_float(max_error, "max_error")]
    return _simplify(core.pla_sliding_window, rows, settings, x, threads, progress)


def pla_bottom_up(
    rows: _Rows,
    max_error: float,
    min_segments: int = 1,
    *,
    x: _Rows | None = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Any:
    """Segments as in `pla_sliding_window`, made by joining neighbors, the least error first."""
    settings = [as_float(max_error, "max_error"), as_int(min_segments, "min_segments")]
    return _simplify(core.pla_bottom_up, rows, settings, x, threads, progress)
