#include "watch/alarm.hpp"

#include <algorithm>

namespace kalta::watching {

std::optional<Event> Alarm::add(std::int64_t start, double ratio, std::int64_t window) {
  constexpr std::int64_t longest_wait = 4;  // In windows.
  if (is_muted_ && start - last_high_ > window) {
    is_muted_ = false;
    tainted_.push_back({last_high_ - window / 2, window + window / 2});
  }
  if (ratio > 1) last_high_ = start;
  if (is_muted_ || (ratios_.empty() && !(ratio > 1))) return std::nullopt;
  if (ratios_.empty()) {
    first_high_ = start;
    tainted_.push_back({start, 0});
  }
  ratios_.push_back(ratio);
  peak_ratio_ = std::max(peak_ratio_, ratio);
  tainted_.back().length = last_high_ + window - first_high_;
  const bool has_ended = start - last_high_ > window / 8;
  return has_ended || std::ssize(ratios_) >= longest_wait * window ? flush() : std::nullopt;
}

std::optional<Event> Alarm::flush() {
  if (ratios_.empty()) return std::nullopt;
  const auto is_high = [&](double ratio) { return ratio > std::max(peak_ratio_ / 2, 1.0); };
  const Event event{
      .peak = first_high_ + (std::ranges::find(ratios_, peak_ratio_) - ratios_.begin()),
      .first = first_high_ + (std::ranges::find_if(ratios_, is_high) - ratios_.begin()),
      .last = first_high_ +
              (ratios_.rend() - std::find_if(ratios_.rbegin(), ratios_.rend(), is_high)) - 1};
  ratios_.clear();
  peak_ratio_ = 1;
  is_muted_ = true;
  return event;
}

const std::vector<mining::Run>& Alarm::tainted_since(std::int64_t first) {
  std::erase_if(tainted_, [&](const mining::Run& run) { return run.end() <= first; });
  return tainted_;
}

}  // namespace kalta::watching
