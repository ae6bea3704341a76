#pragma once

// Walks along adjacent diagonals, a diagonal to each vector lane. See kernels/join/walk.h.

#include <algorithm>
#include <cfloat>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/join/channels.h"

namespace kalta::cpu {

/// What a step into each window of a series needs.
struct WalkSteps {
  /// Adds window `i` of `side`. A grade of GRADE_GAP leaves it out, and it need then not exist.
  void append(const kernels::Metric& metric, const kernels::Side& side, std::int64_t i,
              std::uint8_t grade);
  /// Drops the first windows.
  void forget(std::int64_t count);
  void reserve(std::int64_t count);

  [[nodiscard]] kernels::WalkStep at(std::int64_t i) const { return {p[i], q[i], fall[i]}; }
  [[nodiscard]] bool are_all_walked(std::int64_t first, std::int64_t end) const {
    return unwalked_before[first] == unwalked_before[end];
  }

  std::vector<double> p;
  std::vector<double> q;
  std::vector<double> fall;
  /// 0 for a window that is walked, 1 for a constant one, and infinity for one that is left out.
  std::vector<double> apart;
  std::vector<std::int64_t> unwalked_before{0};
};

/// Lane d follows the diagonal d columns after that of lane 0.
struct alignas(64) Walks {
  static constexpr int width = 64;

  Walks() {
    for (int lane = 0; lane < width; ++lane) set(lane, kernels::broken_walk());
  }

  [[nodiscard]] kernels::Walk get(int lane) const {
    return {square[lane], error[lane], scale[lane]};
  }

  void set(int lane, kernels::Walk walk) {
    square[lane] = walk.square;
    error[lane] = walk.error;
    scale[lane] = walk.scale;
  }

  double square[width];
  double error[width];
  double scale[width];
};

/// The form in which walks read the distance that a pair must reach. No pair reaches a negative
/// one.
inline double walk_limit(const kernels::Metric& metric, double distance) {
  return distance < 0 ? -HUGE_VAL
                      : std::min(metric.normalize ? distance * distance : distance, DBL_MAX);
}

/// Whether a walk shows that its pair cannot reach such a limit.
inline bool is_ruled_out(kernels::Walk walk, bool normalize, double limit) {
  return walk.square - walk.error >
         (normalize ? limit : limit * walk.scale * std::fabs(limit * walk.scale));
}

class Examiner {
 public:
  /// Takes the pairs of a row that are not ruled out: a bit for each lane. It may lower limits and
  /// start walks afresh.
  virtual void examine(std::int64_t row, std::int64_t first_column, std::uint64_t lanes,
                       Walks& walks) = 0;

 protected:
  ~Examiner() = default;
};

struct DiagonalJob {
  bool normalize;
  const WalkSteps& rows;
  const WalkSteps& columns;
  /// A walk_limit for each window. A pair matters if it may reach either; the columns' may be null.
  const double* row_limits;
  const double* column_limits;
  std::int64_t first_row;
  std::int64_t end_row;
  /// The column - row of the first group's lane 0. Each later group lies its width further left.
  std::int64_t diagonal;
  /// A group joins in at the row at which it has a column from here on. It is at least the width.
  std::int64_t first_column;
};

/// Takes each group from the row before the job's first to its last.
void walk_diagonals(const DiagonalJob& job, std::span<Walks> groups, Examiner& examiner);

}  // namespace kalta::cpu
