#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "backend/join/searcher.hpp"
#include "join/device_share.hpp"

namespace kalta::join {

/// What each grade of sweep did, and last the screen, those that gave up included.
using Efforts = std::array<Effort, kernels::GRADE_RESTART + 2>;

inline Efforts& operator+=(Efforts& total, const Efforts& more) {
  for (std::size_t grade = 0; grade < total.size(); ++grade) total.at(grade) += more.at(grade);
  return total;
}

struct TileTask {
  /// Rows and columns, or one side that is both.
  std::span<const TileSide> sides;
  /// In the sides' own positions.
  Zone excluded;
  /// Whether the pairs on and below the main diagonal are excluded, or mirror the rest.
  bool is_triangle = false;
  /// No sweep uses a cheaper one.
  std::int32_t least_grade = 0;
  /// The side with more gaps. Sweeps can pass over rows, so it serves as those.
  std::int32_t sparse_side = 0;
};

/// The direct sum that starts a diagonal, in steps: it is `window` multiply-adds, and a step about
/// four.
inline double start_cost(const Metric& metric) { return metric.window / 3.0 + 16; }

/// Covers every pair of a tile with sweeps, each at the cheapest grade that its windows allow.
Efforts search_tile(const TileTask& task, const DeviceShare& share, Searcher& searcher,
                    runtime::Monitor& monitor);

}  // namespace kalta::join
