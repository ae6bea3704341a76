#include "watch/incidents.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "table/text.hpp"
#include "watch/archive.hpp"

namespace kalta::watching {
namespace {

constexpr std::size_t most_contributors = 100;
// In steps of the first series. Ids may report at any time within a step.
constexpr double longest_wait = 0.9;
constexpr double latest_joining = 2.5;

}  // namespace

double Incidents::Incident::steps_until(const Moment& now) const {
  return now.time == first.now.time
             ? 0
             : std::abs(static_cast<double>(now.time) - first.now.time) / first.step;
}

Incidents::Member* Incidents::Incident::member(std::int64_t series) {
  const auto found = std::ranges::lower_bound(members, series, {},
                                              [](const Member& each) { return each.peak.series; });
  return found != members.end() && found->peak.series == series ? &*found : nullptr;
}

WatchEvent Incidents::Incident::event(const Settings& settings, bool has_ended) const {
  WatchEvent event{.kind = lead.kind,
                   .channel = lead.name,
                   .start = start.row,
                   .length = last_row + 1 - start.row,
                   .threshold = lead.threshold,
                   .ongoing = !has_ended,
                   .became_normal = has_ended && became_normal};
  if (settings.has_times)
    event.time = format_time(
        {{start.time}, {static_cast<std::int16_t>(start.utc_offset)}, settings.has_dates}, 0);
  // Rows may be counted otherwise after a restart, but their times stay.
  event.id = digest_of(
      fmt::format("{} {} {}", static_cast<int>(first.source), first.now.time, first.name));
  double total = 0;
  for (const Member& each : members) {
    total += each.peak.score;
    event.score = std::max(event.score, each.peak.score);
    event.contributors.push_back(
        {each.peak.name, each.peak.score, each.peak.expected, each.peak.observed});
  }
  std::ranges::stable_sort(event.contributors, std::greater(), &WatchContributor::share);
  for (std::size_t i = most_contributors; i < members.size(); ++i)
    total -= event.contributors[i].share;
  event.contributors.resize(std::min(members.size(), most_contributors));
  for (WatchContributor& each : event.contributors) each.share /= total;
  return event;
}

void Incidents::begin(const Signal& signal, WatchResult& result) {
  auto incident = std::ranges::find_if(incidents_, [&](Incident& each) {
    return each.first.source == signal.source && each.steps_until(signal.now) <= latest_joining &&
           each.member(signal.series) == nullptr;
  });
  if (incident == incidents_.end())
    incident = incidents_.insert(incident, {signal, signal, signal.start});
  if (!incident->is_reported) {
    if (signal.score > incident->lead.score) incident->lead = signal;
    if (signal.start.row < incident->start.row) incident->start = signal.start;
  } else if (incident->members.size() < most_contributors) {
    result.notes.push_back(fmt::format("{} joined the event of {} at row {}.",
                                       tables::excerpt(signal.name),
                                       tables::excerpt(incident->lead.name), signal.now.row));
  }
  std::vector<Member>& members = incident->members;
  members.insert(std::ranges::upper_bound(members, signal.series, {},
                                          [](const Member& each) { return each.peak.series; }),
                 {signal});
  ++incident->open_members;
  incident->last_row = signal.now.row - (signal.source == Source::pattern ? 1 : 0);
  has_news_ = true;
}

void Incidents::add(const Signal& signal, WatchResult& result) {
  using Change = Signal::Change;
  if (signal.change == Change::begins) return begin(signal, result);
  for (Incident& incident : incidents_) {
    Member* member = incident.member(signal.series);
    if (member == nullptr || !member->is_open ||
        (incident.first.source != signal.source && signal.change != Change::is_forgotten))
      continue;
    if (signal.change == Change::goes_on || signal.source == Source::attendance)
      incident.last_row = signal.now.row;
    if (signal.change == Change::goes_on) {
      if (signal.score > member->peak.score) member->peak = signal;
      continue;
    }
    member->is_open = false;
    incident.became_normal |= signal.change != Change::ends;
    has_news_ |= --incident.open_members == 0;
  }
}

void Incidents::release(const std::optional<Moment>& now, const Settings& settings,
                        WatchResult& result) {
  has_news_ = false;
  std::erase_if(incidents_, [&](Incident& incident) {
    if (!incident.is_reported && now && incident.steps_until(*now) <= longest_wait) {
      has_news_ = true;
      return false;
    }
    if (!std::exchange(incident.is_reported, true))
      result.events.push_back(incident.event(settings, false));
    if (incident.open_members == 0 && settings.reports_ends)
      result.events.push_back(incident.event(settings, true));
    return incident.open_members == 0;
  });
}

std::vector<WatchEvent> Incidents::open_events(const Settings& settings) const {
  std::vector<WatchEvent> events;
  for (const Incident& incident : incidents_) {
    if (incident.is_reported) events.push_back(incident.event(settings, false));
  }
  return events;
}

}  // namespace kalta::watching
