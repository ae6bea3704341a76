#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "kalta/batch.hpp"

namespace kalta::detail {

/// A series and the x of each of its points.
struct Curve {
  std::vector<double> x;
  std::vector<double> y;

  [[nodiscard]] std::int64_t size() const noexcept { return std::ssize(y); }
};

/// Throws InvalidArgument unless `x` is empty, one series for all of `y`, or one for each, with the
/// lengths to match.
void check_x(std::string_view operation, const BatchView& x, const BatchView& y);

/// One series of `y`, with its x, or with 0, 1, 2... if `x` is empty.
Curve curve_of(const BatchView& x, const BatchView& y, std::int64_t row);

bool all_finite(std::span<const double> values);

/// Subtracts the mean of finite `values`, of which there is at least one, and returns it. It works
/// from the first value, so that a small signal on a large level keeps its digits and a constant
/// series becomes exact zeros.
double subtract_mean(std::span<double> values);

/// Divides by the power of two that brings the largest magnitude into [1, 2), so that squares
/// neither overflow nor vanish, and returns it. It is 1 for zeros.
double rescale(std::span<double> values);

/// Gives finite `values` mean 0 and standard deviation 1. For constant ones, leaves zeros and
/// returns false.
bool standardize(std::span<double> values);

double dot(std::span<const double> a, std::span<const double> b);

}  // namespace kalta::detail
