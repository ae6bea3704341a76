#pragma once

// What the planner asks of a back end.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "backend/join/geometry.hpp"
#include "backend/join/precision.hpp"
#include "backend/join/screen_plan.hpp"
#include "kernels/join/channels.h"
#include "kernels/join/tally.h"
#include "runtime/monitor.hpp"

namespace kalta::join {

/// One side of a tile, with LEAD_WINDOWS before it.
struct TileSide {
  Side side{};
  std::int64_t k = 1;
  /// `k` for each window, in order. A search lowers them. In a tally they are the totals or, for
  /// KEEP_GREATEST, the parts of a cell's number.
  std::span<std::uint64_t> ranks;
  /// Whether any rank is above 0.
  bool seeks = false;
  /// For KEEP_GREATEST: the tile's cells, which both sides share, and a window's line of them.
  std::span<std::int64_t> cells;
  kernels::Line line{};

  [[nodiscard]] std::uint64_t rank_to_beat(std::int64_t i) const { return ranks[i * k + k - 1]; }

  /// Returns whether the rank is new and among window i's best.
  bool offer(std::int64_t i, std::uint64_t rank) const {  // NOLINT(modernize-use-nodiscard)
    if (rank >= rank_to_beat(i)) return false;
    const std::span<std::uint64_t> row = ranks.subspan(i * k, k);
    const auto place = std::lower_bound(row.begin(), row.end() - 1, rank);
    if (*place == rank) return false;
    std::copy_backward(place, row.end() - 1, row.end());
    *place = rank;
    return true;
  }
};

/// One pass over some of a tile's pairs.
struct Sweep {
  /// The arithmetic to use. GRADE_RESTART walks each diagonal on its own.
  std::int32_t grade = 0;
  /// Which of the tile's two sides gives the rows, and which the columns.
  std::int32_t row_side = 0;
  std::int32_t column_side = 0;
  kernels::Selection rows{};
  kernels::Selection columns{};
  kernels::Layout layout{};
  /// The first row of each strip, in order, for a whole number of bands.
  std::vector<std::int32_t> strips;
  /// About how many pairs it is about.
  double pairs = 0;
  /// Whether a pair that could matter only to its column may be passed over.
  bool serves_rows_alone = false;
};

/// The block of a kernel.
struct Shape {
  std::int32_t strips = 1;
  std::int32_t width = 1;
  /// How many times taller than a sweep's the strips of a walk may be.
  std::int32_t walk_stretch = 1;
};

/// What a sweep has done so far.
struct Effort {
  double cells = 0;
  /// Pairs that the filter could not rule out.
  double suspects = 0;
  /// Pairs that were measured directly.
  double measured = 0;

  Effort& operator+=(const Effort& other) {
    cells += other.cells;
    suspects += other.suspects;
    measured += other.measured;
    return *this;
  }
};

/// What does not change during a job.
struct Settings {
  Metric metric{};
  std::int64_t k = 1;
  Reach reach;
  /// Of any tile, without the lead.
  std::int64_t longest_side = 0;
  /// Empty unless the device tries a screen before it sweeps.
  std::vector<ScreenPlan> screens;
  /// A tally's sweeps are in float64 or walks, between two sides, and never give up.
  kernels::Tally tally{};
  /// The most that a tile of a tally has.
  std::int64_t cells = 0;
  /// With a count of 0 unless it is a join of channels.
  kernels::ChannelRule channels{};

  [[nodiscard]] bool tallies() const { return tally.keeps != kernels::KEEP_NEAREST; }
};

/// Whether a sweep over so many windows passes on so many pairs that the next grade would be
/// faster.
inline bool is_flooded(const Effort& effort, std::int32_t grade, const Settings& settings,
                       std::int64_t windows) {
  // Costs are in cells of a float32 sweep. The allowance is for the true improvements, all of which
  // are measured if a window has several neighbors.
  const auto neighbors = static_cast<double>(windows * settings.k);
  const double suspects = effort.suspects - 256 * neighbors;
  const double measured = effort.measured - (settings.k == 1 ? 4 : 64) * neighbors;
  if (grade != kernels::GRADE_FLOAT32)
    return 4 * suspects > effort.cells ||
           (settings.metric.window + 64) * measured > 8 * effort.cells;
  return 128 * suspects > effort.cells ||
         2 * (settings.metric.window + 64) * measured > effort.cells;
}

/// The most pairs that are cheaper to measure than to tell apart at the next grade. With a long
/// window, float32 leaves a smooth series with many in doubt, and float64 a nearly straight one.
inline double worth_measuring(const Sweep& sweep, const Settings& settings, std::int64_t windows) {
  if (settings.k > 1) return HUGE_VAL;
  return static_cast<double>(windows) + (sweep.grade == kernels::GRADE_FLOAT32 ? 1 : 4) *
                                            sweep.pairs / (settings.metric.window + 64);
}

/// For each side of a tile, the windows for which a screen did not search, in order.
using Leftovers = std::array<std::vector<Range>, 2>;

/// Searches one tile at a time, for one thread.
class Searcher {
 public:
  Searcher() = default;
  Searcher(const Searcher&) = delete;
  Searcher& operator=(const Searcher&) = delete;
  virtual ~Searcher() = default;

  [[nodiscard]] virtual Shape shape(std::int32_t grade) const = 0;

  /// Starts on a tile: its rows and its columns, or the one side of a triangle. They stay valid
  /// until `finish`.
  virtual void start(std::span<const TileSide> sides) = 0;

  /// Returns false if it gave up because it was flooded. A walk never does.
  virtual bool sweep(const Sweep& sweep, Effort& effort, runtime::Monitor& monitor) = 0;

  /// Covers the pairs of a float64 sweep, which needs no strips or blocks, by a screen. Returns
  /// nothing if it has none, or gave up.
  virtual std::optional<Leftovers> screen(const Sweep& /*sweep*/, Effort& /*effort*/,
                                          runtime::Monitor& /*monitor*/) {
    return std::nullopt;
  }

  /// Leaves the results in the sides' ranks.
  virtual void finish() = 0;
};

}  // namespace kalta::join
