"""Statistics of each series of a batch, on any device.

`rows` is an array of shape (series, samples), a list of series of any lengths, or one series, for
which a result has no axis of series. Every result is NaN for a series that is empty or holds NaN
or infinity. Every function takes the keywords device, threads and progress.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from kalta._arguments import as_bool, as_int, as_optional_int
from kalta._batch import Batch, RowsLike, RunOptions
from kalta._core import features as core
from kalta._input import Floats, Values
from kalta._job import job
from kalta._result import Result
from kalta._series import SeriesLike, as_series

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = [
    "LjungBox",
    "Moments",
    "QuantileCut",
    "auto_correlation",
    "auto_covariance",
    "covariance",
    "cross_correlation",
    "cross_covariance",
    "ljung_box",
    "moments",
    "partial_autocorrelation",
    "quantile_cut",
    "quantiles",
    "raw_moment",
    "sample_standard_deviation",
]


@dataclass(frozen=True, eq=False, repr=False)
class Moments(Result):
    """A value for each series in each field."""

    mean: Floats
    variance: Floats
    """Divided by n."""
    skewness: Floats
    """The adjusted G1; NaN below 3 points, and 0 if constant."""
    kurtosis: Floats
    """The adjusted excess G2; NaN below 4 points, and 0 if constant."""
    minimum: Floats
    maximum: Floats


@dataclass(frozen=True, eq=False, repr=False)
class QuantileCut(Result):
    """Bins of about equal count."""

    edges: Floats
    """For each series, the quantiles at 0, 1 / bins, and so on to 1."""
    labels: Any
    """For each point, its bin from 0: the first whose upper edge it does not exceed."""


@dataclass(frozen=True, eq=False, repr=False)
class LjungBox(Result):
    """The test of each series."""

    statistic: Floats
    p_value: Floats


def moments(rows: RowsLike, **run: Unpack[RunOptions]) -> Moments:
    """The common moments, from two passes that keep a small signal on a large level exact."""
    batch = Batch(rows)
    fields = core.moments(batch.view, job(**run))
    return Moments(**{name: batch.per_series(values) for name, values in fields.items()})


def raw_moment(rows: RowsLike, order: int, **run: Unpack[RunOptions]) -> Any:
    """The mean of x ** order, about 0 and not about the mean."""
    batch = Batch(rows)
    order = as_int(order, "order", -(2**31), 2**31 - 1)
    return batch.per_series(core.raw_moment(batch.view, order, job(**run)))


def sample_standard_deviation(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """The standard deviation that divides by n - 1."""
    batch = Batch(rows)
    return batch.per_series(core.sample_standard_deviation(batch.view, job(**run)))


def quantiles(rows: RowsLike, q: ArrayLike, **run: Unpack[RunOptions]) -> Any:
    """A column for each of a list of `q`, interpolated linearly as NumPy does by default."""
    batch = Batch(rows)
    shares = [float(share) for share in as_series(q, "q")]
    return batch.per_series(core.quantiles(batch.view, shares, job(**run)))


def quantile_cut(rows: RowsLike, bins: int, **run: Unpack[RunOptions]) -> QuantileCut:
    """Bins each series as pandas.qcut does. Where edges coincide, the bins between are empty."""
    batch = Batch(rows)
    edges, labels = core.quantile_cut(batch.view, as_int(bins, "bins"), job(**run))
    return QuantileCut(batch.per_series(edges), batch.per_point(labels))


def covariance(rows: RowsLike, *, unbiased: bool = True, **run: Unpack[RunOptions]) -> Floats:
    """The covariance of each pair of series of one length, over n - 1 if `unbiased`, or else n."""
    return core.covariance(Batch(rows).view, as_bool(unbiased, "unbiased"), job(**run))


def _lagged(
    rows: RowsLike,
    other: Values | None,
    as_correlation: bool,
    min_lag: int,
    max_lag: int | None,
    unbiased: bool,
    run: RunOptions,
) -> Any:
    batch = Batch(rows)
    lags = as_int(min_lag, "min_lag"), as_optional_int(max_lag, "max_lag")
    return batch.per_series(
        core.lagged(
            batch.view, other, as_correlation, *lags, as_bool(unbiased, "unbiased"), job(**run)
        )
    )


def auto_covariance(
    rows: RowsLike,
    max_lag: int | None = None,
    *,
    min_lag: int = 0,
    unbiased: bool = False,
    **run: Unpack[RunOptions],
) -> Any:
    """A column for each lag: the sum of x[t + lag] x[t], centred, over n.

    `max_lag` is included, and by default is one less than the longest length. With `unbiased`, each
    sum is divided by its number of terms. A lag that leaves no term gives NaN.
    """
    return _lagged(rows, None, False, min_lag, max_lag, unbiased, run)


def auto_correlation(
    rows: RowsLike,
    max_lag: int | None = None,
    *,
    min_lag: int = 0,
    unbiased: bool = False,
    **run: Unpack[RunOptions],
) -> Any:
    """auto_covariance over the population variance; NaN for a constant series."""
    return _lagged(rows, None, True, min_lag, max_lag, unbiased, run)


def cross_covariance(
    rows: RowsLike,
    other: SeriesLike,
    max_lag: int | None = None,
    *,
    min_lag: int = 0,
    unbiased: bool = False,
    **run: Unpack[RunOptions],
) -> Any:
    """As auto_covariance, from the products x[t + lag] other[t].

    For series of different lengths, n is the geometric mean of the two.
    """
    return _lagged(rows, as_series(other, "other"), False, min_lag, max_lag, unbiased, run)


def cross_correlation(
    rows: RowsLike,
    other: SeriesLike,
    max_lag: int | None = None,
    *,
    min_lag: int = 0,
    unbiased: bool = False,
    **run: Unpack[RunOptions],
) -> Any:
    """cross_covariance over the two population standard deviations; NaN if either is 0."""
    return _lagged(rows, as_series(other, "other"), True, min_lag, max_lag, unbiased, run)


def partial_autocorrelation(rows: RowsLike, max_lag: int, **run: Unpack[RunOptions]) -> Any:
    """Lags 0 to `max_lag`, by Levinson-Durbin recursion on the unbiased autocovariances."""
    batch = Batch(rows)
    partials = core.partial_autocorrelation(batch.view, as_int(max_lag, "max_lag"), job(**run))
    return batch.per_series(partials)


def ljung_box(rows: RowsLike, lags: int, **run: Unpack[RunOptions]) -> LjungBox:
    """Tests for autocorrelation at lags 1 to `lags`; NaN if constant or no longer than `lags`."""
    batch = Batch(rows)
    return LjungBox(
        *map(batch.per_series, core.ljung_box(batch.view, as_int(lags, "lags"), job(**run)))
    )
