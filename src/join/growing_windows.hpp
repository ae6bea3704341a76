#pragma once

#include <cstdint>
#include <span>

#include "backend/cpu/join/diagonals.hpp"
#include "join/moments.hpp"
#include "join/windows.hpp"

namespace kalta::join {

/// The windows of a series that grows at one end and may be cut at the other. A window's slot is
/// its position among those kept, plus `lead`.
class GrowingWindows {
 public:
  /// Slots before the first window, which a group of diagonals may read. They are gaps at first.
  static constexpr std::int64_t lead = cpu::Walks::width;

  GrowingWindows(std::int64_t window, bool normalize, bool skip_constant);

  /// The values are divided by 2 to this power.
  [[nodiscard]] int exponent() const { return exponent_; }
  /// It breaks any walks, and changes the unit of plain distances.
  void set_exponent(int exponent);

  /// It takes constant time for each value, on average.
  void append(std::span<const double> values);
  /// Drops the oldest slots, so that every other one falls by `count`.
  void forget(std::int64_t count);

  [[nodiscard]] std::int64_t slots() const { return windows_.size(); }
  [[nodiscard]] const Metric& metric() const { return metric_; }
  /// Indexed by slot.
  [[nodiscard]] Side side() const {
    return {windows_.value.data(), windows_.mean.data(),
            windows_.norm.data(),  nullptr,
            windows_.grade.data(), slots()};
  }
  [[nodiscard]] const cpu::WalkSteps& steps() const { return steps_; }

  /// The distance of the pair that a walk has reached, in the engine's units. If the walk's error
  /// is too wide for that, it measures the pair and starts the walk afresh.
  double resolve(std::int64_t row, std::int64_t column, cpu::Walks& walks, int lane) const;

  /// The walk_limit of a pair that improves on `distance` by enough to matter.
  [[nodiscard]] double limit_to_beat(double distance) const {
    const double lowered =
        metric_.normalize ? distance - 2 * accuracy_ : distance * (1 - 2 * accuracy_);
    return cpu::walk_limit(metric_, lowered > 0 ? lowered : -1);
  }

  /// A public distance is one in the engine's units times this.
  [[nodiscard]] double unit() const { return unit_; }

 private:
  void add_window();

  Metric metric_;
  bool skip_constant_;
  /// The future is unknown. This gives ordinary values room on both sides.
  int exponent_ = -72;
  double unit_;
  /// What a distance may be off by.
  double accuracy_;
  /// Each gap is filled by the value before it.
  Windows windows_;
  RollingMoments moments_;
  cpu::WalkSteps steps_;
  /// The finite values in a row at the end.
  std::int64_t finite_run_ = 0;
};

}  // namespace kalta::join
