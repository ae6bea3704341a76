#pragma once

#include <span>
#include <vector>

#include "detect/curve.hpp"
#include "detect/series.hpp"

namespace kalta::detect {

/// How the chance of a peak falls with the logarithm of its height. A height's lead is the number
/// of widths by which its logarithm tops the start.
struct Tail {
  double start;
  double width;
};

/// The ways in which a height can top the normal peaks of `curve`, whose `heights` count from its
/// median. Heights under `least_height` count for nothing.
///
/// All peaks of a baseline are normal. In a series that `may_hold_faults` the second highest is
/// taken to be, and with a handicap the third, the fifth and so on, so that faults do not hide each
/// other.
std::vector<Tail> fit_tails(const Curve& curve, std::span<const float> heights, double least_height,
                            const Series& series, bool may_hold_faults);

}  // namespace kalta::detect
