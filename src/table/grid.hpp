#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/values.hpp"
#include "kalta/scan.hpp"
#include "kalta/table.hpp"

namespace kalta::tables {

using Notes = std::vector<std::string>;
using Seconds = std::chrono::duration<double>;

/// In nanoseconds, for later >= earlier. Times over 292 years apart would overflow a signed
/// difference.
inline double interval(std::int64_t earlier, std::int64_t later) {
  return static_cast<double>(static_cast<std::uint64_t>(later) - earlier);
}

/// How rows become evenly spaced samples in the order of time, and the way back. The columns of one
/// id share it.
struct Grid {
  /// The caller's rows in the order of time.
  std::vector<std::int64_t> rows;
  /// For each of those, the sample that it goes into.
  std::vector<std::int64_t> samples;
  /// For each of those, its time with any change of the clocks undone. Empty without times.
  std::vector<std::int64_t> times;
  /// The number of samples.
  std::int64_t size = 0;
  std::optional<std::chrono::duration<double>> step;
  /// The step if it is steady, and otherwise one that few exceed.
  std::optional<std::chrono::duration<double>> longest_usual_step;
  /// Whether the samples lie a step apart, and not just one after another.
  bool is_steady = false;
  /// Whether the rows of other series lie between these.
  bool is_among_others = false;

  /// The mean reading of each sample, or NaN.
  [[nodiscard]] std::vector<double> values(std::span<const double> column) const;
  /// The places in `rows` of these samples' rows, or if they have none, of the two around them.
  [[nodiscard]] detail::Run places(detail::Run run) const;
  [[nodiscard]] Stretch stretch(detail::Run run) const;

  /// For step numbers, which say nothing of the clock.
  void forget_times() {
    times.clear();
    step = longest_usual_step = std::nullopt;
    is_steady = false;
  }
  /// Adds the samples that are missing up to that time.
  void extend_to(std::int64_t time);
  /// The same with `factor` samples to each one.
  [[nodiscard]] Grid coarsened(std::int64_t factor) const;
};

/// The mean of the steps near the median, so that times rounded to a coarse unit give the true
/// step.
double usual_step(const std::vector<double>& steps);

/// Whole numbers in the same order and proportions as step numbers.
std::vector<std::int64_t> ticks_of(std::span<const double> steps);

/// Throws InvalidArgument if the parts of the table differ in length.
void check_lengths(const Table& table);

/// Puts the rows of a table, which must outlive it, on grids.
class GridMaker {
 public:
  /// Throws InvalidArgument if the parts of the table differ in length.
  explicit GridMaker(const Table& table);

  /// The times, or else the step numbers as ticks. Empty without either.
  [[nodiscard]] const Timeline& timeline() const { return is_steps_ ? ticks_ : table_.times; }
  /// Whether each id is a series, and not a short stretch of one that the others continue.
  [[nodiscard]] bool ids_are_series() const;
  /// The rows of each id, or of the whole table.
  [[nodiscard]] std::vector<std::vector<std::int64_t>> rows_of_series(bool by_id) const;
  /// Puts the rows in the order of time, and returns their times with any change of the clocks
  /// undone.
  std::vector<std::int64_t> sort_by_time(std::vector<std::int64_t>& rows, Notes& notes) const;
  /// Sorts the given rows by time and spaces them by their median step. Without times, or without a
  /// steady pace, each row is a sample. Step numbers leave the grid's times in ticks.
  Grid grid_of(std::vector<std::int64_t> rows, Notes& notes) const;

 private:
  const Table& table_;
  bool is_steps_;
  Timeline ticks_;
};

}  // namespace kalta::tables
