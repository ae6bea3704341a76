#pragma once

#include <optional>

#include "detect/detector.hpp"
#include "detect/outages.hpp"
#include "kalta/window.hpp"

namespace kalta::detect {

/// One of the series that are examined together.
struct Channel {
  Series series;
  std::optional<Series> baseline;
  /// Where a reading of 0 lies on their scale, and how much of a reading 1 on that scale is.
  double zero = 0;
  double unit = 1;

  /// Whether it only ever rose, so that both series were replaced by their increments.
  bool is_counter = false;
  /// That of the baseline, if there is one.
  WindowChoice window;
  Outages outages;
  /// The outages are among its events.
  Findings findings;

  [[nodiscard]] const Series& reference() const { return baseline ? *baseline : series; }
  [[nodiscard]] double reading(double value) const { return value * unit - zero * unit; }
};

/// Finds its outages, blanks them, and examines the rest. The series' own period is tried as its
/// season before those that it came with.
void examine_channel(Channel& channel, const Request& request, const Execution& execution,
                     runtime::Monitor& monitor);

/// The series' values at the times of another; NaN where it has none.
std::vector<double> at_times_of(const Series& other, const Series& series);

}  // namespace kalta::detect
