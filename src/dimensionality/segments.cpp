#include <cmath>

#include "core/numbers.hpp"
#include "dimensionality/lines.hpp"
#include "kalta/dimensionality.hpp"

namespace kalta::dimensionality {
namespace {

/// A segment's own least-squares line, from which its error follows in constant time. Errors are
/// built up from squares alone, since sums of y^2 and x y would cancel on a steep line.
struct Fit {
  Segment segment;
  /// The mean point, measured from the first.
  double x = 0;
  double y = 0;
  /// The sum of the squares of x about its mean.
  double spread = 0;
  double slope = 0;
  /// The sum of the squared gaps to this line.
  double residual = 0;

  [[nodiscard]] double count() const {
    return static_cast<double>(segment.last - segment.first + 1);
  }
};

Fit single_point(std::int64_t point) { return {.segment = {point, point}}; }

Fit joined(const detail::Curve& line, const Fit& a, const Fit& b) {
  const double run = (line.x[b.segment.first] - line.x[a.segment.first]) + (b.x - a.x);
  const double rise = (line.y[b.segment.first] - line.y[a.segment.first]) + (b.y - a.y);
  Fit both{.segment = {a.segment.first, b.segment.last}};
  both.x = a.x + run * b.count() / both.count();
  both.y = a.y + rise * b.count() / both.count();
  const double weight = a.count() * b.count() / both.count();
  both.spread = a.spread + b.spread + weight * run * run;
  if (both.spread > 0) {
    both.slope = (a.spread * a.slope + b.spread * b.slope + weight * run * rise) / both.spread;
  }
  both.residual = a.residual + b.residual + a.spread * square(a.slope - both.slope) +
                  b.spread * square(b.slope - both.slope) +
                  weight * square(rise - both.slope * run);
  return both;
}

double chord_error(const detail::Curve& line, const Fit& fit) {
  const auto [first, last] = fit.segment;
  const double run = line.x[last] - line.x[first];
  const double slope = run == 0 ? 0 : (line.y[last] - line.y[first]) / run;
  const double error = fit.residual + fit.spread * square(fit.slope - slope) +
                       fit.count() * square(fit.y - slope * fit.x);
  // Whole-numbered data often gives errors that tie, with each other or with the limit. Dropping
  // the last bits, which are rounding, lets them.
  constexpr double splitter = 0x1p13 + 1;
  const double raised = error * splitter;
  return std::isfinite(raised) ? raised - (raised - error) : INFINITY;
}

Segments slide(const detail::Curve& line, double max_error) {
  Segments segments;
  for (std::int64_t next = 0; next < line.size();) {
    Fit fit = single_point(next);
    for (++next; next < line.size(); ++next) {
      const Fit longer = joined(line, fit, single_point(next));
      if (chord_error(line, longer) >= max_error) break;
      fit = longer;
    }
    segments.push_back(fit.segment);
  }
  return segments;
}

Segments join_from_the_bottom(const detail::Curve& line, double max_error,
                              std::int64_t min_segments, runtime::Monitor& monitor) {
  std::vector<Fit> fits;
  for (std::int64_t i = 0; i < line.size(); i += 2) {
    const Fit first = single_point(i);
    fits.push_back(i + 1 < line.size() ? joined(line, first, single_point(i + 1)) : first);
  }
  const std::int64_t size = std::ssize(fits);
  // An item's cost is that of joining it to the one before.
  Chain chain(size);
  const auto join_back = [&](std::int64_t item) {
    return joined(line, fits[chain.before(item)], fits[item]);
  };
  const auto measure = [&](std::int64_t item) {
    if (item > 0 && item < size) chain.set_cost(item, chord_error(line, join_back(item)));
  };
  for (std::int64_t item = 0; item < size; ++item) measure(item);
  for (std::int64_t left = size; left > min_segments && chain.least_cost() < max_error; --left) {
    monitor.poll();
    const std::int64_t item = chain.cheapest();
    fits[chain.before(item)] = join_back(item);
    chain.remove(item);
    measure(chain.before(item));
    measure(chain.after(item));
  }
  Segments segments;
  for (std::int64_t item = 0; item < size; item = chain.after(item)) {
    segments.push_back(fits[item].segment);
  }
  return segments;
}

}  // namespace

std::vector<Segments> pla_sliding_window(const BatchView& rows, double max_error,
                                         const BatchView& x, const Execution& execution) {
  constexpr std::string_view name = "pla_sliding_window";
  check_at_least(name, "max_error", max_error, 0);
  std::vector<Segments> segments(rows.size());
  for_each_line(name, rows, x, execution, [&](std::int64_t row, const auto& line, auto&) {
    segments[row] = slide(line, max_error);
  });
  return segments;
}

std::vector<Segments> pla_bottom_up(const BatchView& rows, double max_error,
                                    std::int64_t min_segments, const BatchView& x,
                                    const Execution& execution) {
  constexpr std::string_view name = "pla_bottom_up";
  check_at_least(name, "max_error", max_error, 0);
  check_at_least(name, "min_segments", static_cast<double>(min_segments), 1);
  std::vector<Segments> segments(rows.size());
  for_each_line(name, rows, x, execution, [&](std::int64_t row, const auto& line, auto& monitor) {
    segments[row] = join_from_the_bottom(line, max_error, min_segments, monitor);
  });
  return segments;
}

}  // namespace kalta::dimensionality
