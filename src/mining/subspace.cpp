// What is read from a multichannel profile.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/numbers.hpp"
#include "core/samples.hpp"
#include "core/values.hpp"
#include "kalta/multichannel.hpp"
#include "kalta/search.hpp"
#include "mining/channel_order.hpp"
#include "mining/occurrences.hpp"
#include "runtime/monitor.hpp"

namespace kalta {
namespace {

/// Channels and their profile, checked to belong together.
class Recording {
 public:
  Recording(std::string_view name, const BatchView& channels, const MultichannelProfile& profile)
      : operation{name}, channels_(channels), profile_(profile) {
    operation.require_channels("series", channels);
    const auto fits = [&](const MatrixProfile& one) {
      mining::check_request(name, one, 0);
      return one.self_join && one.k == 1 && one.window == profile.profiles[0].window &&
             one.window <= channels.longest() &&
             std::ssize(one.distance) == channels.longest() - one.window + 1;
    };
    if (std::ssize(profile.profiles) != channels.size() ||
        !std::ranges::all_of(profile.profiles, fits)) {
      operation.refuse(
          "the profile is not that of these {} channels of {} points; pass their "
          "multichannel_profile",
          channels.size(), channels.longest());
    }
    order_ = mining::included_first(operation, channels.size(), profile.include);
  }

  [[nodiscard]] const MatrixProfile& profile(std::int64_t dimensions) const {
    if (dimensions < 1 || dimensions > channels_.size()) {
      operation.refuse("dimensions is {}; use from 1 to {}", dimensions, channels_.size());
    }
    return profile_.profiles[dimensions - 1];
  }

  [[nodiscard]] std::int64_t neighbor(std::int64_t start, std::int64_t dimensions) const {
    const MatrixProfile& one = profile(dimensions);
    if (start < 0 || start >= std::ssize(one.index)) {
      operation.refuse("start is {}; use a window from 0 to {}", start, one.index.size() - 1);
    }
    return std::isfinite(one.distance[start]) ? one.index[start] : -1;
  }

  [[nodiscard]] std::vector<std::int64_t> subspace(std::int64_t start,
                                                   std::int64_t dimensions) const {
    const std::int64_t other = neighbor(start, dimensions);
    if (other < 0) return {};
    std::vector<double> keys;
    for (std::int64_t c = 0; c < channels_.size(); ++c) {
      const std::vector<double> a = compared(c, start, start);
      const std::vector<double> b = compared(c, other, start);
      long double square = 0;
      for (std::size_t k = 0; k < a.size(); ++k) square += std::pow(a[k] - b[k], 2.0L);
      const bool is_left_out = std::isnan(square) || is_skipped(c, start) || is_skipped(c, other);
      const double distance = is_left_out ? infinity : static_cast<double>(std::sqrt(square));
      keys.push_back(profile_.discords ? -distance : distance);
    }
    std::vector<std::int64_t> order = order_;
    std::ranges::stable_sort(order.begin() + std::ssize(profile_.include), order.end(), {},
                             [&](std::int64_t c) { return keys[c]; });
    order.resize(dimensions);
    return order;
  }

  /// Each channel takes `bits` for each value of both windows, except that in the subspace the
  /// second is a code for its difference from the first.
  [[nodiscard]] double description_length(std::int64_t start, std::int64_t dimensions,
                                          std::int64_t bits) {
    const std::int64_t other = neighbor(start, dimensions);
    if (other < 0) return infinity;
    std::vector<double> differences;
    for (const std::int64_t c : subspace(start, dimensions)) {
      const std::vector<double> a = rounded(c, start, bits);
      const std::vector<double> b = rounded(c, other, bits);
      for (std::size_t k = 0; k < a.size(); ++k) differences.push_back(a[k] - b[k]);
    }
    if (detail::count_finite(differences) < std::ssize(differences)) return infinity;
    const auto coded = static_cast<double>(differences.size());
    std::ranges::sort(differences);
    const auto distinct_end = std::unique(differences.begin(), differences.end());
    const auto codes = static_cast<double>(distinct_end - differences.begin());
    const double values = 2.0 * channels_.size() * window();
    return bits * (values - coded + codes) + coded * std::log2(codes);
  }

  [[nodiscard]] std::vector<double> mean_distances(std::int64_t start,
                                                   const std::vector<std::int64_t>& subspace,
                                                   const Execution& execution) const {
    std::vector<double> means(profile(1).distance.size());
    for (const std::int64_t c : subspace) {
      const std::vector<double> one = distance_profile(detail::slice(channels_[c], start, window()),
                                                       channels_[c], {normalize()}, execution);
      for (std::size_t i = 0; i < means.size(); ++i) means[i] += one[i] / subspace.size();
    }
    return means;
  }

  const detail::Operation operation;

 private:
  [[nodiscard]] std::int64_t window() const { return profile(1).window; }
  [[nodiscard]] bool normalize() const { return profile(1).normalize; }

  [[nodiscard]] std::vector<long double> values(std::int64_t channel, std::int64_t start,
                                                std::int64_t count) const {
    std::vector<long double> values;
    detail::for_each_sample(
        detail::slice(channels_[channel], start, count), [&](std::int64_t, auto value) {
          values.push_back(
              std::isfinite(static_cast<double>(value)) ? static_cast<long double>(value) : NAN);
        });
    return values;
  }

  [[nodiscard]] bool is_skipped(std::int64_t channel, std::int64_t start) const {
    return profile_.skip_constant &&
           !detail::has_whole_window(detail::slice(channels_[channel], start, window()), window(),
                                     true);
  }

  /// A window as the distance sees it. A plain one is counted from the value at `origin`.
  [[nodiscard]] std::vector<double> compared(std::int64_t channel, std::int64_t start,
                                             std::int64_t origin) const {
    std::vector<long double> x = values(channel, start, window());
    const long double level = normalize() ? x[0] : values(channel, origin, 1)[0];
    for (long double& value : x) value -= level;
    if (normalize()) {
      long double mean = 0;
      long double variance = 0;
      for (const long double value : x) mean += value / x.size();
      for (const long double value : x) variance += (value - mean) * (value - mean) / x.size();
      for (long double& value : x) value = variance == 0 ? 0 : (value - mean) / std::sqrt(variance);
    }
    return {x.begin(), x.end()};
  }

  /// Normalised, the levels are equally likely for normal values. Plain, they divide the range of
  /// all channels evenly.
  std::vector<double> rounded(std::int64_t channel, std::int64_t start, std::int64_t bits) {
    const double levels = std::ldexp(1.0, static_cast<int>(bits));
    if (normalize()) {
      std::vector<double> x = compared(channel, start, start);
      for (double& value : x) {
        value = std::max(std::ceil(std::erfc(-value / std::numbers::sqrt2) / 2 * levels), 1.0);
      }
      return x;
    }
    if (least_ > greatest_) find_range();
    std::vector<double> x;
    const long double range = greatest_ > least_ ? greatest_ - least_ : 1;
    for (const long double value : values(channel, start, window())) {
      x.push_back(static_cast<double>(std::rint((value - least_) / range * (levels - 1))));
    }
    return x;
  }

  void find_range() {
    for (std::int64_t c = 0; c < channels_.size(); ++c) {
      for (const long double value : values(c, 0, channels_.longest())) {
        least_ = std::fmin(least_, value);
        greatest_ = std::fmax(greatest_, value);
      }
    }
  }

  const BatchView& channels_;
  const MultichannelProfile& profile_;
  std::vector<std::int64_t> order_;
  long double least_ = infinity;
  long double greatest_ = -infinity;
};

}  // namespace

std::vector<std::int64_t> subspace(const BatchView& channels, const MultichannelProfile& profile,
                                   std::int64_t start, std::int64_t dimensions) {
  return Recording("subspace", channels, profile).subspace(start, dimensions);
}

std::vector<double> mdl(const BatchView& channels, const MultichannelProfile& profile,
                        const MdlOptions& options) {
  Recording recording("mdl", channels, profile);
  if (options.bits < 1 || options.bits > 24) {
    recording.operation.refuse("bits is {}; use from 1 to 24", options.bits);
  }
  if (!options.starts.empty() && std::ssize(options.starts) != channels.size()) {
    recording.operation.refuse("there are {} starts; give one for each of the {} profiles",
                               options.starts.size(), channels.size());
  }
  std::vector<double> lengths;
  for (std::int64_t d = 1; d <= channels.size(); ++d) {
    const std::vector<double>& distance = recording.profile(d).distance;
    const std::int64_t start = options.starts.empty()
                                   ? std::ranges::min_element(distance) - distance.begin()
                                   : options.starts[d - 1];
    lengths.push_back(recording.description_length(start, d, options.bits));
  }
  return lengths;
}

std::vector<MultichannelMotif> multichannel_motifs(const BatchView& channels,
                                                   const MultichannelProfile& profile,
                                                   const MultichannelMotifOptions& options,
                                                   const Execution& execution) {
  Recording recording("multichannel_motifs", channels, profile);
  const detail::Operation& operation = recording.operation;
  operation.require_at_least("top", options.top, 0);
  operation.require_radius(options.radius);
  if (profile.discords) operation.refuse("the profile is for discords; compute one without them");
  runtime::Monitor monitor(operation.name, execution, static_cast<double>(options.top));

  mining::Occurrences occurrences(recording.profile(options.dimensions.value_or(1)));
  std::vector<MultichannelMotif> found;
  while (std::ssize(found) < options.top) {
    std::int64_t start = -1;
    std::int64_t dimensions = 0;
    double fewest_bits = infinity;
    for (auto d = options.dimensions.value_or(1); d <= options.dimensions.value_or(channels.size());
         ++d) {
      const std::int64_t closest = occurrences.closest_free_pair(recording.profile(d));
      if (closest < 0) continue;
      if (const double bits = recording.description_length(closest, d, MdlOptions{}.bits);
          bits < fewest_bits) {
        std::tie(start, dimensions, fewest_bits) = std::tuple(closest, d, bits);
      }
    }
    if (start < 0) break;
    std::vector<std::int64_t> subspace = recording.subspace(start, dimensions);
    const std::vector<double> distances =
        recording.mean_distances(start, subspace, runtime::as_step(execution, monitor, 0));
    found.push_back(
        {occurrences.gather(recording.profile(dimensions), start, distances, options.radius),
         std::move(subspace)});
    monitor.advance(1);
  }
  monitor.finish();
  return found;
}

std::vector<MultichannelDiscord> multichannel_discords(const BatchView& channels,
                                                       const MultichannelProfile& profile,
                                                       const MultichannelDiscordOptions& options) {
  const Recording recording("multichannel_discords", channels, profile);
  recording.operation.require_at_least("top", options.top, 0);
  const auto dimensions = options.dimensions.value_or(profile.discords ? 1 : channels.size());
  std::vector<MultichannelDiscord> found;
  for (const Discord& discord : discords(recording.profile(dimensions), {options.top})) {
    found.push_back({discord, recording.subspace(discord.start, dimensions)});
  }
  return found;
}

}  // namespace kalta
