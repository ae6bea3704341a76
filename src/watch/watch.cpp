#include "kalta/watch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/operation.hpp"
#include "kalta/error.hpp"
#include "kalta/time_order.hpp"
#include "runtime/arena.hpp"
#include "runtime/parallel.hpp"
#include "scan/window_choice.hpp"
#include "table/grid.hpp"
#include "table/roles/summary.hpp"
#include "table/text.hpp"
#include "watch/archive.hpp"
#include "watch/incidents.hpp"
#include "watch/roster.hpp"

namespace kalta {
namespace {

using watching::Moment;
using watching::Roster;
using watching::Signal;

watching::Settings settings_of(const WatchOptions& options) {
  constexpr std::int64_t longest_window = 1 << 20;
  constexpr std::int64_t windows_in_history = 16;
  if (!(options.false_alarm_rate > 0 && options.false_alarm_rate < 1)) {
    throw InvalidArgument(fmt::format("watch: false_alarm_rate is {}; use a number between 0 and 1",
                                      options.false_alarm_rate));
  }
  if (!(options.pattern_match > 0 && options.pattern_match <= 1))
    throw InvalidArgument(fmt::format(
        "watch: pattern_match is {}; use a correlation over 0, up to 1", options.pattern_match));
  const double seconds = options.window_duration.value_or(scanning::Seconds(0)).count();
  if (options.window_duration && !(seconds > 0))
    throw InvalidArgument("watch: window is no positive length of time");
  if (options.window)
    scanning::given_window("watch", options.window, options.window_duration, {}, longest_window);
  const std::int64_t least =
      windows_in_history * options.window.value_or(scanning::shortest_window);
  if (options.history && *options.history < least) {
    throw InvalidArgument(
        fmt::format("watch: history is {}; use at least {} windows, which is {} samples",
                    *options.history, windows_in_history, least));
  }
  const std::int64_t window = options.window.value_or(
      std::min<std::int64_t>(48, options.history.value_or(4096) / windows_in_history));
  return {
      window,
      seconds,
      options.history.value_or(0),
      options.false_alarm_rate,
      options.resolved,
      options.pattern ? watching::patterns_of(*options.pattern) : std::vector<watching::Pattern>(),
      options.pattern_match};
}

Moment moment_of(const Table& table, std::int64_t row, std::int64_t number) {
  const Timeline& times = table.times;
  return {number, times.nanoseconds.empty() ? number : times.nanoseconds[row],
          row < std::ssize(times.utc_offsets) ? times.utc_offsets[row] : Timeline::no_zone};
}

void run_each(const std::vector<Roster::Member>& channels, const Execution& execution,
              const std::function<void(std::int64_t)>& work) {
  constexpr std::size_t readings_worth_threads = 200;
  const auto run = [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) work(i);
  };
  const auto count = std::ssize(channels);
  if (count < 2 || count * channels.front()->waiting.size() < readings_worth_threads)
    return run(0, count);
  runtime::run_in_arena(execution.device, execution.threads,
                        [&] { runtime::for_each_piece(count, 1 + count / 256, run); });
}

}  // namespace

class Watch::State {
 public:
  watching::Settings settings;
  watching::Incidents incidents;
  Roster roster;
  bool skips_seen_rows = false;

  void adopt_baseline(const Table& baseline, const WatchOptions& options,
                      const Execution& execution) {
    if (options.history)
      throw InvalidArgument("watch: both a baseline and a history are set; use one");
    const std::vector<TimeOrder> orders = time_orders(baseline, /*by_id=*/true);
    adopt_layout(baseline);
    std::vector<Signal> none;
    const std::int64_t needed = std::max<std::int64_t>(10 * options.window.value_or(0), 100);
    for (const TimeOrder& order : orders) {
      for (std::int64_t column = 0; column < std::ssize(columns_); ++column) {
        std::vector<watching::Channel::Sample> samples;
        for (std::int64_t i = 0; i < order.size; ++i) {
          const double value = tables::value_at(baseline.columns[column].values, order.row(i));
          if (std::isfinite(value))
            samples.push_back({moment_of(baseline, order.row(i), i), value, 1});
        }
        const std::string id = order.id ? baseline.ids[*order.id] : "";
        const Roster::Member channel =
            std::ssize(samples) >= needed ? roster.add(id, column, settings, none) : nullptr;
        if (channel) channel->waiting = std::move(samples);
      }
    }
    if (roster.size() == 0)
      throw InvalidArgument(fmt::format(
          "watch: the baseline is too short; use one with at least {} readings", needed));
    const std::vector<Roster::Member> channels = roster.members();
    run_each(channels, execution,
             [&](std::int64_t i) { channels[i]->adopt_as_baseline(settings); });
    has_baseline_ = true;
  }

  WatchResult append(const Table& table, const Execution& execution) {
    constexpr std::int64_t readings_at_once = 1 << 20;
    tables::check_lengths(table);
    const std::vector<std::size_t> places = places_of_columns(table);
    if (table.rows() == 0) return {};
    if (rows_ == 0) adopt_layout(table);
    if (settings.has_times == table.times.nanoseconds.empty())
      throw InvalidArgument("watch: some rows have times and others none; give all or none");
    WatchResult result;
    std::vector<Roster::Member> known(std::max<std::size_t>(table.ids.size(), 1) * places.size());
    // A call must be able to stop, and few series take as long for fewer readings.
    const std::int64_t rows_at_once = std::clamp<std::int64_t>(
        readings_at_once / std::ssize(places), 1, std::ssize(known) / std::ssize(places) << 13);
    for (std::int64_t first = 0; first < table.rows(); first += rows_at_once) {
      if (execution.stop.stop_requested()) throw Cancelled("watch was stopped");
      Batch batch;
      for (std::int64_t row = first; row < std::min(first + rows_at_once, table.rows()); ++row)
        sort_row(table, row, places, known, batch, result);
      judge(batch, execution, result);
      if (execution.on_progress)
        execution.on_progress(
            {static_cast<double>(std::min(first + rows_at_once, table.rows())) / table.rows()});
    }
    return result;
  }

  WatchResult report_silence() {
    WatchResult result;
    if (rows_ == 0 || std::exchange(is_silent_, true)) return result;
    incidents.add(silence(Signal::Change::begins, roster.now()), result);
    incidents.release({}, settings, result);
    return result;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(settings, incidents, roster, columns_, rows_, has_baseline_, is_silent_, is_full_);
  }

 private:
  /// Rows whose readings wait in their channels.
  struct Batch {
    struct Row {
      Moment moment;
      /// Whether no other series is still to come for its time.
      bool ends_its_time;
    };

    std::vector<Row> rows;
    std::vector<Roster::Member> channels;
    std::vector<Signal> signals;
  };

  void adopt_layout(const Table& table) {
    if (settings.window_seconds > 0 && table.times.nanoseconds.empty())
      scanning::given_window("watch", {}, scanning::Seconds(settings.window_seconds), {}, 0);
    settings.has_times = !table.times.nanoseconds.empty();
    settings.has_dates = settings.has_times && table.times.has_dates;
    const std::vector<std::size_t> places = places_of_columns(table);
    columns_.clear();
    for (const std::size_t place : places) columns_.push_back(table.columns[place].name);
    for (const watching::Pattern& pattern : settings.patterns) {
      if (!pattern.column.empty() && std::ranges::count(columns_, pattern.column) == 0)
        throw InvalidArgument(fmt::format(
            "watch: the pattern's column {} is not in the rows; give it one column, or the same",
            tables::excerpt(pattern.column)));
    }
    for (const Roster::Member& channel : roster.members()) describe(*channel);
  }

  // Columns are paired by name, or if no name is shared, by place.
  [[nodiscard]] std::vector<std::size_t> places_of_columns(const Table& table) const {
    if (!columns_.empty() && table.columns.size() != columns_.size()) {
      throw InvalidArgument(
          fmt::format("watch: expected {} with a value, and perhaps a time, for each row",
                      tables::counted(std::ssize(columns_), "column")));
    }
    std::vector<std::size_t> places(table.columns.size());
    std::iota(places.begin(), places.end(), 0);
    const auto name_at = [&](std::size_t place) -> const std::string& {
      return table.columns[place].name;
    };
    const auto is_known = [&](std::size_t place) {
      return std::ranges::count(columns_, name_at(place)) > 0;
    };
    if (std::ranges::none_of(places, is_known)) return places;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const auto found = std::ranges::find(places.begin() + i, places.end(), columns_[i], name_at);
      if (found == places.end())
        throw InvalidArgument(
            fmt::format("watch: column {} is missing; give the same columns each time",
                        tables::excerpt(columns_[i])));
      std::swap(places[i], *found);
    }
    return places;
  }

  void describe(watching::Channel& channel) const {
    const std::string& column = columns_[channel.column];
    channel.name = channel.id.empty()     ? column
                   : columns_.size() == 1 ? channel.id
                                          : channel.id + ' ' + column;
    const auto pattern =
        std::ranges::find_if(settings.patterns, [&](const watching::Pattern& each) {
          return each.column.empty() || each.column == column;
        });
    channel.pattern = pattern == settings.patterns.end() ? -1 : pattern - settings.patterns.begin();
  }

  Roster::Member channel_of(const std::string& id, std::int64_t column, Batch& batch,
                            WatchResult& result) {
    if (Roster::Member channel = roster.find(id, column)) return channel;
    Roster::Member channel = roster.add(id, column, settings, batch.signals);
    if (channel) describe(*channel);
    if (channel && has_baseline_)
      result.notes.push_back(fmt::format("{} has no baseline, so it learns from its own rows.",
                                         tables::excerpt(channel->name)));
    if (!channel && !std::exchange(is_full_, true)) {
      result.notes.push_back(fmt::format(
          "There are over {} series, so {} and later new ones are left out until others stop.",
          most_series, tables::excerpt(id)));
    }
    return channel;
  }

  [[nodiscard]] Signal silence(Signal::Change change, const Moment& now) const {
    return {
        change,
        watching::Source::silence,
        AnomalyKind::missing,
        -1,
        columns_.size() == 1 && roster.size() == 1 ? roster.members().front()->name : "all series",
        now,
        now,
        1,
        1};
  }

  bool was_seen(const Table& table, std::int64_t row) {
    if (!skips_seen_rows || !settings.has_times || rows_ == 0) return false;
    const std::int64_t time = table.times.nanoseconds[row];
    skips_seen_rows = time <= roster.now().time;
    if (time != roster.now().time) return skips_seen_rows;
    const Roster::Member channel =
        roster.find(table.ids.empty() ? "" : table.ids[table.id_of_row[row]], 0);
    return table.ids.empty() || (channel && channel->presence.last.time == time);
  }

  void sort_row(const Table& table, std::int64_t row, const std::vector<std::size_t>& places,
                std::vector<Roster::Member>& known, Batch& batch, WatchResult& result) {
    if (was_seen(table, row)) return;
    const Moment now = moment_of(table, row, rows_++);
    const std::int64_t id = table.ids.empty() ? 0 : table.id_of_row[row];
    roster.begin_row(now);
    if (std::exchange(is_silent_, false))
      batch.signals.push_back(silence(Signal::Change::ends, now));
    for (std::size_t column = 0; column < places.size(); ++column) {
      const double value = tables::value_at(table.columns[places[column]].values, row);
      if (!std::isfinite(value)) continue;
      Roster::Member& channel = known[id * places.size() + column];
      if (!channel || channel->presence.is_forgotten)
        channel = channel_of(table.ids.empty() ? "" : table.ids[id], column, batch, result);
      if (!channel) continue;
      roster.see(*channel, batch.signals);
      if (channel->waiting.empty()) batch.channels.push_back(channel);
      channel->waiting.push_back({now, value, roster.size()});
    }
    roster.end_row(batch.signals);
    batch.rows.push_back({now, table.ids.empty() || (settings.has_times && roster.is_complete())});
  }

  void judge(Batch& batch, const Execution& execution, WatchResult& result) {
    std::vector<std::vector<Signal>> found(batch.channels.size());
    run_each(batch.channels, execution,
             [&](std::int64_t i) { found[i] = batch.channels[i]->judge(settings); });
    std::vector<Signal>& signals = batch.signals;
    for (std::vector<Signal>& own : found) std::ranges::move(own, std::back_inserter(signals));
    std::ranges::stable_sort(
        signals, {}, [](const Signal& each) { return std::pair(each.now.row, each.series); });
    auto next = signals.begin();
    for (const Batch::Row& row : batch.rows) {
      if (incidents.has_news()) incidents.release(row.moment, settings, result);
      for (; next != signals.end() && next->now.row == row.moment.row; ++next)
        incidents.add(*next, result);
      if (incidents.has_news())
        incidents.release(row.ends_its_time ? std::nullopt : std::optional(row.moment), settings,
                          result);
    }
  }

  std::vector<std::string> columns_;
  std::int64_t rows_ = 0;
  bool has_baseline_ = false;
  bool is_silent_ = false;
  bool is_full_ = false;
};

Watch::Watch(const WatchOptions& options) : state_(std::make_unique<State>()) {
  state_->settings = settings_of(options);
}

Watch::Watch(const Table& baseline, const WatchOptions& options, const Execution& execution)
    : Watch(options) {
  detail::Operation{"watch"}.require_cpu(execution);
  state_->adopt_baseline(baseline, options, execution);
}

Watch::Watch(Watch&&) noexcept = default;
Watch& Watch::operator=(Watch&&) noexcept = default;
Watch::~Watch() = default;

WatchResult Watch::append(const Table& rows, const Execution& execution) {
  detail::Operation{"watch"}.require_cpu(execution);
  return state_->append(rows, execution);
}

WatchResult Watch::flush() {
  WatchResult result;
  state_->incidents.release({}, state_->settings, result);
  return result;
}

WatchResult Watch::finish(const Execution& /*execution*/) {
  WatchResult result = flush();
  const std::vector<Roster::Member> channels = state_->roster.members();
  const auto unready = std::ranges::count_if(
      channels, [](const Roster::Member& each) { return !each->is_judging(); });
  if (unready == std::ssize(channels)) {
    result.notes.emplace_back(
        "The data ended before it had shown what is normal, so nothing was scored.");
  } else if (unready > 0) {
    result.notes.push_back(
        fmt::format("{} of the {} series ended before they had shown what is normal.", unready,
                    channels.size()));
  }
  return result;
}

WatchResult Watch::report_silence() { return state_->report_silence(); }

std::optional<std::chrono::duration<double>> Watch::step() const {
  double shortest = HUGE_VAL;
  for (const Roster::Member& channel : state_->roster.members()) {
    if (channel->step() > 0) shortest = std::min(shortest, channel->step());
  }
  return state_->settings.has_times && shortest < HUGE_VAL
             ? std::optional(scanning::Seconds(shortest / 1e9))
             : std::nullopt;
}

std::vector<WatchEvent> Watch::open_events() const {
  return state_->incidents.open_events(state_->settings);
}

std::string Watch::save() const {
  watching::Saver saver;
  saver(*state_);
  return std::move(saver).finish();
}

Watch Watch::load(std::string_view saved) {
  Watch watch;
  watching::Loader loader(saved);
  loader(*watch.state_);
  return watch;
}

void Watch::skip_seen_rows() { state_->skips_seen_rows = true; }

}  // namespace kalta
