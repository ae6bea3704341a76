#pragma once

// Walks along diagonals of the distance matrix, a diagonal to each vector lane. As in
// kernels/profile/walk.h, each carries a bound on its own error, so it needs no knowledge of what
// is to come and cannot drift: a pair that it cannot rule out is handed back to be settled.
//
// A walk's sum is minus the correlation, or for plain distance the square. Lower is nearer.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

namespace kalta::cpu {

inline constexpr int group_size = 32;

/// What a step into each window needs.
struct Steps {
  /// Normalised: df and dg over the norm. Plain: the values that enter and leave.
  const double* p;
  const double* q;
  /// The norm before over this one; normalised only.
  const double* fall;
  /// Added to a sum before it is judged: infinity for a gap, and -1/2 for a constant window.
  const double* bias;
};

/// Adjacent diagonals, the longest lag first. A sum of NaN is always a suspect.
struct alignas(64) Walks {
  Walks() { std::ranges::fill(sum, NAN); }

  double sum[group_size];
  double error[group_size] = {};
};

/// The pairs of one row with the columns from `first_column` on.
struct Suspects {
  std::int64_t row;
  std::int64_t first_column;
  /// A bit for each that may matter.
  std::uint32_t lanes;
  /// The least that each biased sum can be.
  const double* low;
  double* sum;
  double* error;
};

class Examiner {
 public:
  /// It may lower ceilings and restart walks.
  virtual void examine(const Suspects& suspects) = 0;

 protected:
  ~Examiner() = default;
};

struct DiagonalJob {
  bool normalize;
  /// The first `group_size` windows are padding, and no row is compared with those alone.
  Steps steps;
  /// A pair is suspect if it may be under either. That of the columns may be null.
  const double* row_ceiling;
  const double* column_ceiling;
  std::int64_t first_row;
  std::int64_t end_row;
  /// Of the first group.
  std::int64_t least_lag;
};

/// Takes each group from the row before the job's first to its last.
void walk_diagonals(const DiagonalJob& job, std::span<Walks> groups, Examiner& examiner);

}  // namespace kalta::cpu
