#pragma once

// Numbers that describe a series, with the names, parameters and definitions of tsfresh.
// docs/features.md lists them all, and the few places where they depart from tsfresh.
//
// Every function gives one value for each series of a batch. A count is a whole number, and a truth
// is 0 or 1. All but `length` are NaN for a series that is empty or holds NaN or infinity. Below,
// n is a series' length and "deviation" its population standard deviation. A parameter out of its
// range throws InvalidArgument.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kalta/batch.hpp"
#include "kalta/execution.hpp"
#include "kalta/export.hpp"

namespace kalta::features {

/// Each name is one of:
/// - a set: "minimal", "efficient" (all but the two template entropies) or "comprehensive";
/// - a feature, such as "quantile", for all its usual parameters;
/// - a column as tsfresh names it, such as "quantile__q_0.25" or "linear_trend__attr_slope".
using Names = std::vector<std::string>;

struct FeatureTable {
  Names names;
  /// A row for each series and a column for each name.
  Matrix values;
};

/// The columns that `features` stand for, in order and without repeats.
KALTA_API Names column_names(const Names& features = {"comprehensive"});

/// Computes many features in one visit to each series, so that they share its moments, sort,
/// autocovariances and Fourier transform. Working memory does not grow with the number of series.
KALTA_API FeatureTable extract(const BatchView& rows, const Names& features = {"comprehensive"},
                               const Execution& execution = {});

/// The same into the caller's memory, which holds a row of column_names(features) for each series.
KALTA_API void extract_into(std::span<double> out, const BatchView& rows,
                            const Names& features = {"comprehensive"},
                            const Execution& execution = {});

/// One feature of each series.
using Values = std::vector<double>;

// Level and spread

/// The number of points, gaps included.
KALTA_API Values length(const BatchView& rows, const Execution& execution = {});
/// The sum of the values.
KALTA_API Values sum_values(const BatchView& rows, const Execution& execution = {});
/// The arithmetic mean.
KALTA_API Values mean(const BatchView& rows, const Execution& execution = {});
/// The middle value, or the mean of the middle two.
KALTA_API Values median(const BatchView& rows, const Execution& execution = {});
/// The lowest value.
KALTA_API Values minimum(const BatchView& rows, const Execution& execution = {});
/// The highest value.
KALTA_API Values maximum(const BatchView& rows, const Execution& execution = {});
/// The largest absolute value.
KALTA_API Values absolute_maximum(const BatchView& rows, const Execution& execution = {});
/// The value at position q (n - 1) in sorted order, interpolated linearly.
KALTA_API Values quantile(const BatchView& rows, double q, const Execution& execution = {});
/// The population variance, which divides by n.
KALTA_API Values variance(const BatchView& rows, const Execution& execution = {});
/// The square root of the population variance.
KALTA_API Values standard_deviation(const BatchView& rows, const Execution& execution = {});
/// The deviation over the mean; NaN if the mean is 0.
KALTA_API Values variation_coefficient(const BatchView& rows, const Execution& execution = {});
/// The adjusted Fisher-Pearson skewness G1; NaN below 3 points, and 0 if constant.
KALTA_API Values skewness(const BatchView& rows, const Execution& execution = {});
/// The adjusted excess kurtosis G2; NaN below 4 points, and 0 if constant.
KALTA_API Values kurtosis(const BatchView& rows, const Execution& execution = {});
/// The sum of squares.
KALTA_API Values abs_energy(const BatchView& rows, const Execution& execution = {});
/// The square root of the mean square.
KALTA_API Values root_mean_square(const BatchView& rows, const Execution& execution = {});
/// Whether the variance exceeds the deviation.
KALTA_API Values variance_larger_than_standard_deviation(const BatchView& rows,
                                                         const Execution& execution = {});
/// Whether the deviation exceeds `r` times the range.
KALTA_API Values large_standard_deviation(const BatchView& rows, double r,
                                          const Execution& execution = {});
/// Whether mean and median differ by less than `r` times the range.
KALTA_API Values symmetry_looking(const BatchView& rows, double r, const Execution& execution = {});
/// The entropy, in nats, of a histogram of equal bins over the range.
KALTA_API Values binned_entropy(const BatchView& rows, std::int64_t max_bins,
                                const Execution& execution = {});

// Counts

/// The number of values strictly above the mean.
KALTA_API Values count_above_mean(const BatchView& rows, const Execution& execution = {});
/// The number of values strictly below the mean.
KALTA_API Values count_below_mean(const BatchView& rows, const Execution& execution = {});
/// The share of values at or above `t`.
KALTA_API Values count_above(const BatchView& rows, double t, const Execution& execution = {});
/// The share of values at or below `t`.
KALTA_API Values count_below(const BatchView& rows, double t, const Execution& execution = {});
/// The number of values equal to `value`.
KALTA_API Values value_count(const BatchView& rows, double value, const Execution& execution = {});
/// The number of values with min <= x < max.
KALTA_API Values range_count(const BatchView& rows, double min, double max,
                             const Execution& execution = {});
/// The share of values more than `r` deviations from the mean.
KALTA_API Values ratio_beyond_r_sigma(const BatchView& rows, double r,
                                      const Execution& execution = {});
/// How often x > m changes from one point to the next.
KALTA_API Values number_crossing_m(const BatchView& rows, double m,
                                   const Execution& execution = {});
/// The number of points strictly above their `n` neighbors on each side.
KALTA_API Values number_peaks(const BatchView& rows, std::int64_t n,
                              const Execution& execution = {});
/// The longest run of values strictly above the mean.
KALTA_API Values longest_strike_above_mean(const BatchView& rows, const Execution& execution = {});
/// The longest run of values strictly below the mean.
KALTA_API Values longest_strike_below_mean(const BatchView& rows, const Execution& execution = {});

// Repeated values

/// Whether any value occurs twice.
KALTA_API Values has_duplicate(const BatchView& rows, const Execution& execution = {});
/// Whether the maximum occurs twice.
KALTA_API Values has_duplicate_max(const BatchView& rows, const Execution& execution = {});
/// Whether the minimum occurs twice.
KALTA_API Values has_duplicate_min(const BatchView& rows, const Execution& execution = {});
/// The number of distinct values over n.
KALTA_API Values ratio_value_number_to_time_series_length(const BatchView& rows,
                                                          const Execution& execution = {});
/// The share of the distinct values that repeat.
KALTA_API Values percentage_of_reoccurring_values_to_all_values(const BatchView& rows,
                                                                const Execution& execution = {});
/// The share of the points whose value repeats.
KALTA_API Values percentage_of_reoccurring_datapoints_to_all_datapoints(
    const BatchView& rows, const Execution& execution = {});
/// The sum of the values that repeat, each taken once.
KALTA_API Values sum_of_reoccurring_values(const BatchView& rows, const Execution& execution = {});
/// The sum of all the points whose value repeats.
KALTA_API Values sum_of_reoccurring_data_points(const BatchView& rows,
                                                const Execution& execution = {});

// Positions

/// The index of the first maximum, over n.
KALTA_API Values first_location_of_maximum(const BatchView& rows, const Execution& execution = {});
/// The index of the first minimum, over n.
KALTA_API Values first_location_of_minimum(const BatchView& rows, const Execution& execution = {});
/// One more than the index of the last maximum, over n.
KALTA_API Values last_location_of_maximum(const BatchView& rows, const Execution& execution = {});
/// One more than the index of the last minimum, over n.
KALTA_API Values last_location_of_minimum(const BatchView& rows, const Execution& execution = {});
/// The share of the points that it takes to reach the share `q` of the sum of absolute values.
KALTA_API Values index_mass_quantile(const BatchView& rows, double q,
                                     const Execution& execution = {});
/// The share of the sum of squares in one segment, counted from 0. The first segments take the
/// remainder, a point each.
KALTA_API Values energy_ratio_by_chunks(const BatchView& rows, std::int64_t num_segments,
                                        std::int64_t segment_focus,
                                        const Execution& execution = {});

// Changes and trends

/// The sum of the absolute differences between neighbors.
KALTA_API Values absolute_sum_of_changes(const BatchView& rows, const Execution& execution = {});
/// The mean of the n - 1 absolute differences.
KALTA_API Values mean_abs_change(const BatchView& rows, const Execution& execution = {});
/// The mean of the n - 1 differences.
KALTA_API Values mean_change(const BatchView& rows, const Execution& execution = {});
/// Half the mean of the n - 2 second differences.
KALTA_API Values mean_second_derivative_central(const BatchView& rows,
                                                const Execution& execution = {});
/// The root of the sum of squared differences, after z-normalising if asked.
KALTA_API Values cid_ce(const BatchView& rows, bool normalize, const Execution& execution = {});
/// The least-squares line against 0, 1, 2 and so on. `attr` is "slope", "intercept", "rvalue",
/// "pvalue" or "stderr" (the slope's).
KALTA_API Values linear_trend(const BatchView& rows, std::string_view attr,
                              const Execution& execution = {});
/// The linear trend of the aggregates of chunks, of which the last may be short; NaN if there is
/// only one. `f_agg` is "mean", "median", "min", "max", "std" or "var".
KALTA_API Values agg_linear_trend(const BatchView& rows, std::string_view attr,
                                  std::int64_t chunk_len, std::string_view f_agg,
                                  const Execution& execution = {});

// Dependence on the past

/// The mean of the n - lag products of z-normalised values; NaN if constant.
KALTA_API Values autocorrelation(const BatchView& rows, std::int64_t lag,
                                 const Execution& execution = {});
/// An aggregate of the autocorrelations at lags 1 to `maxlag`; 0 if constant. `f_agg` is "mean",
/// "median", "min", "max", "std" or "var".
KALTA_API Values agg_autocorrelation(const BatchView& rows, std::string_view f_agg,
                                     std::int64_t maxlag, const Execution& execution = {});
/// By Levinson-Durbin recursion on the autocorrelations; NaN unless lag + 1 <= n / 2.
KALTA_API Values partial_autocorrelation(const BatchView& rows, std::int64_t lag,
                                         const Execution& execution = {});
/// The mean of x[i] x[i + lag] x[i + 2 lag]; 0 if there is no term.
KALTA_API Values c3(const BatchView& rows, std::int64_t lag, const Execution& execution = {});
/// The mean of x[i + lag] (x[i + 2 lag]^2 - x[i]^2); 0 if there is no term.
KALTA_API Values time_reversal_asymmetry_statistic(const BatchView& rows, std::int64_t lag,
                                                   const Execution& execution = {});
/// Pincus's approximate entropy, for templates of `m` points that match within `r` deviations. Time
/// grows with the square of n.
KALTA_API Values approximate_entropy(const BatchView& rows, std::int64_t m, double r,
                                     const Execution& execution = {});
/// Minus the log of the number of matching pairs of templates of m + 1 points over that for `m`
/// points. Time grows with the square of n.
KALTA_API Values sample_entropy(const BatchView& rows, std::int64_t m = 2, double r = 0.2,
                                const Execution& execution = {});
/// A coefficient, from the highest power, of the polynomial of degree `m` that gives the mean next
/// step from the mean value in each of `r` quantile bins; NaN if two bin edges coincide.
KALTA_API Values friedrich_coefficients(const BatchView& rows, std::int64_t coeff, std::int64_t m,
                                        std::int64_t r, const Execution& execution = {});
/// The largest real part among the roots of the Friedrich polynomial.
KALTA_API Values max_langevin_fixed_point(const BatchView& rows, std::int64_t m, std::int64_t r,
                                          const Execution& execution = {});

// Spectra and wavelets

/// One term of the unscaled Fourier transform; NaN past n / 2. `attr` is "real", "imag", "abs" or
/// "angle" (in degrees).
KALTA_API Values fft_coefficient(const BatchView& rows, std::string_view attr, std::int64_t coeff,
                                 const Execution& execution = {});
/// The "centroid", "variance", "skew" or "kurtosis" of the magnitude spectrum.
KALTA_API Values fft_aggregated(const BatchView& rows, std::string_view aggtype,
                                const Execution& execution = {});
/// One bin of Welch's one-sided power density, from half-overlapping Hann windows of at most
/// `nperseg` points.
KALTA_API Values spkt_welch_density(const BatchView& rows, std::int64_t coeff,
                                    std::int64_t nperseg = 256, const Execution& execution = {});
/// Point `coeff` of the wavelet transform at width `w`. `wavelet` is "mexh", the Mexican hat as
/// PyWavelets samples it, or "ricker", as SciPy did.
KALTA_API Values cwt_coefficients(const BatchView& rows, std::int64_t coeff, double w,
                                  std::string_view wavelet = "mexh",
                                  const Execution& execution = {});
/// The number of ridge lines that stand out of the noise in the Ricker transform at widths 1 to
/// `n`.
KALTA_API Values number_cwt_peaks(const BatchView& rows, std::int64_t n,
                                  const Execution& execution = {});

/// For each point, 1 if it is strictly above both its neighbors and otherwise 0, so 0 at the ends.
KALTA_API Batch local_maxima(const BatchView& rows, const Execution& execution = {});

}  // namespace kalta::features
