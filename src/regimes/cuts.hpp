#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "regimes/arcs.hpp"
#include "regimes/crossings.hpp"
#include "regimes/search.hpp"
#include "regimes/shape.hpp"

namespace kalta::regimes {

/// The points in a join that takes a closer look at part of a series.
constexpr std::int64_t closer_points = 1024;

/// The arcs of a whole series on every scale, and the tests of cuts that read them. Neighboring
/// scales are pooled into bands, and a split's `model` is the first scale of its band.
class CutJudge {
 public:
  /// `series` and `execution` must outlive it.
  CutJudge(const RunningSums& series, const ShapeOptions& options, const Plan& plan,
           const Execution& execution);

  /// The most significant cut of `interval` on any band, if one passes.
  std::optional<Split> best_split(Interval interval);

  /// Excerpts place a change only to within a few of their strides. This looks again, ever closer,
  /// by joins of `points`.
  [[nodiscard]] std::int64_t place(const Split& split, std::int64_t points) const;

  /// A season changes a shape as much as a new regime does, but hardly at all over a short stretch.
  /// So where a season shows, the change must also show in its near surroundings alone.
  [[nodiscard]] bool is_abrupt(const Split& split, std::int64_t at, std::int64_t points) const;

  [[nodiscard]] double separation(const Split& split) const;

 private:
  [[nodiscard]] bool is_change(const Crossings& crossings) const;
  /// The scales from `first` on that fit into `interval`.
  [[nodiscard]] std::span<const Arcs> band(std::int64_t first, Interval interval) const;
  /// The split's band, less the scales that are too long for its shorter side, where they have few
  /// arcs whether or not anything changes.
  [[nodiscard]] std::span<const Arcs> witnesses(const Split& split) const;
  /// Where regimes recur, most arcs leave the interval and too few remain to pass the test. A join
  /// of the interval alone keeps them all.
  std::optional<Split> retried(Split split, Interval allowed);

  const RunningSums& series_;
  const Execution& execution_;
  ShapeOptions options_;
  std::vector<Arcs> arcs_;
  std::int64_t spare_joins_ = 0;
};

}  // namespace kalta::regimes
