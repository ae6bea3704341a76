#pragma once

#include <span>

#include "detect/series.hpp"

namespace kalta::detect {

/// Whether these episodes come back with each cycle, day or week of the series.
bool are_regular(std::span<const Run> episodes, const Series& series);

/// Whether they are a part of its normal life, and not so many faults: they are regular, or they
/// are more than `few` and fill a tenth of it.
bool is_habit(std::span<const Run> episodes, const Series& series, std::size_t few = 3);

}  // namespace kalta::detect
