#pragma once

// How a join takes the caller's values: as float64, moved and scaled in ways that lose nothing.

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "join/request.hpp"
#include "runtime/array.hpp"

namespace kalta::join {

/// The sizes of some finite values.
struct Extremes {
  double largest = 0;
  /// Not counting 0.
  double smallest = std::numeric_limits<double>::max();

  void add(const Extremes& other);
  void add(std::span<const double> values);

  /// The power of two, nearest to `preferred`, by which they can be divided so that every norm and
  /// its reciprocal are in range. Throws InvalidArgument if they span too much for any.
  [[nodiscard]] int exponent_near(int preferred, std::string_view operation) const;
};

/// What to count a series from. No distance changes when every value moves by the same amount, so
/// 64-bit integers that float64 would round, such as times in nanoseconds, are counted from the
/// first.
long double origin_of(const SeriesView& series);

/// Writes the values less the origin.
void convert(const SeriesView& series, long double origin, double* out);

/// Multiplies by 2 to a power.
void scale_by(std::span<double> values, int exponent);

struct Values {
  /// Each after LEAD_WINDOWS values of NaN.
  std::vector<runtime::Array<double>> series;
  /// The caller's differences are these times 2 to this power. It makes a typical step between
  /// neighboring values about 1, as far as the extremes allow.
  int exponent = 0;
  /// Near the median.
  double centre = 0;
};

/// All the series of a request, scaled alike.
Values load_values(const Request& request);

}  // namespace kalta::join
