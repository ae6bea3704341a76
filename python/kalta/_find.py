"""Exact discords and motifs, without the whole profile."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, overload

import numpy as np

from kalta._arguments import as_bool, as_int, as_optional_float, as_optional_int
from kalta._core import patterns as core
from kalta._devices import DeviceLike
from kalta._job import Progress, job
from kalta._ordered import Length, Ordered
from kalta._pan import PanDiscords, as_lengths, as_pan_discords
from kalta._patterns import Discords, Motifs, as_motifs
from kalta._result import times_at
from kalta._series import SeriesLike, one_series, warn_of_other_step

Lengths = range | list[Any] | tuple[Any, ...] | np.ndarray[Any, Any]


def _are_several(window: object) -> bool:
    is_scalar = isinstance(window, str) or getattr(window, "ndim", 1) == 0
    return isinstance(window, Iterable) and not is_scalar


def _lengths(window: Any, series: Ordered) -> list[int]:
    return as_lengths(window, series) if _are_several(window) else [series.window(window)]


def _join(
    normalize: bool, exclusion: int | None, skip_constant: bool
) -> tuple[bool, int | None, bool]:
    return (
        as_bool(normalize, "normalize"),
        as_optional_int(exclusion, "exclusion"),
        as_bool(skip_constant, "skip_constant"),
    )


@overload
def find_discords(
    series: SeriesLike, window: Length, b: SeriesLike | None = None, top: int = 3, **options: Any
) -> Discords: ...
@overload
def find_discords(
    series: SeriesLike, window: Lengths, b: SeriesLike | None = None, top: int = 3, **options: Any
) -> PanDiscords: ...
def find_discords(  # type: ignore[misc]
    series: SeriesLike,
    window: Length | Lengths,
    b: SeriesLike | None = None,
    top: int = 3,
    *,
    normalize: bool = True,
    exclusion: int | None = None,
    skip_constant: bool = False,
    ignore_times: bool = False,
    device: DeviceLike = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Discords | PanDiscords:
    """At most `top` unusual windows: exactly discords(matrix_profile(series, window, b)), sooner.

    With several windows, such as range(32, 129, 8), it gives the `top` of each. The other arguments
    are those of matrix_profile. A GPU that is asked for by name computes the whole profile.
    """
    own = one_series(series, ignore_times=ignore_times)
    other = own if b is None else one_series(b, "b", ignore_times)
    warn_of_other_step(own, other)
    lengths = _lengths(window, own)
    found = core.find_discords(
        own.with_gaps(),
        lengths,
        None if b is None else other.with_gaps(),
        as_int(top, "top"),
        *_join(normalize, exclusion, skip_constant),
        job(device, threads, progress),
    )
    if _are_several(window):
        return as_pan_discords(found, lengths, own, other)
    start, neighbor = own.positions(found[0]["start"]), other.positions(found[0]["neighbor"])
    time = times_at(own.time, start)
    return Discords(
        start, found[0]["distance"], neighbor, lengths[0], None, time, own.values, own.time
    )


@overload
def find_motifs(series: SeriesLike, window: Length, top: int = 3, **options: Any) -> Motifs: ...
@overload
def find_motifs(
    series: SeriesLike, window: Lengths, top: int = 3, **options: Any
) -> list[Motifs]: ...
def find_motifs(  # type: ignore[misc]
    series: SeriesLike,
    window: Length | Lengths,
    top: int = 3,
    *,
    radius: float | None = None,
    normalize: bool = True,
    exclusion: int | None = None,
    skip_constant: bool = False,
    ignore_times: bool = False,
    device: DeviceLike = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Motifs | list[Motifs]:
    """At most `top` patterns: exactly motifs(series, matrix_profile(series, window)), sooner.

    With several windows it gives a list, with the motifs of each. The other arguments are those of
    motifs and matrix_profile. A GPU that is asked for by name computes the whole profile.
    """
    own = one_series(series, ignore_times=ignore_times)
    lengths = _lengths(window, own)
    found = core.find_motifs(
        own.with_gaps(),
        lengths,
        as_int(top, "top"),
        as_optional_float(radius, "radius"),
        *_join(normalize, exclusion, skip_constant),
        job(device, threads, progress),
    )
    each = [as_motifs(some, length, own) for some, length in zip(found, lengths, strict=True)]
    return each if _are_several(window) else each[0]
