#include "kalta/statistics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "backend/portable/run.hpp"
#include "core/float64.hpp"
#include "features/plan.hpp"
#include "kalta/error.hpp"
#include "kalta/normalization.hpp"
#include "runtime/memory.hpp"
#include "runtime/monitor.hpp"

namespace kalta::statistics {
namespace {

using features::Request;
using kernels::KernelId;
using kernels::Needs;

void check_range(std::string_view operation, std::string_view name, std::int64_t value,
                 std::int64_t lowest, std::int64_t highest = kernels::longest_series) {
  if (lowest <= value && value <= highest) return;
  throw InvalidArgument(fmt::format("{}: {} is {}; use a value from {} to {}", operation, name,
                                    value, lowest, highest));
}

Matrix compute(std::string_view operation, const std::vector<Request>& requests,
               const BatchView& rows, const Execution& execution) {
  const features::Plan plan(requests);
  return kernels::run(plan.job(operation), rows, std::ssize(requests), execution);
}

/// `other` is null for a series with itself.
Matrix lagged(std::string_view operation, const BatchView& rows, const SeriesView* other,
              const LagOptions& options, bool as_correlation, const Execution& execution) {
  check_range(operation, "min_lag", options.min_lag, -kernels::longest_series);
  if (options.max_lag) check_range(operation, "max_lag", *options.max_lag, options.min_lag);
  if (other) check_range(operation, "the length of other", other->size(), 0);
  const std::int64_t lags =
      std::max<std::int64_t>(options.max_lag.value_or(rows.longest() - 1) - options.min_lag + 1, 0);

  std::vector<double> parameters = {static_cast<double>(options.min_lag), static_cast<double>(lags),
                                    options.unbiased ? 1.0 : 0.0, as_correlation ? 1.0 : 0.0,
                                    other ? 1.0 : 0.0};
  if (other) {
    parameters.resize(kernels::lag_settings + other->size());
    detail::copy_as_float64(*other, parameters.data() + kernels::lag_settings);
  }
  const auto needs = [&](std::int64_t n) {
    const std::int64_t m = other ? other->size() : n;
    return Needs{lags, n + m + kernels::lag_work(n, m, lags),
                 50 + 0.2 * static_cast<double>((n + m) * std::min<std::int64_t>(5 + lags, 600))};
  };
  return kernels::run({operation, KernelId::covary_at_lags, parameters, needs}, rows, lags,
                      execution);
}

/// For whole degrees of freedom the tail is a finite sum (DLMF 8.4.10 and 8.8.6).
double chi_squared_tail(double statistic, std::int64_t freedom) {
  if (statistic == 0) return 1;
  const double half = statistic / 2;
  const bool is_odd = freedom % 2 == 1;
  double tail = is_odd ? std::erfc(std::sqrt(half)) : 0;
  double log_term = (is_odd ? std::log(4 * half / std::numbers::pi) / 2 : 0) - half;
  for (std::int64_t twice = freedom % 2; twice < freedom; twice += 2) {
    tail += std::exp(log_term);
    log_term += std::log(statistic / static_cast<double>(twice + 2));
  }
  return std::min(tail, 1.0);
}

}  // namespace

Moments moments(const BatchView& rows, const Execution& execution) {
  const auto needs = [](std::int64_t n) {
    return Needs{kernels::common_moment_count, 0, 50 + 0.5 * n};
  };
  const Matrix all = kernels::run({"moments", KernelId::common_moments, {}, needs}, rows,
                                  kernels::common_moment_count, execution);
  const auto column = [&](int index) {
    std::vector<double> values(all.rows);
    for (std::int64_t row = 0; row < all.rows; ++row) values[row] = all(row, index);
    return values;
  };
  return {column(0), column(1), column(2), column(3), column(4), column(5)};
}

std::vector<double> raw_moment(const BatchView& rows, int order, const Execution& execution) {
  const Request request{.calculator = kernels::calc_raw_moment, .a = static_cast<double>(order)};
  return compute("raw_moment", {request}, rows, execution).values;
}

std::vector<double> sample_standard_deviation(const BatchView& rows, const Execution& execution) {
  const Request request{kernels::calc_summary, kernels::summary_sample_deviation};
  return compute("sample_standard_deviation", {request}, rows, execution).values;
}

Matrix quantiles(const BatchView& rows, std::span<const double> q, const Execution& execution) {
  std::vector<Request> requests;
  for (const double each : q) {
    if (!(each >= 0 && each <= 1)) {
      throw InvalidArgument(fmt::format("quantiles: q is {}; use a value from 0 to 1", each));
    }
    requests.push_back({.calculator = kernels::calc_quantile, .argument = each});
  }
  return compute("quantiles", requests, rows, execution);
}

QuantileCut quantile_cut(const BatchView& rows, std::int64_t bins, const Execution& execution) {
  check_range("quantile_cut", "bins", bins, 1);
  const std::array parameters = {static_cast<double>(bins)};
  const auto needs = [bins](std::int64_t n) {
    return Needs{bins + 1 + n, n, 50 + 20.0 * (n + bins)};
  };
  const Batch both = kernels::run({"quantile_cut", KernelId::cut_at_quantiles, parameters, needs},
                                  rows, execution);
  QuantileCut cut{.edges = {both.size(), bins + 1}};
  for (std::int64_t row = 0; row < both.size(); ++row) {
    const auto labels = both[row].begin() + bins + 1;
    cut.edges.values.insert(cut.edges.values.end(), both[row].begin(), labels);
    cut.labels.values.insert(cut.labels.values.end(), labels, both[row].end());
    cut.labels.starts.push_back(std::ssize(cut.labels.values));
  }
  return cut;
}

Matrix covariance(const BatchView& rows, const CovarianceOptions& options,
                  const Execution& execution) {
  const std::int64_t n = detail::common_length("covariance", rows);
  const std::int64_t size = rows.size();
  runtime::require_host_memory("covariance", sizeof(double) * std::pow(size, 2),
                               "use fewer series");
  Matrix result{size, size, std::vector<double>(size * size, NAN)};
  if (n == 0) return result;
  const auto divisor = static_cast<double>(options.unbiased ? n - 1 : n);

  // A block of centred series, small enough to stay in cache, meets itself and the later ones.
  constexpr std::int64_t block_values = 1 << 16;
  const std::int64_t block_rows = std::max<std::int64_t>(block_values / n, 8);
  Execution each = execution;
  each.on_progress = nullptr;
  runtime::Monitor monitor("covariance", execution, static_cast<double>(size) * (size + 1) / 2);
  for (std::int64_t first = 0; first < size; first += block_rows) {
    const std::int64_t count = std::min(block_rows, size - first);
    const Batch block =
        normalization::z_normalize(rows.slice(first, first + count), {.epsilon = INFINITY}, each);
    const auto needs = [&](std::int64_t) { return Needs{count, n, 50 + 0.2 * n * (5 + count)}; };
    const Matrix sums =
        kernels::run({"covariance", KernelId::covary_with_rows, block.values, needs},
                     rows.slice(first, size), count, each);
    for (std::int64_t i = first; i < size; ++i) {
      for (std::int64_t j = first; j < std::min(first + count, i + 1); ++j) {
        result.values[i * size + j] = result.values[j * size + i] =
            sums(i - first, j - first) / divisor;
      }
    }
    monitor.advance(count * (static_cast<double>(size - first) - (count - 1) / 2.0));
  }
  monitor.finish();
  return result;
}

Matrix auto_covariance(const BatchView& rows, const LagOptions& options,
                       const Execution& execution) {
  return lagged("auto_covariance", rows, nullptr, options, false, execution);
}

Matrix auto_correlation(const BatchView& rows, const LagOptions& options,
                        const Execution& execution) {
  return lagged("auto_correlation", rows, nullptr, options, true, execution);
}

Matrix cross_covariance(const BatchView& rows, const SeriesView& other, const LagOptions& options,
                        const Execution& execution) {
  return lagged("cross_covariance", rows, &other, options, false, execution);
}

Matrix cross_correlation(const BatchView& rows, const SeriesView& other, const LagOptions& options,
                         const Execution& execution) {
  return lagged("cross_correlation", rows, &other, options, true, execution);
}

Matrix partial_autocorrelation(const BatchView& rows, std::int64_t max_lag,
                               const Execution& execution) {
  check_range("partial_autocorrelation", "max_lag", max_lag, 0, features::most_bins);
  std::vector<Request> requests;
  for (std::int64_t lag = 0; lag <= max_lag; ++lag) {
    requests.push_back(
        {kernels::calc_partial_autocorrelation, kernels::partial_to_end, static_cast<double>(lag)});
  }
  return compute("partial_autocorrelation", requests, rows, execution);
}

LjungBox ljung_box(const BatchView& rows, std::int64_t lags, const Execution& execution) {
  check_range("ljung_box", "lags", lags, 1);
  const Request request{.calculator = kernels::calc_ljung_box, .a = static_cast<double>(lags)};
  LjungBox test{compute("ljung_box", {request}, rows, execution).values};
  for (const double statistic : test.statistic) {
    test.p_value.push_back(std::isnan(statistic) ? statistic : chi_squared_tail(statistic, lags));
  }
  return test;
}

}  // namespace kalta::statistics
