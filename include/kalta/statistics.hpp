#pragma once

// Statistics of each series of a batch. Every result is NaN for a series that is empty or holds NaN
// or infinity. Below, n is a series' length.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "kalta/batch.hpp"
#include "kalta/execution.hpp"
#include "kalta/export.hpp"

namespace kalta::statistics {

/// A value for each series in each field.
struct Moments {
  std::vector<double> mean;
  /// Divided by n.
  std::vector<double> variance;
  /// The adjusted G1; NaN below 3 points, and 0 if constant.
  std::vector<double> skewness;
  /// The adjusted excess G2; NaN below 4 points, and 0 if constant.
  std::vector<double> kurtosis;
  std::vector<double> minimum;
  std::vector<double> maximum;
};

/// The common moments, from two passes that keep a small signal on a large level exact.
KALTA_API Moments moments(const BatchView& rows, const Execution& execution = {});

/// The mean of x^order, about 0 and not about the mean.
KALTA_API std::vector<double> raw_moment(const BatchView& rows, int order,
                                         const Execution& execution = {});

/// The standard deviation that divides by n - 1.
KALTA_API std::vector<double> sample_standard_deviation(const BatchView& rows,
                                                        const Execution& execution = {});

/// For each series and each `q` from 0 to 1, the value at position q (n - 1) in sorted order,
/// interpolated linearly.
KALTA_API Matrix quantiles(const BatchView& rows, std::span<const double> q,
                           const Execution& execution = {});

struct QuantileCut {
  /// For each series, the quantiles at 0, 1 / bins, and so on to 1.
  Matrix edges;
  /// For each point, its bin from 0: the first whose upper edge it does not exceed.
  Batch labels;
};

/// Shares each series' points among `bins` bins of about equal count, as pandas.qcut does. Where
/// edges coincide, the bins between them are empty.
KALTA_API QuantileCut quantile_cut(const BatchView& rows, std::int64_t bins,
                                   const Execution& execution = {});

struct CovarianceOptions {
  /// Divides by n - 1, and not by n.
  bool unbiased = true;
};

/// The covariance of each pair of series, which must be of one length.
KALTA_API Matrix covariance(const BatchView& rows, const CovarianceOptions& options = {},
                            const Execution& execution = {});

struct LagOptions {
  /// The lag of the first column, which may be negative.
  std::int64_t min_lag = 0;
  /// The lag of the last column. By default, one less than the length of the longest series.
  std::optional<std::int64_t> max_lag;
  /// Divides each sum by its number of terms, and not by n.
  bool unbiased = false;
};

/// For each series and lag, the sum of (x[t + lag] - mean) (x[t] - mean) over n. It is NaN for a
/// lag that leaves no term. Many lags cost O(n log n).
KALTA_API Matrix auto_covariance(const BatchView& rows, const LagOptions& options = {},
                                 const Execution& execution = {});

/// auto_covariance over the population variance; NaN for a constant series.
KALTA_API Matrix auto_correlation(const BatchView& rows, const LagOptions& options = {},
                                  const Execution& execution = {});

/// As auto_covariance, from the products x[t + lag] other[t] of centred values. For series of
/// different lengths, n is the geometric mean of the two.
KALTA_API Matrix cross_covariance(const BatchView& rows, const SeriesView& other,
                                  const LagOptions& options = {}, const Execution& execution = {});

/// cross_covariance over the two population standard deviations; NaN if either is 0.
KALTA_API Matrix cross_correlation(const BatchView& rows, const SeriesView& other,
                                   const LagOptions& options = {}, const Execution& execution = {});

/// For lags 0 to `max_lag`, by Levinson-Durbin recursion on the unbiased autocovariances; NaN from
/// lag n on.
KALTA_API Matrix partial_autocorrelation(const BatchView& rows, std::int64_t max_lag,
                                         const Execution& execution = {});

struct LjungBox {
  std::vector<double> statistic;
  /// From the chi-squared distribution with as many degrees of freedom as lags.
  std::vector<double> p_value;
};

/// Tests for autocorrelation at lags 1 to `lags`. NaN for a series that is constant or has no more
/// points than lags.
KALTA_API LjungBox ljung_box(const BatchView& rows, std::int64_t lags,
                             const Execution& execution = {});

}  // namespace kalta::statistics
