#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

namespace kalta::join {

/// The median of the finite ones among about a thousand of `value(0)` to `value(size - 1)`.
template <class Value>
std::optional<double> sampled_median(std::int64_t size, Value value) {
  std::vector<double> sample;
  for (std::int64_t i = 0; i < size; i += (size / 1024) | 1) {
    if (const double one = value(i); std::isfinite(one)) sample.push_back(one);
  }
  if (sample.empty()) return std::nullopt;
  const auto middle = sample.begin() + std::ssize(sample) / 2;
  std::ranges::nth_element(sample, middle);
  return *middle;
}

}  // namespace kalta::join
