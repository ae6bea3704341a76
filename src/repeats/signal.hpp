#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/values.hpp"

namespace kalta::repeats {

/// A window as `count` means of `step` samples each.
struct Grain {
  std::int64_t step = 1;
  std::int64_t count = 0;

  /// The coarsest that leaves at least `fewest` means in a window of `length` samples.
  static Grain coarsest(std::int64_t length, std::int64_t fewest);
};

/// A series whose means can be read at any place and grain.
class Signal {
 public:
  explicit Signal(std::span<const double> values);

  [[nodiscard]] std::int64_t size() const { return std::ssize(values_); }

  /// Whether these samples exist, and none is a gap.
  [[nodiscard]] bool is_whole(std::int64_t start, std::int64_t length) const;
  /// Whether they are whole, and not mostly in a run of equal values as long as themselves.
  [[nodiscard]] bool can_occur(std::int64_t start, std::int64_t length) const;

  /// The mean of `step` whole samples, less a constant of the series.
  [[nodiscard]] double mean(std::int64_t start, std::int64_t step) const {
    if (step == 1) return values_[start] - centre_;
    return (sums_[start + step] - sums_[start]) / static_cast<double>(step);
  }
  /// Such means one after another, and NaN for those that are not whole.
  [[nodiscard]] std::vector<double> means(std::int64_t start, Grain grain) const;
  [[nodiscard]] std::vector<double> means(std::int64_t step) const {
    return means(0, {step, size() / step});
  }

 private:
  std::span<const double> values_;
  /// Taken out of the sums, which would otherwise lose a small signal to its offset.
  double centre_;
  std::vector<double> sums_;
  std::vector<detail::Run> gaps_;
  std::vector<detail::Run> stuck_runs_;
};

}  // namespace kalta::repeats
