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

/// Whether the cycles change as much just before and after `at` as across it, and in the same way,
/// as they do in a season. False if noise hides the answer, or if `cycle` is 0.
bool is_gradual(std::span<const double> values, std::int64_t cycle, std::int64_t at);

/// Whether a step at `at` in the noise that `without_cycle` leaves comes from the removal itself.
/// Near an end, a cycle is known from one side only, so more is left of one that keeps changing.
bool is_end_effect(std::span<const double> values, std::int64_t cycle, std::int64_t at);

}  // namespace kalta::regimes
