#include "dimensionality/farthest.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace kalta::dimensionality {

/// One query. It ranks points by their cross product with the chord, which is their gap times a
/// constant, and is exact for whole numbers so that ties stay ties.
class FarthestFinder::Search {
 public:
  Search(const FarthestFinder& finder, std::int64_t first, std::int64_t last)
      : finder_(finder),
        first_(first),
        last_(last),
        x_(finder.line_.x[first]),
        y_(finder.line_.y[first]),
        run_(finder.line_.x[last] - x_),
        rise_(finder.line_.y[last] - y_),
        best_{0, first + 1} {
    if (finder.gap_ == Gap::vertical && run_ == 0) {
      // An upright chord has no height at other x, so gaps are taken from its start.
      run_ = 1;
      rise_ = 0;
    }
  }

  Farthest run() {
    const std::int64_t leaves = std::ssize(finder_.boxes_) / 2;
    // Start from the smallest box that holds the whole stretch.
    const int height = std::bit_width(
        static_cast<std::uint64_t>((first_ + 1) / leaf_points ^ (last_ - 1) / leaf_points));
    const std::int64_t points = leaf_points << height;
    visit((leaves + (first_ + 1) / leaf_points) >> height, (first_ + 1) / points * points, points);
    if (is_loop()) return best_;
    const double length = finder_.gap_ == Gap::vertical ? std::abs(run_) : std::hypot(run_, rise_);
    return {best_.gap / length, best_.point};
  }

 private:
  /// The ends of a closed loop make no line, so gaps are distances from that point.
  [[nodiscard]] bool is_loop() const { return run_ == 0 && rise_ == 0; }

  [[nodiscard]] double rank(double x, double y) const {
    if (is_loop()) return std::sqrt((x - x_) * (x - x_) + (y - y_) * (y - y_));
    return std::abs((y - y_) * run_ - (x - x_) * rise_);
  }

  /// Rounding keeps order, so no point of a box ranks above all its corners.
  [[nodiscard]] double bound(std::int64_t node) const {
    const Box& box = finder_.boxes_[node];
    return std::max({rank(box.left, box.bottom), rank(box.left, box.top),
                     rank(box.right, box.bottom), rank(box.right, box.top)});
  }

  [[nodiscard]] bool beats_best(double rank, std::int64_t point) const {
    return rank > best_.gap || (rank == best_.gap && point < best_.point);
  }

  void visit(std::int64_t node, std::int64_t start, std::int64_t points) {
    const std::int64_t begin = std::max(start, first_ + 1);
    const std::int64_t end = std::min(start + points, last_);
    if (begin >= end) return;
    if (points == leaf_points) {
      for (std::int64_t i = begin; i < end; ++i) {
        const double gap = rank(finder_.line_.x[i], finder_.line_.y[i]);
        if (beats_best(gap, i)) best_ = {gap, i};
      }
      return;
    }
    const double bounds[] = {bound(2 * node), bound(2 * node + 1)};
    const int likelier = bounds[1] > bounds[0] ? 1 : 0;
    for (const int half : {likelier, 1 - likelier}) {
      const std::int64_t half_start = start + half * points / 2;
      if (beats_best(bounds[half], half_start)) visit(2 * node + half, half_start, points / 2);
    }
  }

  const FarthestFinder& finder_;
  std::int64_t first_;
  std::int64_t last_;
  double x_;
  double y_;
  double run_;
  double rise_;
  Farthest best_;
};

FarthestFinder::FarthestFinder(const detail::Curve& line, Gap gap) : line_(line), gap_(gap) {
  const auto join = [](const Box& a, const Box& b) {
    return Box{std::min(a.left, b.left), std::max(a.right, b.right), std::min(a.bottom, b.bottom),
               std::max(a.top, b.top)};
  };
  const std::size_t leaves = std::bit_ceil(line.y.size() / leaf_points + 1);
  boxes_.assign(2 * leaves, {INFINITY, -INFINITY, INFINITY, -INFINITY});
  for (std::int64_t i = 0; i < line.size(); ++i) {
    Box& leaf = boxes_[leaves + i / leaf_points];
    leaf = join(leaf, {line.x[i], line.x[i], line.y[i], line.y[i]});
  }
  for (std::size_t node = leaves - 1; node > 0; --node) {
    boxes_[node] = join(boxes_[2 * node], boxes_[2 * node + 1]);
  }
}

Farthest FarthestFinder::between(std::int64_t first, std::int64_t last) const {
  return Search(*this, first, last).run();
}

}  // namespace kalta::dimensionality
