#include "profile/naive.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace kalta::testing {
namespace {

constexpr long double infinity = std::numeric_limits<long double>::infinity();

/// Window i as it is compared: empty if it holds a gap, and all zeros if normalised and constant.
std::vector<double> window_at(const std::vector<double>& series, std::int64_t i,
                              const Question& question) {
  std::vector<double> values(series.begin() + i, series.begin() + i + question.window);
  if (!std::ranges::all_of(values, [](double x) { return std::isfinite(x); })) return {};
  if (!question.options.normalize) return values;
  const long double first = values.front();
  long double mean = 0;
  for (const double x : values) mean += x - first;
  mean /= question.window;
  long double variance = 0;
  for (const double x : values) variance += (x - first - mean) * (x - first - mean);
  const long double deviation = std::sqrt(variance / question.window);
  for (double& x : values)
    x = deviation > 0 ? static_cast<double>((x - first - mean) / deviation) : 0;
  return values;
}

/// Stops early, with some larger sum, once it is past `enough`.
template <class Real>
long double sum_squares(const std::vector<double>& x, const std::vector<double>& y, Real enough) {
  Real sum = 0;
  for (std::size_t k = 0; k < x.size() && sum <= enough; ++k) {
    const Real gap = static_cast<Real>(x[k]) - y[k];
    sum += gap * gap;
  }
  return sum;
}

}  // namespace

Errors judge(const Question& question, const MatrixProfile& answer,
             std::vector<std::int64_t> rows) {
  const auto& [a, window, other, options] = question;
  const std::vector<double>& b = other.empty() ? a : other;
  const std::int64_t exclusion = options.exclusion.value_or(other.empty() ? (window + 3) / 4 : -1);
  const std::int64_t row_count = std::ssize(a) - window + 1;
  constexpr double wrong = std::numeric_limits<double>::infinity();
  if (std::ssize(answer.distance) != row_count || std::ssize(answer.index) != row_count) {
    return {wrong, wrong};
  }
  if (rows.empty()) {
    rows.resize(row_count);
    std::iota(rows.begin(), rows.end(), 0);
  }
  const auto square = [&](std::int64_t i, const std::vector<double>& x, std::int64_t j,
                          const std::vector<double>& y, long double enough) {
    if (x.empty() || y.empty() || std::abs(i - j) <= exclusion) return infinity;
    // Plain squares can leave float64's range.
    return question.options.normalize ? sum_squares(x, y, static_cast<double>(enough))
                                      : sum_squares(x, y, enough);
  };

  std::vector<std::vector<double>> windows;
  std::vector<long double> named;
  const std::int64_t column_count = std::ssize(b) - window + 1;
  for (const std::int64_t i : rows) {
    windows.push_back(window_at(a, i, question));
    const std::int64_t j = answer.index[i];
    if (j < -1 || j >= column_count) return {wrong, wrong};
    named.push_back(j < 0 ? infinity
                          : square(i, windows.back(), j, window_at(b, j, question), infinity));
    if (j >= 0 && named.back() == infinity) return {wrong, wrong};
  }
  std::vector<long double> nearest = named;
  for (std::int64_t j = 0; j < column_count; ++j) {
    const std::vector<double> column = window_at(b, j, question);
    for (std::size_t r = 0; r < rows.size(); ++r) {
      nearest[r] = std::min(nearest[r], square(rows[r], windows[r], j, column, nearest[r]));
    }
  }

  Errors errors;
  for (std::size_t r = 0; r < rows.size(); ++r) {
    const long double exact = std::sqrt(nearest[r]);
    const auto error_of = [&](long double value) {
      if (value == exact) return 0.0;
      const long double error = std::fabs(value - exact) / (question.options.normalize ? 1 : exact);
      return std::isnan(error) ? wrong : static_cast<double>(error);
    };
    errors.distance = std::max(errors.distance, error_of(answer.distance[rows[r]]));
    errors.neighbour = std::max(errors.neighbour, error_of(std::sqrt(named[r])));
  }
  return errors;
}

}  // namespace kalta::testing
