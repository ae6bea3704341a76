#pragma once

// Distances from sliding dot products, compiled for each instruction set.

#include <cstdint>
#include <span>

#include "kernels/join/side.h"

namespace kalta::cpu {

constexpr std::int64_t padded_for_dots(std::int64_t size) { return (size + 63) / 64 * 64; }

/// dots[j] is the sum of shape[k] * values[j + k]. The shape's size is padded, and `values` has the
/// padded size of `dots` more.
void sliding_dots(std::span<const double> shape, const double* values, std::span<double> dots);

enum class Rounding {
  none,
  /// That of kernels/join/rows.h, on which all devices agree.
  to_grid
};

/// What is known of dot products that were taken with `level` subtracted from the values.
struct DotError {
  double level = 0;
  /// The error is at most `relative` times the norm of the window about that level, plus
  /// `absolute`.
  double relative = 0;
  double absolute = 0;
};

/// Turns the dot products of the unit shape of window `i` of `a` with the windows of `b` from
/// `first` on into distances, or into NaN where the error could exceed a fifth of the tolerance,
/// or leaves the rounding in doubt.
void dots_to_distances(const kernels::Metric& metric, const kernels::Side& a, std::int64_t i,
                       const kernels::Side& b, std::int64_t first, const DotError& error,
                       Rounding rounding, std::span<double> dots);

}  // namespace kalta::cpu
