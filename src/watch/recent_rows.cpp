#include "watch/recent_rows.hpp"

#include <algorithm>
#include <cmath>

#include "mining/values.hpp"

namespace kalta::watching {
namespace {

// If the last value ends a short gap.
void bridge_gap(std::vector<double>& values) {
  const std::int64_t last = std::ssize(values) - 1;
  std::int64_t before = last - 1;
  while (before >= 0 && last - before <= RecentRows::longest_bridge && std::isnan(values[before]))
    --before;
  for (std::int64_t i = before + 1; before >= 0 && i < last; ++i) {
    values[i] = values[before] + (values[last] - values[before]) * (i - before) / (last - before);
  }
}

}  // namespace

// Rows that come at no steady pace are taken as evenly spaced.
std::int64_t RecentRows::missing_before(std::int64_t time) {
  constexpr std::size_t steps_to_learn = 32;
  if (times_.nanoseconds.empty()) return 0;
  const double seconds = (static_cast<double>(time) - times_.nanoseconds.back()) / 1e9;
  if (step_) {
    if (!is_regular_ || seconds < 1.5 * step_->count()) return 0;
    return std::llround(std::min(seconds / step_->count() - 1, longest_bridge + 1.0));
  }
  first_steps_.push_back(seconds);
  if (first_steps_.size() < steps_to_learn) return 0;
  const double median = mining::quantile(first_steps_, 0.5);
  const auto is_usual = [&](double step) { return std::abs(step - median) < median / 4; };
  is_regular_ = std::ranges::count_if(first_steps_, is_usual) >= 0.8 * steps_to_learn;
  if (median > 0) step_ = Seconds(median);
  first_steps_.clear();
  return 0;
}

void RecentRows::add(const std::vector<std::vector<double>>& columns, const Timeline& times,
                     std::int64_t row) {
  const bool has_time = !times.nanoseconds.empty();
  const std::size_t size =
      rows_.size() + 1 + (has_time ? missing_before(times.nanoseconds[row]) : 0);
  rows_.resize(size, next_row_++);
  if (has_time) {
    times_.has_dates = times.has_dates;
    times_.nanoseconds.resize(size, times.nanoseconds[row]);
    times_.utc_offsets.resize(
        size, row < std::ssize(times.utc_offsets) ? times.utc_offsets[row] : Timeline::no_zone);
  }
  for (std::size_t i = 0; i < channels_.size(); ++i) {
    channels_[i].resize(size, NAN);
    if (!std::isfinite(columns[i][row])) continue;
    channels_[i].back() = columns[i][row];
    bridge_gap(channels_[i]);
  }
}

void RecentRows::forget_before(std::int64_t sample) {
  if (sample <= begin_) return;
  const auto shorten = [&](auto& items) {
    items.erase(items.begin(), items.begin() + std::min(sample - begin_, std::ssize(items)));
  };
  std::ranges::for_each(channels_, shorten);
  shorten(rows_);
  shorten(times_.nanoseconds);
  shorten(times_.utc_offsets);
  begin_ = sample;
}

std::optional<std::string> RecentRows::time(std::int64_t sample) const {
  if (times_.nanoseconds.empty()) return std::nullopt;
  return format_time(times_, sample - begin_);
}

}  // namespace kalta::watching
