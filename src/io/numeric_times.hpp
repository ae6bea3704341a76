#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kalta/series.hpp"
#include "kalta/timeline.hpp"

namespace kalta::io {

/// Whether the values look like times since 1970, in seconds or a thousandth, millionth or
/// billionth of one, of the years 2001 to 2065.
bool looks_like_recent_epoch(const SeriesView& values);

/// Reads a column of numbers as times, by their size and the column's name: since 1970, 20240131,
/// 20240131083000, a spreadsheet's day numbers, or the time elapsed in a unit that the name gives.
/// Empty if it is none of those. Throws InvalidArgument if a time is missing or out of reach.
std::optional<Timeline> numeric_times(const SeriesView& values, std::string_view name,
                                      std::vector<std::string>& notes);

}  // namespace kalta::io
