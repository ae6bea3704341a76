#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "kalta/execution.hpp"
#include "kalta/matrix_profile.hpp"
#include "watch/views.hpp"

namespace kalta::watching {

/// Each window's nearest match, for each Join.
using Neighbors = std::array<MatrixProfile, joins.size()>;

/// The self-join. Unlike matrix_profile, it accepts a series without a single clear window.
MatrixProfile join_within(std::span<const double> values, std::int64_t window,
                          const MatrixProfileOptions& options, const Execution& execution);

/// The AB-join, which likewise accepts any gaps.
MatrixProfile join_across(std::span<const double> a, std::int64_t window, std::span<const double> b,
                          Join join, const Execution& execution);

/// That join in every view.
Neighbors neighbors_in(const Views& a, const Views& b, const Execution& execution);

}  // namespace kalta::watching
