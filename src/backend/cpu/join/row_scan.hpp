#pragma once

// The nearest neighbor of a single window, by Fourier transforms in float32. A vector's lanes hold
// different blocks of the series, two to each complex number, so a transform needs no shuffles.
// The transforms only rule columns out, under a bound on their error; the rest are measured.

#include <complex>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/join/geometry.hpp"
#include "runtime/array.hpp"

namespace kalta::cpu {

/// A row's turn with some groups of columns.
struct RowVisit {
  std::int64_t row = 0;
  /// Turns go round the groups in an order that spreads them, and a whole round meets each once.
  std::int64_t first_turn = 0;
  std::int64_t turns = 0;
  /// No column further than this matters. The scan lowers it.
  double limit = 0;
  /// The nearest that was measured, if any.
  std::int64_t key = INT64_MAX;
  std::int64_t column = -1;
};

/// The columns of a join, transformed. Constant windows and gaps are never found.
struct RowScan {
  /// It uses the threads of the arena.
  RowScan(const kernels::Metric& metric, const kernels::Side& columns);

  /// About how long a row takes for each column. See join/costs.hpp.
  static double column_cost(std::int64_t window, std::int64_t columns);

  /// Returns what it cost, in the same units. It is quickest for `lanes` visits with the same
  /// turns.
  double scan(const kernels::Side& rows, join::Zone excluded, std::span<RowVisit> visits) const;

  struct Block {
    /// Its values less `level`, times `scale`, have a norm of at most 1.
    double level;
    double scale;
  };

  kernels::Metric metric;
  kernels::Side columns;
  std::int64_t lanes;
  /// Of a transform, and the windows that a block holds.
  std::int64_t length;
  std::int64_t step;
  /// Each has 2 * lanes blocks. The arrays below have a number for each of those side by side.
  std::int64_t groups;
  std::vector<std::complex<float>> roots;
  std::vector<Block> blocks;
  runtime::Array<float> spectra;
  /// In a block's units: the reciprocal of each window's norm, or for plain distance its square.
  runtime::Array<float> norms;
  /// For plain distance, each mean times the root of the window.
  runtime::Array<float> means;
};

}  // namespace kalta::cpu
