#pragma once

#include <cstdint>
#include <vector>

#include "regression/curve.hpp"

namespace kalta::dimensionality {

/// How the distance from a point to a chord is measured.
enum class Gap { vertical, perpendicular };

/// The point between two others that is farthest from their chord.
struct Farthest {
  double gap;
  std::int64_t point;
};

/// Finds such points through a tree of bounding boxes. A plain scan would take quadratic time on a
/// square wave or a sawtooth, where each split takes only one tooth off the stretch.
class FarthestFinder {
 public:
  /// `line` must outlive it.
  FarthestFinder(const detail::Curve& line, Gap gap);

  /// There is at least one point between `first` and `last`. Ties go to the earliest.
  [[nodiscard]] Farthest between(std::int64_t first, std::int64_t last) const;

 private:
  struct Box {
    double left;
    double right;
    double bottom;
    double top;
  };
  class Search;

  static constexpr std::int64_t leaf_points = 32;

  const detail::Curve& line_;
  Gap gap_;
  /// Box i holds boxes 2i and 2i + 1; the second half hold leaf_points each.
  std::vector<Box> boxes_;
};

}  // namespace kalta::dimensionality
