#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "detect/clock_shifts.hpp"
#include "detect/series.hpp"

namespace kalta::detect {

/// Where the samples of one series fall in a cycle.
struct Timing {
  /// In slots. It need not be whole.
  double period = 0;
  /// What is added to each slot.
  double offset = 0;
  std::vector<ClockShift> shifts;
  /// Whether it is a day or a week of the series' clock, and so holds for any other series.
  bool is_calendar = false;
};

/// A cycle that repeats on time: the median of the readings at each of its phases.
class Season {
 public:
  Season(const Series& series, Timing timing);

  /// The cycle at each sample of a series with that timing.
  [[nodiscard]] std::vector<float> along(const Series& series, const Timing& timing) const;
  /// The same for the series that it was learnt from, leaving each reading out of its own median.
  /// That errs as much as the cycle will on new data.
  [[nodiscard]] const std::vector<float>& held_out() const { return held_out_; }
  [[nodiscard]] const Timing& timing() const { return timing_; }

  /// Averages the cycle over so many samples, which suits a smooth one that was seen few times.
  void smooth(std::int64_t width);

  /// The timing of another series of the same process, or nothing if it does not keep time.
  [[nodiscard]] std::optional<Timing> timing_of(const Series& other) const;
  /// Whether no part of the series runs early or late, as a heartbeat does.
  [[nodiscard]] bool is_kept_by(const Series& series, const Timing& timing) const;

 private:
  [[nodiscard]] std::int64_t bin(const Series& series, const Timing& timing,
                                 std::int64_t sample) const;
  [[nodiscard]] double misfit(const Series& series, std::span<const double> levelled,
                              const Timing& timing, Run run, std::int64_t most) const;

  Timing timing_;
  std::vector<float> medians_;
  std::vector<float> held_out_;
  /// That of the readings around `held_out_`.
  double deviation_ = 0;
  std::int64_t smoothing_ = 1;
};

/// The series less the means of its whole cycles.
std::vector<double> levelled(const Series& series, double period);

/// The period near `rough`, to a fraction of a sample, from its farthest repeats.
double refine_period(const Series& series, double rough);

}  // namespace kalta::detect
