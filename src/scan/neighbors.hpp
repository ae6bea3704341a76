#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "kalta/execution.hpp"
#include "kalta/matrix_profile.hpp"
#include "scan/views.hpp"

namespace kalta::scanning {

/// Each window's nearest match, for each Join.
using Neighbors = std::array<MatrixProfile, joins.size()>;

/// A match may overlap its window by a quarter. More would let a smooth anomaly match itself, and
/// less would keep a cycle that comes early from matching the next.
constexpr std::int64_t exclusion_for(std::int64_t window) { return window - window / 4 - 1; }

/// The self-join, in which each window meets only those of its own piece of about `piece` windows.
/// Unlike matrix_profile, it accepts a series without a single clear window.
MatrixProfile join_within(std::span<const double> values, std::int64_t window, std::int64_t piece,
                          const MatrixProfileOptions& options, const Execution& execution);

/// The AB-join, which likewise accepts any gaps.
MatrixProfile join_across(std::span<const double> a, std::int64_t window, std::span<const double> b,
                          Join join, const Execution& execution);

/// That join in every view.
Neighbors neighbors_in(const Views& a, const Views& b, const Execution& execution);

}  // namespace kalta::scanning
