#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "backend/cpu/mining/diagonals.hpp"
#include "kernels/profile/side.h"
#include "mining/operation.hpp"

namespace kalta::mining {

/// A series that grows at one end and may be cut at the other, with what a walk along a diagonal
/// needs of each window. A window's *slot* is its position among those kept, plus `lead`.
class Tape {
 public:
  /// Slots before the first window, which a group of diagonals may read. They are gaps at first.
  static constexpr std::int64_t lead = cpu::group_size;

  /// Refuses a value that is too large for a tape.
  static void check_sizes(const Operation& operation, const SeriesView& values);
  /// What to count a series from: 0, or its first value if that is an integer beyond float64's
  /// digits, such as a time in nanoseconds.
  static double origin_of(const SeriesView& values);
  /// Appends the values, less `origin`, to `out`.
  static void convert(const SeriesView& values, double origin, std::vector<double>& out);

  Tape(std::int64_t window, bool normalize, bool skip_constant);

  /// It takes constant time for each value, on average.
  void append(std::span<const double> values);
  /// Drops the oldest slots, so that every other one falls by `count`.
  void forget(std::int64_t count);

  [[nodiscard]] std::int64_t slots() const { return std::ssize(grade_); }
  [[nodiscard]] bool is_gap(std::int64_t slot) const { return grade_[slot] == kernels::GRADE_GAP; }
  [[nodiscard]] const kernels::Metric& metric() const { return metric_; }
  /// Indexed by slot.
  [[nodiscard]] kernels::Side side() const {
    return {value_.data(), mean_.data(), norm_.data(), nullptr, grade_.data(), slots()};
  }
  [[nodiscard]] cpu::Steps steps() const {
    return {p_.data(), q_.data(), fall_.data(), bias_.data()};
  }

  /// The distance of the pair that a walk has reached, in the engine's units. If the walk's error
  /// is too wide for that, it measures the pair and starts the walk afresh.
  double resolve(std::int64_t row, std::int64_t column, double& sum, double& error) const;

  /// A pair whose distance is not below this improves on `distance` by too little to matter.
  /// Negative if none can.
  [[nodiscard]] double to_beat(double distance) const {
    const double lowered = metric_.normalize ? distance - tolerance_ : distance * (1 - tolerance_);
    return lowered > 0 ? lowered : -1;
  }
  /// That distance as a walk's sum.
  [[nodiscard]] double ceiling(double distance) const;

  /// A public distance is one in the engine's units times this.
  [[nodiscard]] double unit() const { return unit_; }

 private:
  struct Sums {
    long double values = 0;
    long double squares = 0;
  };

  void add_window();
  void add_step(std::int64_t slot);

  kernels::Metric metric_;
  bool skip_constant_;
  double unit_;
  double tolerance_;

  /// Scaled, and with each gap filled by the value before it.
  std::vector<double> value_;
  std::vector<double> mean_;
  std::vector<double> norm_;
  std::vector<std::uint8_t> grade_;
  std::vector<double> p_;
  std::vector<double> q_;
  std::vector<double> fall_;
  std::vector<double> bias_;

  /// The finite values in a row at the end.
  std::int64_t finite_run_ = 0;
  /// A run of `window` windows shares a value, the pivot. Their sums run outwards from it, as in
  /// profile/windows.cpp, so that nothing is ever taken away.
  long double pivot_ = 0;
  std::vector<Sums> before_pivot_;
  Sums after_pivot_;
};

}  // namespace kalta::mining
