#include <algorithm>
#include <cmath>
#include <limits>
#include <queue>

#include "dimensionality/farthest.hpp"
#include "dimensionality/lines.hpp"
#include "kalta/dimensionality.hpp"

namespace kalta::dimensionality {
namespace {

/// A stretch of the line, and where it would be split.
struct Stretch {
  Farthest split;
  std::int64_t first;
  std::int64_t last;

  /// Whether it is split later than `other`.
  bool operator<(const Stretch& other) const {
    return split.gap != other.split.gap ? split.gap < other.split.gap : first > other.first;
  }
};

/// From the two ends, adds the farthest point while there are fewer than `points` and its gap is
/// above `least_gap`.
Positions split_from_the_top(const detail::Curve& line, Gap gap, std::int64_t points,
                             double least_gap, runtime::Monitor& monitor) {
  if (line.size() < 2) return Positions(line.size(), 0);
  const FarthestFinder finder(line, gap);
  std::priority_queue<Stretch> stretches;
  const auto consider = [&](std::int64_t first, std::int64_t last) {
    if (last - first < 2) return;
    const Farthest split = finder.between(first, last);
    if (split.gap > least_gap) stretches.push({split, first, last});
  };
  Positions kept = {0, line.size() - 1};
  consider(0, line.size() - 1);
  while (std::ssize(kept) < points && !stretches.empty()) {
    monitor.poll();
    const Stretch stretch = stretches.top();
    stretches.pop();
    kept.push_back(stretch.split.point);
    consider(stretch.first, stretch.split.point);
    consider(stretch.split.point, stretch.last);
  }
  std::ranges::sort(kept);
  return kept;
}

Positions drop_small_triangles(const detail::Curve& line, std::int64_t points,
                               runtime::Monitor& monitor) {
  Chain chain(line.size());
  const auto measure = [&](std::int64_t point) {
    if (point == 0 || point == line.size() - 1) return;
    const std::int64_t a = chain.before(point);
    const std::int64_t b = chain.after(point);
    const double twice_the_area = std::abs((line.x[b] - line.x[a]) * (line.y[point] - line.y[a]) -
                                           (line.y[b] - line.y[a]) * (line.x[point] - line.x[a]));
    // An infinite cost is for the ends alone, which are never dropped.
    chain.set_cost(point, std::fmin(twice_the_area, std::numeric_limits<double>::max()));
  };
  for (std::int64_t point = 0; point < line.size(); ++point) measure(point);
  for (std::int64_t left = line.size(); left > points; --left) {
    monitor.poll();
    const std::int64_t point = chain.cheapest();
    chain.remove(point);
    measure(chain.before(point));
    measure(chain.after(point));
  }
  Positions kept;
  for (std::int64_t point = 0; point < line.size(); point = chain.after(point)) {
    kept.push_back(point);
  }
  return kept;
}

}  // namespace

std::vector<Positions> pip(const BatchView& rows, std::int64_t points, const BatchView& x,
                           const Execution& execution) {
  check_at_least("pip", "points", static_cast<double>(points), 2);
  std::vector<Positions> kept(rows.size());
  for_each_line("pip", rows, x, execution, [&](std::int64_t row, const auto& line, auto& monitor) {
    kept[row] = split_from_the_top(line, Gap::vertical, points, -1, monitor);
  });
  return kept;
}

std::vector<Positions> ramer_douglas_peucker(const BatchView& rows, double epsilon,
                                             const BatchView& x, const Execution& execution) {
  constexpr std::string_view name = "ramer_douglas_peucker";
  check_at_least(name, "epsilon", epsilon, 0);
  std::vector<Positions> kept(rows.size());
  for_each_line(name, rows, x, execution, [&](std::int64_t row, const auto& line, auto& monitor) {
    kept[row] = split_from_the_top(line, Gap::perpendicular, line.size(), epsilon, monitor);
  });
  return kept;
}

std::vector<Positions> visvalingam(const BatchView& rows, std::int64_t points, const BatchView& x,
                                   const Execution& execution) {
  constexpr std::string_view name = "visvalingam";
  check_at_least(name, "points", static_cast<double>(points), 2);
  std::vector<Positions> kept(rows.size());
  for_each_line(name, rows, x, execution, [&](std::int64_t row, const auto& line, auto& monitor) {
    kept[row] = drop_small_triangles(line, points, monitor);
  });
  return kept;
}

}  // namespace kalta::dimensionality
