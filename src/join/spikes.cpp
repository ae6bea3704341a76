#include "join/spikes.hpp"

#include <algorithm>
#include <cmath>

#include "join/median.hpp"

namespace kalta::join {
namespace {

/// In typical steps. A sweep in float64 soon recovers from anything smaller.
constexpr double least_spike = 0x1p11;

/// The places of the values that leap away from the last ordinary one, and are soon back.
std::vector<std::int64_t> find_spikes(const Windows& windows, std::int64_t window) {
  const runtime::Array<double>& value = windows.value;
  const std::int64_t longest = 1 + window / 8;
  std::vector<std::int64_t> spikes;
  for (std::int64_t i = kernels::LEAD_WINDOWS + 1; i < std::ssize(value); ++i) {
    const auto is_away = [&, level = value[i - 1]](std::int64_t k) {
      return std::fabs(value[k] - level) > least_spike;
    };
    std::int64_t end = i;
    while (end < std::ssize(value) && end <= i + longest && is_away(end)) ++end;
    for (std::int64_t k = i; k < end && end <= i + longest; ++k) spikes.push_back(k);
    i = end;
  }
  return spikes;
}

/// Normalised distances do not change by a bit when a series is scaled by a power of two. This
/// brings the spikes into float32's range.
void scale_down(Windows& windows, const std::vector<std::int64_t>& spikes) {
  const double size = sampled_median(std::ssize(spikes), [&](std::int64_t s) {
                        return std::fabs(windows.value[spikes[s]] - windows.value[spikes[s] - 1]);
                      }).value_or(1);
  const double factor = std::ldexp(1.0, -std::clamp(std::ilogb(size), 0, 40));
  for (auto* array : {&windows.value, &windows.mean, &windows.norm}) {
    for (double& value : *array) value *= factor;
  }
}

void split(const Windows& whole, const std::vector<std::int64_t>& spikes, const Metric& metric,
           SpikeParts& parts) {
  Windows& calm = parts.calm.emplace_back(whole);
  Windows& spiked = parts.spiked.emplace_back(whole);
  for (const std::int64_t spike : spikes) calm.value[spike] = calm.value[spike - 1];
  summarise(calm.value, metric.window, calm.mean, calm.norm);
  auto next = spikes.begin();
  for (std::int64_t i = 0; i < whole.size(); ++i) {
    while (next != spikes.end() && *next < i) ++next;
    const bool holds_spike = next != spikes.end() && *next < i + metric.window;
    (holds_spike ? calm : spiked).grade[i] = kernels::GRADE_GAP;
    if (!holds_spike) calm.mean[i] = whole.mean[i];
    if (!holds_spike && whole.grade[i] < kernels::GRADE_CONSTANT) calm.norm[i] = whole.norm[i];
  }
  if (!metric.normalize) return;
  mark_constants(calm);
  scale_down(spiked, spikes);
}

}  // namespace

SpikeParts split_at_spikes(const Join& join) {
  const std::int64_t window = join.metric.window;
  std::vector<std::vector<std::int64_t>> spikes;
  // The greatest share of a series' windows that hold a spike.
  double share = 0;
  for (const Windows& windows : join.series) {
    std::int64_t held = 0;
    std::int64_t last = 0;
    for (const std::int64_t spike : spikes.emplace_back(find_spikes(windows, window)))
      held += std::min(spike - std::exchange(last, spike), window);
    share = std::max(share, static_cast<double>(held) / static_cast<double>(windows.size()));
  }
  SpikeParts parts;
  // With fewer, the few windows after them are walked. With more, hardly any window is calm.
  if (share < 0.03 || share > 0.9) return parts;
  for (std::size_t s = 0; s < spikes.size(); ++s)
    split(join.series[s], spikes[s], join.metric, parts);
  return parts;
}

}  // namespace kalta::join
