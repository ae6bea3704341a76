#include "detect/online/limit.hpp"

#include <algorithm>

namespace kalta::detect {

namespace {

// These, and the margins of the detector's rules, were tuned on half of the Numenta Anomaly
// Benchmark and on generated noise and cycles; see benchmarks/watch.py.
constexpr double fewest_independent_peaks = 5;
constexpr std::size_t most_blocks = 256;
constexpr double lower_share = 0.15;
constexpr double upper_share = 0.75;
constexpr double spreads_of_a_burst = 3.5;
constexpr std::int64_t longest_warm_up = 400;

}  // namespace

double Limit::tail(double spreads, double resolution) const {
  // Few peaks may lie close together by chance.
  const double doubt = 1 + 2 / std::sqrt(independent_) + 18 / independent_;
  return upper_ + std::max(upper_ - lower_, resolution / 2) * spreads * doubt;
}

double Limit::value_at(double score, const LimitRule& rule, double spreads, double floor,
                       double resolution) const {
  if (independent_ < fewest_independent_peaks) return NAN;
  const double record = record_ + rule.margin * (record_ - floor);
  return lower_ +
         score * (std::max({tail(spreads, resolution), record, record_ + resolution}) - lower_);
}

void Limit::learn(double value, const LimitRule& rule, bool is_event, double resolution) {
  if (std::isnan(value)) return;
  open_peak_ = std::max(open_peak_, value);
  open_is_event_ |= is_event;
  if (++filled_ == block_) close_block(rule, resolution);
}

void Limit::close_block(const LimitRule& rule, double resolution) {
  peaks_.push_back(open_peak_);
  were_events_.push_back(open_is_event_);
  filled_ = 0;
  open_peak_ = -HUGE_VAL;
  open_is_event_ = false;
  if (std::ssize(peaks_) * block_ > rule.memory) {
    peaks_.erase(peaks_.begin());
    were_events_.erase(were_events_.begin());
    forgotten_ += block_;
  } else if (peaks_.size() == most_blocks && std::ssize(peaks_) * block_ < rule.memory) {
    for (std::size_t i = 0; i < most_blocks / 2; ++i) {
      peaks_[i] = std::max(peaks_[2 * i], peaks_[2 * i + 1]);
      were_events_[i] = were_events_[2 * i] | were_events_[2 * i + 1];
    }
    peaks_.resize(most_blocks / 2);
    were_events_.resize(most_blocks / 2);
    block_ *= 2;
  }

  const std::int64_t warm_up =
      rule.starts_high ? std::max<std::int64_t>(longest_warm_up - forgotten_, 0) : 0;
  const std::size_t first = std::min<std::size_t>(peaks_.size() / 3, warm_up / block_);
  // What moves slowly has yet to show its peak in the latest blocks.
  const std::size_t waiting = std::min<std::size_t>(rule.reach / block_, peaks_.size() - first - 1);
  std::vector<double> sorted(peaks_.begin() + first, peaks_.end() - waiting);
  const auto quantile = [&](double share) {
    const auto place = sorted.begin() + std::llround(share * (sorted.size() - 1));
    std::nth_element(sorted.begin(), place, sorted.end());
    return *place;
  };
  record_ = std::ranges::max(sorted);
  lower_ = quantile(lower_share);
  upper_ = quantile(upper_share);
  independent_ = sorted.size() * std::min(1.0, static_cast<double>(block_) / rule.reach);
  bursts_ = 0;
  const double far = tail(spreads_of_a_burst, resolution);
  for (std::size_t i = first; i < peaks_.size() && independent_ >= fewest_independent_peaks; ++i)
    bursts_ += !were_events_[i] && peaks_[i] > far;
}

}  // namespace kalta::detect
