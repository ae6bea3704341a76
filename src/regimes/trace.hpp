#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace kalta::regimes {

struct Point {
  /// In samples.
  double time = 0;
  double value = 0;
};

/// One quantity over time. Gaps are left out.
using Trace = std::vector<Point>;

/// The mean of each `block` samples, at the mean time of those that are present.
Trace block_means(std::span<const double> values, std::int64_t block);

/// Removes the points far outside the quartiles of the `4 * shortest` around them: spikes, and
/// excursions briefer than `shortest`. Steps, ramps and peaks stay whole.
void drop_outliers(Trace& trace, std::int64_t shortest);

/// The sums that give a least-squares line. Times and values should be near 0.
struct LineFit {
  void add(double time, double value);
  [[nodiscard]] LineFit without(const LineFit& part) const;

  [[nodiscard]] double mean() const { return values / count; }
  [[nodiscard]] double mean_time() const { return times / count; }
  [[nodiscard]] double time_scatter() const { return time_squares - times * mean_time(); }
  [[nodiscard]] double covariation() const { return products - times * mean(); }
  [[nodiscard]] double slope() const { return covariation() / time_scatter(); }
  [[nodiscard]] double at(double time) const { return mean() + slope() * (time - mean_time()); }
  /// The sum of squares about the mean, and about the line.
  [[nodiscard]] double scatter() const { return squares - values * mean(); }
  [[nodiscard]] double residual() const { return scatter() - slope() * covariation(); }

  double count = 0;
  double times = 0;
  double values = 0;
  double time_squares = 0;
  double products = 0;
  double squares = 0;
};

/// The line through `points`, with `origin` subtracted from each.
LineFit fit_line(std::span<const Point> points, Point origin);

}  // namespace kalta::regimes
