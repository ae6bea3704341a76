#pragma once

#include <string_view>

#include "kalta/batch.hpp"

namespace kalta::detail {

/// Writes the values of `series` at `to`.
void copy_as_float64(const SeriesView& series, double* to);

/// The values of `series` where they lie, or null unless they are aligned, adjacent float64.
const double* float64_in_place(const SeriesView& series);

/// The length that all the series share. Throws InvalidArgument, naming `operation`, if they
/// differ.
std::int64_t common_length(std::string_view operation, const BatchView& rows);

}  // namespace kalta::detail
