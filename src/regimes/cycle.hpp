#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kalta/execution.hpp"

namespace kalta::regimes {

/// The multiple of `period`, up to 8, after which the values repeat clearly better, such as the
/// week of a day; otherwise `period`.
std::int64_t full_cycle(std::span<const double> values, std::int64_t period);

/// Each value less the mean of the `length` samples around it.
std::vector<double> swings(std::span<const double> values, std::int64_t length);

/// Each value less the median swing at its phase in the six nearest other cycles. Level, trend and
/// noise remain, and a cycle that slips or changes leaves a trace only nearby.
std::vector<double> without_cycle(std::span<const double> values, std::int64_t cycle,
                                  const Execution& execution);

}  // namespace kalta::regimes
