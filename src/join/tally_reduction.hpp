#pragma once

// Joins that add up whole numbers. See kernels/join/tally.h.

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "join/reduction.hpp"

namespace kalta::join {

/// Divides the windows of a series evenly. The join may hold only a stretch of them.
struct Bins {
  std::int64_t count = 1;
  std::int64_t windows = 1;
  /// The position of the join's first window.
  std::int64_t first = 0;

  [[nodiscard]] std::int64_t of(std::int64_t slot) const {
    return (slot - kernels::LEAD_WINDOWS + first) * count / windows;
  }
};

struct TallyRule {
  /// A plain `farthest` is in the caller's units, and a normalised one in the engine's.
  kernels::Tally tally{};
  /// A window is swept only if the error in its squares is under this share of `farthest` squared.
  double tolerance = 0;
  /// For KEEP_GREATEST: those of the rows and of the columns. They must be alike in a self-join.
  std::array<Bins, 2> bins{};
};

struct Tallied {
  /// Each window's total, or the cells row by row.
  std::vector<std::int64_t> kept;
  /// The totals of the second series, in a mutual join.
  std::vector<std::int64_t> second;
  Report report;
};

Tallied take_tally(const Request& request, const TallyRule& rule, const Execution& execution,
                   const Tuning& tuning = {});

}  // namespace kalta::join
