#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "regimes/plan.hpp"
#include "regimes/regimes.hpp"

namespace kalta::regimes {

struct ShapeOptions {
  /// The fewest samples in a regime.
  std::int64_t shortest = 0;
  /// 0 if there is none.
  std::int64_t period = 0;
  /// People's weekly habits shift a little with every season and holiday, so slight changes in such
  /// a series are not listed.
  bool follows_week = false;
};

/// The places that few windows look across for their nearest neighbors. The idea is that of FLUSS
/// and ClaSP. Gaps are closed up.
std::vector<Boundary> find_shape_changes(std::span<const double> values,
                                         const ShapeOptions& options, const Plan& plan,
                                         const Execution& execution);

}  // namespace kalta::regimes
