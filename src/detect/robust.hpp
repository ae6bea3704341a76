#pragma once

// Statistics that skip NaN, and that a few wild values do not move.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

namespace kalta::detect {

/// Reorders `values`, which hold no NaN. The median of none is NaN.
inline double median_in_place(std::span<double> values) {
  if (values.empty()) return NAN;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  if (values.size() % 2 == 1) return *middle;
  return (*middle + *std::max_element(values.begin(), middle)) / 2;
}

/// Calls `visit` with each position below `size`, or with about `most` of them. Those are spaced
/// unevenly, so that they fall on all phases of any cycle.
template <class Visit>
void for_some(std::int64_t size, std::int64_t most, Visit visit) {
  const std::int64_t stride = std::max<std::int64_t>((size + most - 1) / most, 1);
  std::uint64_t scatter = 0;
  for (std::int64_t i = 0; i + stride <= size; i += stride) {
    scatter += 0x9e3779b97f4a7c15;
    visit(i + static_cast<std::int64_t>((scatter >> 32) * stride >> 32));
  }
}

/// The finite values among up to `most` of those given.
class Sample {
 public:
  template <class Values>
  explicit Sample(const Values& values, std::int64_t most = 8192) {
    values_.reserve(std::min<std::int64_t>(std::ssize(values), most));
    for_some(std::ssize(values), most, [&](std::int64_t i) {
      if (std::isfinite(values[i])) values_.push_back(values[i]);
    });
  }

  /// This and the others are NaN if there are no values.
  double median() { return median_in_place(values_); }

  double quantile(double share) {
    if (values_.empty()) return NAN;
    const auto place = values_.begin() + std::llround(share * (values_.size() - 1.0));
    std::nth_element(values_.begin(), place, values_.end());
    return *place;
  }

  /// The standard deviation of normal values with the same `share` in the middle: 0.5, 0.8, 0.9 or
  /// 0.98.
  double deviation(double share = 0.8) {
    // Of few values, the outer hundredth is the wildest one.
    if (values_.size() < 200) share = std::min(share, 0.8);
    const double width = share < 0.6 ? 1.349 : share < 0.85 ? 2.563 : share < 0.95 ? 3.29 : 4.653;
    return (quantile(0.5 + share / 2) - quantile(0.5 - share / 2)) / width;
  }

 private:
  std::vector<double> values_;
};

/// Fills each gap of up to `longest` with a straight line, or at either end with the nearest value.
template <class Value>
void bridge_gaps(std::vector<Value>& values, std::int64_t longest) {
  const std::int64_t size = std::ssize(values);
  for (std::int64_t start = 0, end = 0; start < size; start = end + 1) {
    for (end = start; end < size && std::isnan(values[end]);) ++end;
    if (end == start || end - start > longest || end - start == size) continue;
    const double before = values[start > 0 ? start - 1 : end];
    const double after = end < size ? values[end] : before;
    for (std::int64_t i = start; i < end; ++i)
      values[i] = std::lerp(before, after, (i - start + 1.0) / (end - start + 1.0));
  }
}

/// A copy in which the wildest values are drawn in, so that sums of squares mean something.
template <class Value>
std::vector<Value> without_extremes(std::vector<Value> values) {
  Sample sample(values);
  const double share = std::clamp(2.0 / values.size(), 0.005, 0.1);
  const double low = sample.quantile(share);
  const double high = sample.quantile(1 - share);
  if (!(low < high)) return values;
  for (Value& value : values)
    value = std::clamp<double>(value, low - (high - low) / 4, high + (high - low) / 4);
  return values;
}

}  // namespace kalta::detect
