#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kalta/execution.hpp"

namespace kalta::regimes {

/// The mean distance between values `lag` apart, from a few thousand pairs; infinity without any.
double lag_distance(std::span<const double> values, std::int64_t lag);

/// The multiple of `period`, up to 8, after which the values repeat clearly better, such as the
/// week of a day; otherwise `period`.
std::int64_t full_cycle(std::span<const double> values, std::int64_t period);

/// Whether `cycle` is made of seven like parts, as a week is of days.
bool is_week(std::span<const double> values, std::int64_t cycle);

/// Each value less the mean of the `length` samples around it.
std::vector<double> swings(std::span<const double> values, std::int64_t length);

/// The mean size of the swings, with the largest tenth capped.
double cycle_size(std::span<const double> values, std::int64_t period);

/// Each value less the median swing at its phase in the six nearest other cycles. Level, trend and
/// noise remain, and a cycle that slips or changes leaves a trace only nearby.
std::vector<double> without_cycle(std::span<const double> values, std::int64_t cycle,
                                  const Execution& execution);

}  // namespace kalta::regimes
