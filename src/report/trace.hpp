#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

namespace kalta::report {

/// The least and the greatest finite value of a stretch, or NaN.
struct Extremes {
  double low = NAN;
  double high = NAN;

  void add(Extremes other) {
    if (!(low <= other.low) && !std::isnan(other.low)) low = other.low;
    if (!(high >= other.high) && !std::isnan(other.high)) high = other.high;
  }
};

/// Values whose extremes are quick to find over any stretch. Infinity counts as a gap.
class Trace {
 public:
  Trace() = default;
  explicit Trace(std::vector<double> values);

  [[nodiscard]] std::int64_t size() const { return std::ssize(values_); }
  [[nodiscard]] std::span<const double> values() const { return values_; }
  /// With NaN for what lies beyond either end.
  [[nodiscard]] std::vector<double> padded(std::int64_t first, std::int64_t length) const;
  [[nodiscard]] Extremes extremes(std::int64_t begin, std::int64_t end) const;

 private:
  std::vector<double> values_;
  std::vector<Extremes> blocks_;
};

}  // namespace kalta::report
