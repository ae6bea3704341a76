#include "scan/anomalies.hpp"

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "detect/incidents.hpp"
#include "scan/nearest.hpp"

namespace kalta::scanning {
namespace {

using detect::Incident;
using detect::Sighting;

Sighting sighting_of(const Grid& grid, std::int64_t channel, const detect::Event& event) {
  Sighting sighting{channel, event};
  const detail::Run places = grid.places(event.samples);
  if (grid.step) {
    sighting.step = 1e9 * grid.step->count();
    sighting.begin = grid.times[places.start];
    sighting.end = grid.times[places.end() - 1] + sighting.step;
  } else {
    // The rows of ids without times are taken to run side by side.
    sighting.step = static_cast<double>(grid.rows.size()) / grid.size;
    sighting.begin = places.start;
    sighting.end = places.end();
  }
  return sighting;
}

Stretch hull(const Stretch& a, const Stretch& b, bool b_starts_first, bool b_ends_last) {
  const std::int64_t start = std::min(a.start, b.start);
  return {start, std::max(a.start + a.length, b.start + b.length) - start,
          b_starts_first ? b.earliest : a.earliest, b_ends_last ? b.latest : a.latest};
}

// Those of the strongest channel, and of the other significant columns of its id.
Stretch rows_of(const Tracks& tracks, const std::vector<Sighting>& incident, double threshold) {
  const Source& lead = tracks.sources[incident.front().channel];
  Stretch rows = lead.grid->stretch(incident.front().event.samples);
  double begin = incident.front().begin;
  double end = incident.front().end;
  for (const Sighting& other : incident) {
    const Source& source = tracks.sources[other.channel];
    // Among many channels, some overshoot by chance.
    const double blur = (other.event.blur > 4 ? other.event.blur : 0) * other.step +
                        (incident.size() > 3 ? (end - begin) / 4 : 0);
    const bool reaches_beyond = other.begin < begin - blur || other.end > end + blur;
    if (other.event.score <= threshold || !reaches_beyond) continue;
    if (source.channel.id != lead.channel.id && 2 * (end - begin) > other.end - other.begin)
      continue;
    rows = hull(rows, source.grid->stretch(other.event.samples), other.begin<begin, other.end> end);
    begin = std::min(begin, other.begin);
    end = std::max(end, other.end);
  }
  return rows;
}

Anomaly anomaly_of(const Tracks& tracks, const Incident& incident, double threshold) {
  const Sighting& lead = incident.sightings.front();
  const Source& source = tracks.sources[lead.channel];
  const detect::Channel& channel = tracks.channels[lead.channel];
  const std::int64_t match = nearest_normal(channel, lead.event, threshold);
  const Grid& normal = source.baseline_grid ? *source.baseline_grid : *source.grid;
  Anomaly anomaly{.kind = lead.event.kind,
                  .channel = lead.channel,
                  .rows = rows_of(tracks, incident.sightings, threshold),
                  .score = incident.score,
                  .nearest = normal.stretch({match, lead.event.samples.length}),
                  .threshold = threshold,
                  .significant = incident.score > threshold};
  for (const Sighting& each : incident.sightings) {
    const detect::Channel& own = tracks.channels[each.channel];
    anomaly.contributors.push_back({each.channel, each.share, own.reading(each.event.expected),
                                    own.reading(each.event.observed)});
  }
  // The level of a wandering cycle says less of what was due than its nearest match does.
  if (anomaly.kind != AnomalyKind::shape || !channel.findings.expectation.season.empty())
    return anomaly;
  double widest = 0;
  for (std::int64_t i = 0;
       i < std::min(lead.event.samples.length, channel.reference().size() - match); ++i) {
    const double expected = channel.reference().values[match + i];
    const double observed = channel.series.values[lead.event.samples.start + i];
    if (!(std::abs(observed - expected) > widest)) continue;
    widest = std::abs(observed - expected);
    anomaly.contributors.front().expected = channel.reading(expected);
    anomaly.contributors.front().observed = channel.reading(observed);
  }
  return anomaly;
}

}  // namespace

void list_anomalies(const Tracks& tracks, std::int64_t top, ScanResult& result) {
  std::vector<Sighting> sightings;
  for (std::int64_t i = 0; i < tracks.size(); ++i) {
    result.ranking.push_back({.channel = i});
    for (const detect::Event& event : tracks.channels[i].findings.events)
      sightings.push_back(sighting_of(*tracks.sources[i].grid, i, event));
  }
  const bool has_baseline = tracks.channels.front().baseline.has_value();
  for (const Incident& incident :
       detect::gather_incidents(std::move(sightings), result.threshold)) {
    const bool is_significant = incident.score > result.threshold;
    result.significant_count += is_significant ? 1 : 0;
    for (const Sighting& each : incident.sightings) {
      ChannelRank& rank = result.ranking[each.channel];
      rank.score = std::max(rank.score, each.event.score);
      rank.significant += is_significant ? 1 : 0;
    }
    if (std::ssize(result.anomalies) < top && (is_significant || !has_baseline))
      result.anomalies.push_back(anomaly_of(tracks, incident, result.threshold));
  }
  std::ranges::stable_sort(result.ranking, std::greater(), &ChannelRank::score);
}

// Channels add up as independent evidence does.
std::vector<double> row_scores(const Tracks& tracks, std::int64_t rows) {
  std::vector<double> scores(rows, NAN);
  for (std::int64_t i = 0; i < tracks.size(); ++i) {
    const Grid& grid = *tracks.sources[i].grid;
    for (std::size_t place = 0; place < grid.rows.size(); ++place) {
      const double own = tracks.channels[i].findings.scores[grid.samples[place]];
      double& sum = scores[grid.rows[place]];
      if (!std::isnan(own)) sum = std::fmax(sum, 0) + square(own);
    }
  }
  for (double& score : scores) score = std::sqrt(score);
  return scores;
}

}  // namespace kalta::scanning
