#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kalta/timeline.hpp"
#include "scan/window_choice.hpp"

namespace kalta::watching {

using scanning::Seconds;

/// The latest rows of a stream, as evenly spaced samples that count from its start. Up to two
/// missing samples are interpolated, and any longer gap is NaN.
class RecentRows {
 public:
  static constexpr std::int64_t longest_bridge = 2;

  explicit RecentRows(std::size_t channels) : channels_(channels) {}

  /// Adds row `row` of these columns and times.
  void add(const std::vector<std::vector<double>>& columns, const Timeline& times,
           std::int64_t row);
  void forget_before(std::int64_t sample);

  [[nodiscard]] std::int64_t begin() const { return begin_; }
  [[nodiscard]] std::int64_t end() const { return begin_ + std::ssize(rows_); }
  [[nodiscard]] std::size_t channels() const { return channels_.size(); }
  [[nodiscard]] std::span<const double> values(std::size_t channel, std::int64_t first,
                                               std::int64_t end) const {
    return std::span(channels_[channel]).subspan(first - begin_, end - first);
  }
  [[nodiscard]] std::int64_t row(std::int64_t sample) const { return rows_[sample - begin_]; }
  [[nodiscard]] std::optional<std::string> time(std::int64_t sample) const;
  /// The median of the first steps, once there have been enough.
  [[nodiscard]] std::optional<Seconds> step() const { return step_; }

 private:
  std::int64_t missing_before(std::int64_t time);

  std::vector<std::vector<double>> channels_;
  /// For each sample. One that no row gave has the row and the time of the next.
  std::vector<std::int64_t> rows_;
  Timeline times_;
  std::int64_t begin_ = 0;
  std::int64_t next_row_ = 0;

  std::vector<double> first_steps_;
  std::optional<Seconds> step_;
  bool is_regular_ = false;
};

}  // namespace kalta::watching
