#include "detect/incidents.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "detect/threshold.hpp"

namespace kalta::detect {
namespace {

double blur_of(const Sighting& sighting) { return (sighting.event.blur + 2.0) * sighting.step; }

bool coincide(const Sighting& lead, const Sighting& other, double threshold) {
  // Series that differ from their peers throughout have no time in common, only the file.
  if (lead.event.kind == AnomalyKind::peers || other.event.kind == AnomalyKind::peers) return false;
  const double both = std::min(lead.end, other.end) - std::max(lead.begin, other.begin);
  const double either = std::max(lead.end, other.end) - std::min(lead.begin, other.begin);
  const double blur = std::max(blur_of(lead), blur_of(other));
  // What may well be chance must fit closely, or any of many channels would join.
  if (other.event.score <= share_of_a_suspect * threshold)
    return other.event.score > 0.7 * lead.event.score && both > either / 2;
  if (other.event.score <= threshold) return both > either / 3 || (both > 0 && either <= 2 * blur);
  return both > either / 3 || (std::abs(lead.begin - other.begin) <=
                                   std::min(blur_of(lead), blur_of(other)) + 2 * lead.step &&
                               both >= -lead.step);
}

// The threshold allows for a false alarm in each channel. What many show together had fewer
// chances.
double joint_score(const std::vector<Sighting>& sightings, double threshold) {
  const double strongest = sightings.front().event.score;
  const auto witnesses = std::ranges::count_if(sightings, [&](const Sighting& each) {
    return each.event.score > std::max(0.7 * strongest, share_of_a_suspect * threshold);
  });
  return strongest * allowance_for(std::max<double>(witnesses, 1));
}

// A lasting fault counts for more than the blip that it starts with.
void assign_shares(std::vector<Sighting>& sightings, double threshold) {
  const double first_length = sightings.front().end - sightings.front().begin;
  double total = 0;
  for (Sighting& each : sightings) {
    const double longer = each.event.score > threshold ? (each.end - each.begin) / first_length : 1;
    total += each.share =
        each.event.score * each.event.score * std::max(std::sqrt(longer / 4), 1.0);
  }
  for (Sighting& each : sightings) each.share /= total;
  std::ranges::stable_sort(sightings, std::greater(), &Sighting::share);
}

}  // namespace

std::vector<Incident> gather_incidents(std::vector<Sighting> sightings, double threshold) {
  std::ranges::stable_sort(sightings, std::greater(),
                           [](const Sighting& each) { return each.event.score; });
  std::vector<Incident> incidents;
  std::multimap<double, std::size_t> by_begin;
  double widest_blur = 0;
  for (const Sighting& sighting : sightings) {
    widest_blur = std::max(widest_blur, blur_of(sighting));
    const double reach = 2 * (sighting.end - sighting.begin) + widest_blur;
    std::size_t home = incidents.size();
    const auto last = by_begin.upper_bound(sighting.begin + reach);
    for (auto each = by_begin.lower_bound(sighting.begin - reach); each != last; ++each) {
      const std::vector<Sighting>& incident = incidents[each->second].sightings;
      if (each->second < home && coincide(incident.front(), sighting, threshold) &&
          std::ranges::find(incident, sighting.channel, &Sighting::channel) == incident.end())
        home = each->second;
    }
    if (home == incidents.size()) {
      by_begin.emplace(sighting.begin, home);
      incidents.emplace_back();
    }
    incidents[home].sightings.push_back(sighting);
  }
  for (Incident& incident : incidents) {
    incident.score = joint_score(incident.sightings, threshold);
    assign_shares(incident.sightings, threshold);
  }
  std::ranges::stable_sort(incidents, std::greater(), &Incident::score);
  return incidents;
}

}  // namespace kalta::detect
