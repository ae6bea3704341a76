#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "kernels/join/side.h"

namespace kalta::join {

enum class Screening { never, where_it_pays, always };

/// Controls for tests and benchmarks. None of them changes the result.
struct Tuning {
  /// Sweep with no cheaper arithmetic than this.
  std::int32_t least_grade = kernels::GRADE_FLOAT32;
  /// For float64 sweeps.
  bool tensor_cores = true;
  Screening screening = Screening::where_it_pays;
  /// Use only this one of `plan_screens`, or the last.
  std::optional<std::size_t> screen_plan;
  /// For the CPU's ways of avoiding most pairs.
  Screening pruning = Screening::where_it_pays;
  double most_tile_cells = std::numeric_limits<double>::infinity();
};

}  // namespace kalta::join
