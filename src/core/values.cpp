#include "core/values.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <type_traits>

#include "core/samples.hpp"

namespace kalta::detail {
namespace {

bool is_finite(double value) { return std::isfinite(value); }

}  // namespace

ScaledValues::ScaledValues(const SeriesView& series) : values(series.size()) {
  std::uint64_t first = 0;
  double largest = 0;
  detail::for_each_sample(series, [&]<class T>(std::int64_t i, T value) {
    if constexpr (std::is_integral_v<T>) {
      // Unsigned arithmetic gives the exact size of any difference.
      if (i == 0) first = static_cast<std::uint64_t>(value);
      const auto bits = static_cast<std::uint64_t>(value);
      values[i] = value >= static_cast<T>(first) ? static_cast<double>(bits - first)
                                                 : -static_cast<double>(first - bits);
    } else {
      values[i] = std::isfinite(value) ? value : NAN;
    }
    largest = std::fmax(largest, std::abs(values[i]));
  });
  std::frexp(largest, &exponent);
  for (double& value : values) value = std::ldexp(value, -exponent);
}

double quantile(std::span<const double> values, double share) {
  if (share == 0 || share == 1) {
    const double sign = share == 0 ? 1 : -1;
    double least = HUGE_VAL;
    for (const double value : values)
      least = is_finite(value) ? std::min(least, sign * value) : least;
    return is_finite(least) ? sign * least : NAN;
  }
  std::vector<double> finite;
  finite.reserve(values.size());
  std::copy_if(values.begin(), values.end(), std::back_inserter(finite), is_finite);
  if (finite.empty()) return NAN;
  const auto place = finite.begin() + static_cast<std::int64_t>(share * (finite.size() - 1));
  std::nth_element(finite.begin(), place, finite.end());
  return *place;
}

std::int64_t count_finite(std::span<const double> values) {
  return std::count_if(values.begin(), values.end(), is_finite);
}

double select_finite(std::span<double> values, std::int64_t rank) {
  const auto place = values.begin() + std::clamp<std::int64_t>(count_finite(values) - 1, 0, rank);
  std::ranges::nth_element(values, place);
  return *place;
}

std::vector<Run> constant_runs(std::span<const double> values, std::int64_t shortest) {
  std::vector<Run> runs;
  for (std::int64_t start = 0, end = 1; start < std::ssize(values); start = end++) {
    while (end < std::ssize(values) && values[end] == values[start]) ++end;
    if (end - start >= shortest) runs.push_back({start, end - start});
  }
  return runs;
}

std::vector<Run> gaps(std::span<const double> values) {
  std::vector<Run> runs;
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    if (!std::isnan(values[i])) continue;
    if (runs.empty() || runs.back().end() != i) runs.push_back({i, 0});
    ++runs.back().length;
  }
  return runs;
}

}  // namespace kalta::detail
