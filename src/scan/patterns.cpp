#include "scan/patterns.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace kalta::scanning {
namespace {

bool is_only_rounding(const detect::Series& series) {
  return !(detail::quantile(series.values, 1) - detail::quantile(series.values, 0) >
           2 * series.resolution);
}

}  // namespace

std::vector<ScanMotif> find_motifs(Tracks& tracks, std::int64_t channel,
                                   const repeats::Request& request, const Execution& execution) {
  Source& source = tracks.sources[channel];
  if (is_only_rounding(tracks.channels[channel].series)) return {};
  const repeats::Repeats found = repeats::find_repeats(
      detail::ScaledValues(tracks.channels[channel].series.values).values, request, execution);
  source.notes.insert(source.notes.end(), found.notes.begin(), found.notes.end());
  std::vector<ScanMotif> motifs;
  for (const repeats::Repeat& repeat : found.motifs) {
    if (repeat.p_value == 1) continue;
    ScanMotif& motif =
        motifs.emplace_back(ScanMotif{channel, {}, repeat.correlation, repeat.p_value});
    for (const std::int64_t start : repeat.starts)
      motif.occurrences.push_back(source.grid->stretch({start, repeat.length}));
  }
  return motifs;
}

std::vector<regimes::Boundary> find_boundaries(const detect::Channel& channel, double seconds,
                                               const Execution& execution) {
  if (is_only_rounding(channel.series)) return {};
  return regimes::find_boundaries(detail::ScaledValues(channel.series.values).values,
                                  channel.window.period, seconds, execution);
}

std::vector<RegimeChange> as_regime_changes(const Tracks& tracks, std::int64_t channel,
                                            std::span<const regimes::Boundary> boundaries) {
  constexpr std::array names{"shape", "level", "spread", "trend"};
  std::vector<RegimeChange> changes;
  changes.reserve(boundaries.size());
  for (const regimes::Boundary& boundary : boundaries) {
    changes.push_back({channel, tracks.sources[channel].grid->stretch({boundary.sample, 1}).latest,
                       boundary.strength, names.at(static_cast<std::size_t>(boundary.change))});
  }
  return changes;
}

std::vector<RegimeChange> merge_regime_changes(const Tracks& tracks,
                                               std::vector<RegimeChange> changes,
                                               std::int64_t near) {
  std::ranges::stable_sort(changes, std::greater(), &RegimeChange::strength);
  std::map<std::optional<std::int64_t>, std::multimap<std::int64_t, std::int64_t>> channels_by_row;
  std::vector<RegimeChange> merged;
  for (RegimeChange& change : changes) {
    auto& known = channels_by_row[tracks.sources[change.channel].channel.id];
    if (std::any_of(known.lower_bound(change.row - near), known.upper_bound(change.row + near),
                    [&](const auto& other) { return other.second != change.channel; }))
      continue;
    known.emplace(change.row, change.channel);
    merged.push_back(std::move(change));
  }
  std::ranges::stable_sort(merged, {}, &RegimeChange::row);
  return merged;
}

}  // namespace kalta::scanning
