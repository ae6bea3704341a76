#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kalta/execution.hpp"
#include "watch/views.hpp"
#include "watch/yardstick.hpp"

namespace kalta::watching {

/// Good data, and how high its own windows score against the rest of it.
class Baseline {
 public:
  /// The fewest windows, end to end, that can show that.
  static constexpr std::int64_t fewest_windows = 10;

  /// Nothing if the series is constant, or has too few windows clear of gaps.
  static std::optional<Baseline> calibrate(Views views, const Execution& execution);

  [[nodiscard]] const Views& views() const { return views_; }
  [[nodiscard]] const Yardstick& yardstick() const { return yardstick_; }

  /// The score that so many samples of equally good data exceed, anywhere, with chance `rate`. It
  /// is never under the baseline's own highest.
  [[nodiscard]] double threshold(std::int64_t samples, double rate) const;

 private:
  Baseline(Views views, const Yardstick& yardstick, std::vector<double> maxima)
      : views_(std::move(views)), yardstick_(yardstick), maxima_(std::move(maxima)) {}

  Views views_;
  Yardstick yardstick_;
  /// The highest score in each window's length of the baseline, the highest first.
  std::vector<double> maxima_;
};

}  // namespace kalta::watching
