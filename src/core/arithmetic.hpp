#pragma once

// Sums and scalings of one series on the host.

#include <span>

namespace kalta::detail {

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
