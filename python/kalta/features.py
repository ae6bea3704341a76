"""Numbers that describe a series, with the names, parameters and definitions of tsfresh.

>>> table = kalta.features.extract(rows)  # every feature, sharing their work
>>> table["kurtosis"], table.to_frame()
>>> kalta.features.quantile(rows, 0.9)  # one feature

`rows` is an array of shape (series, samples), a list of series of any lengths, or one series.
With the shape (series, channels, samples), each result has an axis of channels too. A
feature's function gives a float64 for each series; a truth is 0 or 1. All but `length` are NaN for
a series that is empty or holds NaN or infinity. Below, n is a series' length and "deviation" its
population standard deviation. Every function takes the keywords device, threads and progress.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from kalta._batch import Batch, RowsLike, RunOptions
from kalta._core import features as core
from kalta._extract import FeatureTable as FeatureTable
from kalta._extract import column_names as column_names
from kalta._extract import extract as extract
from kalta._extract import extract_column
from kalta._job import job

if TYPE_CHECKING:
    from typing_extensions import Unpack


# Level and spread


def length(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """The number of points, gaps included."""
    return extract_column(rows, run, "length")


def sum_values(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """The sum of the values."""
    return extract_column(rows, run, "sum_values")


def mean(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """The arithmetic mean."""
    return extract_column(rows, run, "mean")


def median(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """The middle value, or the mean of the middle two."""
    return extract_column(rows, run, "median")


def minimum(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """The lowest value."""
    return extract_column(rows, run, "minimum")


def maximum(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """The highest value."""
    return extract_column(rows, run, "maximum")


def absolute_maximum(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """The largest absolute value."""
    return extract_column(rows, run, "absolute_maximum")


def quantile(rows: RowsLike, q: float, **run: Unpack[RunOptions]) -> Any:
    """The value at position q (n - 1) in sorted order, interpolated linearly."""
    return extract_column(rows, run, "quantile", q=q)


def variance(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """The population variance, which divides by n."""
    return extract_column(rows, run, "variance")


def standard_deviation(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """The square root of the population variance."""
    return extract_column(rows, run, "standard_deviation")


def variation_coefficient(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """The deviation over the mean; NaN if the mean is 0."""
    return extract_column(rows, run, "variation_coefficient")


def skewness(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """The adjusted Fisher-Pearson skewness G1; NaN below 3 points, and 0 if constant."""
    return extract_column(rows, run, "skewness")


def kurtosis(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """The adjusted excess kurtosis G2; NaN below 4 points, and 0 if constant."""
    return extract_column(rows, run, "kurtosis")


def abs_energy(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """The sum of squares."""
    return extract_column(rows, run, "abs_energy")


def root_mean_square(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """The square root of the mean square."""
    return extract_column(rows, run, "root_mean_square")


def variance_larger_than_standard_deviation(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """Whether the variance exceeds the deviation."""
    return extract_column(rows, run, "variance_larger_than_standard_deviation")


def large_standard_deviation(rows: RowsLike, r: float, **run: Unpack[RunOptions]) -> Any:
    """Whether the deviation exceeds `r` times the range."""
    return extract_column(rows, run, "large_standard_deviation", r=r)


def symmetry_looking(rows: RowsLike, r: float, **run: Unpack[RunOptions]) -> Any:
    """Whether mean and median differ by less than `r` times the range."""
    return extract_column(rows, run, "symmetry_looking", r=r)


def binned_entropy(rows: RowsLike, max_bins: int, **run: Unpack[RunOptions]) -> Any:
    """The entropy, in nats, of a histogram of equal bins over the range."""
    return extract_column(rows, run, "binned_entropy", max_bins=max_bins)


# Counts


def count_above_mean(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """The number of values strictly above the mean."""
    return extract_column(rows, run, "count_above_mean")


def count_below_mean(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """The number of values strictly below the mean."""
    return extract_column(rows, run, "count_below_mean")


def count_above(rows: RowsLike, t: float, **run: Unpack[RunOptions]) -> Any:
    """The share of values at or above `t`."""
    return extract_column(rows, run, "count_above", t=t)


def count_below(rows: RowsLike, t: float, **run: Unpack[RunOptions]) -> Any:
    """The share of values at or below `t`."""
    return extract_column(rows, run, "count_below", t=t)


def value_count(rows: RowsLike, value: float, **run: Unpack[RunOptions]) -> Any:
    """The number of values equal to `value`."""
    return extract_column(rows, run, "value_count", value=value)


def range_count(rows: RowsLike, min: float, max: float, **run: Unpack[RunOptions]) -> Any:
    """The number of values with min <= x < max."""
    return extract_column(rows, run, "range_count", min=min, max=max)


def ratio_beyond_r_sigma(rows: RowsLike, r: float, **run: Unpack[RunOptions]) -> Any:
    """The share of values more than `r` deviations from the mean."""
    return extract_column(rows, run, "ratio_beyond_r_sigma", r=r)


def number_crossing_m(rows: RowsLike, m: float, **run: Unpack[RunOptions]) -> Any:
    """How often x > m changes from one point to the next."""
    return extract_column(rows, run, "number_crossing_m", m=m)


def number_peaks(rows: RowsLike, n: int, **run: Unpack[RunOptions]) -> Any:
    """The number of points strictly above their `n` neighbors on each side."""
    return extract_column(rows, run, "number_peaks", n=n)


def longest_strike_above_mean(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """The longest run of values strictly above the mean."""
    return extract_column(rows, run, "longest_strike_above_mean")


def longest_strike_below_mean(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """The longest run of values strictly below the mean."""
    return extract_column(rows, run, "longest_strike_below_mean")


# Repeated values


def has_duplicate(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """Whether any value occurs twice."""
    return extract_column(rows, run, "has_duplicate")


def has_duplicate_max(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """Whether the maximum occurs twice."""
    return extract_column(rows, run, "has_duplicate_max")


def has_duplicate_min(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """Whether the minimum occurs twice."""
    return extract_column(rows, run, "has_duplicate_min")


def ratio_value_number_to_time_series_length(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """The number of distinct values over n."""
    return extract_column(rows, run, "ratio_value_number_to_time_series_length")


def percentage_of_reoccurring_values_to_all_values(
    rows: RowsLike, **run: Unpack[RunOptions]
) -> Any:
    """The share of the distinct values that repeat."""
    return extract_column(rows, run, "percentage_of_reoccurring_values_to_all_values")


def percentage_of_reoccurring_datapoints_to_all_datapoints(
    rows: RowsLike, **run: Unpack[RunOptions]
) -> Any:
    """The share of the points whose value repeats."""
    return extract_column(rows, run, "percentage_of_reoccurring_datapoints_to_all_datapoints")


def sum_of_reoccurring_values(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """The sum of the values that repeat, each taken once."""
    return extract_column(rows, run, "sum_of_reoccurring_values")


def sum_of_reoccurring_data_points(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """The sum of all the points whose value repeats."""
    return extract_column(rows, run, "sum_of_reoccurring_data_points")


# Positions


def first_location_of_maximum(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """The index of the first maximum, over n."""
    return extract_column(rows, run, "first_location_of_maximum")


def first_location_of_minimum(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """The index of the first minimum, over n."""
    return extract_column(rows, run, "first_location_of_minimum")


def last_location_of_maximum(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """One more than the index of the last maximum, over n."""
    return extract_column(rows, run, "last_location_of_maximum")


def last_location_of_minimum(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """One more than the index of the last minimum, over n."""
    return extract_column(rows, run, "last_location_of_minimum")


def index_mass_quantile(rows: RowsLike, q: float, **run: Unpack[RunOptions]) -> Any:
    """The share of the points that it takes to reach the share `q` of the sum of absolute
    values."""
    return extract_column(rows, run, "index_mass_quantile", q=q)


def energy_ratio_by_chunks(
    rows: RowsLike, num_segments: int, segment_focus: int, **run: Unpack[RunOptions]
) -> Any:
    """The share of the sum of squares in one segment, counted from 0.

    The first segments take the remainder, a point each.
    """
    return extract_column(
        rows, run, "energy_ratio_by_chunks", num_segments=num_segments, segment_focus=segment_focus
    )


# Changes and trends


def absolute_sum_of_changes(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """The sum of the absolute differences between neighbors."""
    return extract_column(rows, run, "absolute_sum_of_changes")


def mean_abs_change(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """The mean of the n - 1 absolute differences."""
    return extract_column(rows, run, "mean_abs_change")


def mean_change(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """The mean of the n - 1 differences."""
    return extract_column(rows, run, "mean_change")


def mean_second_derivative_central(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """Half the mean of the n - 2 second differences."""
    return extract_column(rows, run, "mean_second_derivative_central")


def cid_ce(rows: RowsLike, normalize: bool, **run: Unpack[RunOptions]) -> Any:
    """The root of the sum of squared differences, after z-normalising if asked."""
    return extract_column(rows, run, "cid_ce", normalize=normalize)


def linear_trend(rows: RowsLike, attr: str, **run: Unpack[RunOptions]) -> Any:
    """The least-squares line against 0, 1, 2 and so on.

    `attr` is "slope", "intercept", "rvalue", "pvalue" or "stderr" (the slope's).
    """
    return extract_column(rows, run, "linear_trend", attr=attr)


def agg_linear_trend(
    rows: RowsLike, attr: str, chunk_len: int, f_agg: str, **run: Unpack[RunOptions]
) -> Any:
    """The linear trend of the aggregates of chunks, of which the last may be short; NaN if there is
    only one. `f_agg` is "mean", "median", "min", "max", "std" or "var".
    """
    return extract_column(
        rows, run, "agg_linear_trend", attr=attr, chunk_len=chunk_len, f_agg=f_agg
    )


# Dependence on the past


def autocorrelation(rows: RowsLike, lag: int, **run: Unpack[RunOptions]) -> Any:
    """The mean of the n - lag products of z-normalised values; NaN if constant."""
    return extract_column(rows, run, "autocorrelation", lag=lag)


def agg_autocorrelation(rows: RowsLike, f_agg: str, maxlag: int, **run: Unpack[RunOptions]) -> Any:
    """An aggregate of the autocorrelations at lags 1 to `maxlag`; 0 if constant.

    `f_agg` is "mean", "median", "min", "max", "std" or "var".
    """
    return extract_column(rows, run, "agg_autocorrelation", f_agg=f_agg, maxlag=maxlag)


def partial_autocorrelation(rows: RowsLike, lag: int, **run: Unpack[RunOptions]) -> Any:
    """By Levinson-Durbin recursion on the autocorrelations; NaN unless lag + 1 <= n / 2."""
    return extract_column(rows, run, "partial_autocorrelation", lag=lag)


def c3(rows: RowsLike, lag: int, **run: Unpack[RunOptions]) -> Any:
    """The mean of x[i] x[i + lag] x[i + 2 lag]; 0 if there is no term."""
    return extract_column(rows, run, "c3", lag=lag)


def time_reversal_asymmetry_statistic(rows: RowsLike, lag: int, **run: Unpack[RunOptions]) -> Any:
    """The mean of x[i + lag] (x[i + 2 lag]^2 - x[i]^2); 0 if there is no term."""
    return extract_column(rows, run, "time_reversal_asymmetry_statistic", lag=lag)


def approximate_entropy(rows: RowsLike, m: int, r: float, **run: Unpack[RunOptions]) -> Any:
    """Pincus's approximate entropy, for templates of `m` points that match within `r` deviations.

    Time grows with the square of n.
    """
    return extract_column(rows, run, "approximate_entropy", m=m, r=r)


def sample_entropy(rows: RowsLike, m: int = 2, r: float = 0.2, **run: Unpack[RunOptions]) -> Any:
    """Minus the log of the number of matching pairs of templates of m + 1 points over that for `m`
    points. Time grows with the square of n.
    """
    return extract_column(rows, run, "sample_entropy", m=m, r=r)


def friedrich_coefficients(
    rows: RowsLike, coeff: int, m: int, r: int, **run: Unpack[RunOptions]
) -> Any:
    """A coefficient, from the highest power, of the polynomial of degree `m` that gives the mean
    next step from the mean value in each of `r` quantile bins; NaN if two bin edges coincide.
    """
    return extract_column(rows, run, "friedrich_coefficients", coeff=coeff, m=m, r=r)


def max_langevin_fixed_point(rows: RowsLike, m: int, r: int, **run: Unpack[RunOptions]) -> Any:
    """The largest real part among the roots of the Friedrich polynomial."""
    return extract_column(rows, run, "max_langevin_fixed_point", m=m, r=r)


# Spectra and wavelets


def fft_coefficient(rows: RowsLike, attr: str, coeff: int, **run: Unpack[RunOptions]) -> Any:
    """One term of the unscaled Fourier transform; NaN past n / 2.

    `attr` is "real", "imag", "abs" or "angle" (in degrees).
    """
    return extract_column(rows, run, "fft_coefficient", attr=attr, coeff=coeff)


def fft_aggregated(rows: RowsLike, aggtype: str, **run: Unpack[RunOptions]) -> Any:
    """The "centroid", "variance", "skew" or "kurtosis" of the magnitude spectrum."""
    return extract_column(rows, run, "fft_aggregated", aggtype=aggtype)


def spkt_welch_density(
    rows: RowsLike, coeff: int, nperseg: int = 256, **run: Unpack[RunOptions]
) -> Any:
    """One bin of Welch's one-sided power density, from half-overlapping Hann windows of at most
    `nperseg` points.
    """
    return extract_column(rows, run, "spkt_welch_density", coeff=coeff, nperseg=nperseg)


def cwt_coefficients(
    rows: RowsLike, coeff: int, w: float, wavelet: str = "mexh", **run: Unpack[RunOptions]
) -> Any:
    """Point `coeff` of the wavelet transform at width `w`.

    `wavelet` is "mexh", the Mexican hat as PyWavelets samples it, or "ricker", as SciPy did.
    """
    return extract_column(rows, run, "cwt_coefficients", coeff=coeff, w=w, wavelet=wavelet)


def number_cwt_peaks(rows: RowsLike, n: int, **run: Unpack[RunOptions]) -> Any:
    """The number of ridge lines that stand out of the noise in the Ricker transform at widths 1 to
    `n`.
    """
    return extract_column(rows, run, "number_cwt_peaks", n=n)


def local_maxima(rows: RowsLike, **run: Unpack[RunOptions]) -> Any:
    """For each point, 1 if it is strictly above both its neighbors, and otherwise 0."""
    batch = Batch(rows)
    return batch.per_point(core.local_maxima(batch.view, job(**run)))
