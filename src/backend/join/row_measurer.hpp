#pragma once

// What a search asks of a back end: one window against many. See kernels/join/rows.h.

#include <cstdint>
#include <span>
#include <string_view>

#include "backend/join/geometry.hpp"

namespace kalta::join {

struct RowJob {
  std::string_view operation;
  Metric metric;
  /// Its windows, by position. It must outlive the measurer.
  Side series;
  /// For MPdist, the windows in a stretch.
  std::int64_t parts = 1;
  /// For warping.
  std::int64_t band = 0;

  /// Successive blocks of stretches measure `parts - 1` columns twice.
  [[nodiscard]] std::int64_t stretches_a_block() const { return 4 * parts + 256; }
};

/// Values, and the least and greatest within the band of each.
struct Enveloped {
  const double* value;
  const double* lower;
  const double* upper;
};

/// Distances are in the engine's units, and have the same bits on every device. Use it inside an
/// arena. Every call polls.
class RowMeasurer {
 public:
  virtual ~RowMeasurer() = default;

  /// Whether any threads may call it at once, and not only the one that made it.
  [[nodiscard]] virtual bool is_shared() const = 0;

  /// From one window of `query` to each of the series.
  virtual void measure(const Side& query, std::int64_t position, std::span<double> distances) = 0;

  /// The MPdist of this rank, from the series' stretch at `start` to each of its stretches.
  virtual void measure_stretches(std::int64_t start, std::int64_t rank,
                                 std::span<double> distances) = 0;

  /// A lower bound on the warped distance from a shape, in its frame, to each window; infinity for
  /// a gap. Devices may differ in how tight it is.
  virtual void bound_warps(const Enveloped& shape, std::span<double> bounds) = 0;

  /// Sets distances[start] for each of `starts`, which rise. One that exceeds `farthest` may be
  /// left as it is.
  virtual void measure_warps(const Enveloped& shape, std::span<const std::int64_t> starts,
                             double farthest, double* distances) = 0;
};

}  // namespace kalta::join
