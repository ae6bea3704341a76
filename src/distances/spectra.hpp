#pragma once

// The host's side of kernels/distances/correlation.h.

#include <cstdint>

#include "kalta/batch.hpp"
#include "runtime/monitor.hpp"

namespace kalta::distances {

/// The points of a transform in which series of these lengths correlate without wrapping round.
std::int64_t transform_points(std::int64_t row_length, std::int64_t column_length);

/// The values in a row of shape_spectra.
inline std::int64_t spectrum_length(std::int64_t points) { return points + 2; }

/// The spectrum of each finite series once z-normalised, scaled so that the kernel's peak is a
/// normalised correlation. That of a constant series is zeros. It uses the current arena.
Matrix shape_spectra(const BatchView& series, std::int64_t points, std::int64_t channels,
                     runtime::Monitor& monitor);

/// How far to delay a column to fit its row best, from the place that the kernel reports.
std::int64_t delay_at(double place, std::int64_t points);

}  // namespace kalta::distances
