#pragma once

#include <cstdint>
#include <vector>

#include "core/array.hpp"
#include "kalta/series.hpp"

namespace kalta::profile {

/// The series of a join as float64, moved and scaled alike in ways that lose nothing.
struct Values {
  /// Each after LEAD_WINDOWS values of NaN.
  std::vector<detail::Array<double>> series;
  /// The caller's differences are these times 2 to this power. It makes a typical step between
  /// neighbouring values about 1, as far as the extremes allow.
  int exponent = 0;
  /// Near the median.
  double centre = 0;
};

/// Throws InvalidArgument if the sizes of the values span more than float64 can hold squares of.
Values load_values(const std::vector<SeriesView>& series);

}  // namespace kalta::profile
