#include "watch/roster.hpp"

#include "kalta/watch.hpp"
#include "runtime/memory.hpp"

namespace kalta::watching {

Roster::Member Roster::find(const std::string& id, std::int64_t column) const {
  const auto found = by_name_.find({id, column});
  return found == by_name_.end() ? nullptr : found->second;
}

Roster::Member Roster::add(const std::string& id, std::int64_t column, const Settings& settings,
                           std::vector<Signal>& signals) {
  if (size() == Watch::most_series) {
    if (missing_ == 0) return nullptr;
    const auto oldest = std::ranges::find_if(
        members_, [](const auto& entry) { return entry.second->presence.is_missing; });
    forget(oldest->second, signals);
  }
  if (size() % 1024 == 0) {
    const double bytes_each = 16.0 * settings.history_for(settings.window) + 50'000;
    runtime::require_host_memory("watch", bytes_each * (size() + 1),
                                 "use a shorter history, or fewer series");
  }
  Member channel = std::make_shared<Channel>();
  channel->number = next_number_++;
  channel->id = id;
  channel->column = column;
  restore({channel});
  return channel;
}

void Roster::restore(const std::vector<Member>& all) {
  for (const Member& channel : all) {
    members_[channel->number] = by_name_[{channel->id, channel->column}] = channel;
    checks_.emplace(channel->presence.check_at, channel->number);
  }
}

std::vector<Roster::Member> Roster::members() const {
  std::vector<Member> all;
  for (const auto& [number, channel] : members_) all.push_back(channel);
  return all;
}

void Roster::begin_row(const Moment& now) {
  if (now.time != now_.time) seen_now_ = 0;
  now_ = now;
  clock_.advance_to(now.time);
}

Signal Roster::signal_of(const Channel& channel, Signal::Change change) const {
  const Presence& presence = channel.presence;
  Moment start = presence.last;
  ++start.row;
  return {change,
          Source::attendance,
          AnomalyKind::missing,
          channel.number,
          channel.name,
          now_,
          start,
          presence.usual_gap,
          (clock_.now() - presence.last_seen) / (presence.missing_at() - presence.last_seen)};
}

void Roster::schedule(Channel& channel, double time) {
  checks_.erase({channel.presence.check_at, channel.number});
  checks_.emplace(channel.presence.check_at = time, channel.number);
}

// A check that comes too early costs less than moving it at every reading.
void Roster::see(Channel& channel, std::vector<Signal>& signals) {
  Presence& presence = channel.presence;
  if (presence.readings == 0 || presence.last.time != now_.time) ++seen_now_;
  if (std::exchange(presence.is_missing, false)) {
    --missing_;
    signals.push_back(signal_of(channel, Signal::Change::ends));
  }
  presence.see(now_, clock_.now());
  if (presence.usual_gap > 0) pace_ = presence.usual_gap;
  if (presence.missing_at() < presence.check_at) schedule(channel, presence.missing_at());
}

void Roster::end_row(std::vector<Signal>& signals) {
  while (!checks_.empty() && checks_.begin()->first < clock_.now()) {
    const Member channel = members_.at(checks_.begin()->second);
    Presence& presence = channel->presence;
    // A column stays a column, however long it is empty.
    const double forgotten_at =
        channel->id.empty() || pace_ == 0 ? HUGE_VAL : presence.forgotten_at(pace_);
    if (forgotten_at < clock_.now()) {
      forget(channel, signals);
    } else if (presence.missing_at() >= clock_.now()) {
      schedule(*channel, presence.missing_at());
    } else {
      if (presence.is_regular() && !std::exchange(presence.is_missing, true)) {
        ++missing_;
        signals.push_back(signal_of(*channel, Signal::Change::begins));
      }
      schedule(*channel, forgotten_at);
    }
  }
}

void Roster::forget(Member channel, std::vector<Signal>& signals) {
  signals.push_back(signal_of(*channel, Signal::Change::is_forgotten));
  missing_ -= channel->presence.is_missing ? 1 : 0;
  channel->presence.is_forgotten = true;
  checks_.erase({channel->presence.check_at, channel->number});
  by_name_.erase({channel->id, channel->column});
  members_.erase(channel->number);
}

}  // namespace kalta::watching
