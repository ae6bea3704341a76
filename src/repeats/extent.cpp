#include "repeats/extent.hpp"

#include <algorithm>
#include <cmath>

#include "repeats/plan.hpp"
#include "repeats/shape.hpp"

namespace kalta::repeats {
namespace {

constexpr std::int64_t most_witnesses = 8;
// Each round may triple the length.
constexpr int most_rounds = 8;
// An extent is worth its signal-to-noise ratio times this power of its length. Samples that hold
// only noise lower that ratio in proportion to the length, so under 1 they are left out.
constexpr double length_power = 0.6;
// The best of many short extents is lucky by about this, over the root of its number of means.
constexpr double luck = 3;

/// The correlation of two series that grow.
class RunningCorrelation {
 public:
  void add(double x, double y) {
    ++count_;
    const double dx = x - mean_x_;
    const double dy = y - mean_y_;
    mean_x_ += dx / count_;
    mean_y_ += dy / count_;
    xx_ += dx * (x - mean_x_);
    yy_ += dy * (y - mean_y_);
    xy_ += dx * (y - mean_y_);
  }

  [[nodiscard]] double signal_to_noise() const {
    const double norms = std::sqrt(xx_) * std::sqrt(yy_);
    const double correlation = norms > 0 ? xy_ / norms : 0;
    return std::max(correlation, 0.1) / (1 - correlation + least_remoteness);
  }

 private:
  double count_ = 0;
  double mean_x_ = 0;
  double mean_y_ = 0;
  double xx_ = 0;
  double yy_ = 0;
  double xy_ = 0;
};

std::int64_t least_spacing(std::vector<std::int64_t> starts) {
  std::ranges::sort(starts);
  std::int64_t least = INT64_MAX;
  for (std::size_t i = 1; i < starts.size(); ++i)
    least = std::min(least, starts[i] - starts[i - 1]);
  return least;
}

// The best extent that holds the middle of `now` and lies within its length of it. Extents count
// from each of `starts`.
detail::Run best_extent_near(const Signal& signal, std::span<const std::int64_t> starts,
                             detail::Run now, std::int64_t longest) {
  const auto [step, count] = Grain::coarsest(now.length, 2 * means_in_pattern);
  const std::int64_t origin = now.start - count * step;
  std::vector<std::vector<double>> means;
  for (const std::int64_t start : starts) {
    means.push_back(signal.means(start + origin, {step, 3 * count}));
  }
  const std::int64_t middle = count + count / 2;
  const std::int64_t shortest =
      std::max(now.length / 3, std::min(now.length, means_in_pattern / 2));
  detail::Run best = now;
  double best_worth = -HUGE_VAL;
  for (std::int64_t first = 0; first <= middle; ++first) {
    std::vector<RunningCorrelation> agreements(starts.size() - 1);
    for (std::int64_t last = first; last < 3 * count; ++last) {
      const std::int64_t length = (last - first + 1) * step;
      const auto is_gap = [&](const std::vector<double>& row) { return std::isnan(row[last]); };
      if (length > longest || std::any_of(means.begin(), means.end(), is_gap)) break;
      for (std::size_t i = 0; i < agreements.size(); ++i) {
        agreements[i].add(means[0][last], means[i + 1][last]);
      }
      if (last < middle || length < shortest) continue;
      double ratios = 1;
      for (const RunningCorrelation& agreement : agreements) ratios *= agreement.signal_to_noise();
      const double worth = std::log(ratios) / agreements.size() + length_power * std::log(length) -
                           luck / std::sqrt(last - first + 1);
      if (worth <= best_worth) continue;
      best = {origin + first * step, length};
      best_worth = worth;
    }
  }
  return best;
}

}  // namespace

detail::Run own_extent(const Signal& signal, const Pattern& pattern) {
  const auto witnesses = std::span(pattern.starts).first(std::min(pattern.count(), most_witnesses));
  const std::int64_t longest = least_spacing(pattern.starts);
  detail::Run extent{0, pattern.length};
  for (int round = 0; round < most_rounds; ++round) {
    const std::int64_t before = extent.length;
    extent = best_extent_near(signal, witnesses, extent, longest);
    if (8 * extent.length <= 9 * before) break;
  }
  return {pattern.starts[0] + extent.start, extent.length};
}

}  // namespace kalta::repeats
