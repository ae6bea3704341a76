#include "kalta/scan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/operation.hpp"
#include "detect/peers.hpp"
#include "detect/relations.hpp"
#include "detect/threshold.hpp"
#include "kalta/error.hpp"
#include "kalta/split_scan.hpp"
#include "regimes/regimes.hpp"
#include "runtime/arena.hpp"
#include "runtime/memory.hpp"
#include "runtime/monitor.hpp"
#include "runtime/parallel.hpp"
#include "scan/anomalies.hpp"
#include "scan/channel_task.hpp"
#include "scan/forecast.hpp"
#include "scan/notes.hpp"
#include "scan/patterns.hpp"
#include "scan/peer_groups.hpp"
#include "scan/verdict.hpp"
#include "scan/window_choice.hpp"
#include "table/text.hpp"

namespace kalta {
namespace {

// How the time budget is divided.
constexpr double share_of_anomalies = 0.45;
constexpr double share_of_regimes = 0.2;
constexpr double share_of_motifs = 0.35;
constexpr double full_budget_for_regimes = 100;
constexpr std::int64_t fewest_windows_in_baseline = 10;
// The window follows the first so many channels.
constexpr std::size_t most_voters = 15;
constexpr std::int64_t most_surrogates = 100'000;

void check_options(const ScanOptions& options) {
  for (const auto& [name, count] : {std::pair{"top", options.top},
                                    {"motifs", options.motifs},
                                    {"surrogates", options.surrogates}}) {
    if (count < 0) throw InvalidArgument(fmt::format("scan: {} is {}; use 0 or more", name, count));
  }
  if (options.surrogates > most_surrogates) {
    throw InvalidArgument(
        fmt::format("scan: surrogates is {}; use at most {}", options.surrogates, most_surrogates));
  }
  if (!(options.false_alarm_rate > 0 && options.false_alarm_rate < 1)) {
    throw InvalidArgument(fmt::format("scan: false_alarm_rate is {}; use a number between 0 and 1",
                                      options.false_alarm_rate));
  }
  if (options.time_budget && !(*options.time_budget > 0)) {
    throw InvalidArgument(fmt::format("scan: time_budget is {}; use a positive number of seconds",
                                      *options.time_budget));
  }
}

// Every channel's findings are held throughout, and the measures of a few at a time.
void check_memory(const Table& table) {
  if (table.columns.empty()) return;
  const double bytes_a_row = 32.0 * table.columns.size() + 200;
  runtime::require_host_memory("scan", bytes_a_row * table.columns.front().values.size(),
                               "scan fewer rows or columns");
}

}  // namespace

class SplitScan::State {
 public:
  State(const Table& table, const Table* baseline, const ScanOptions& options)
      : table_(table), baseline_(baseline), options_(options) {
    check_options(options_);
    check_memory(table_);
    result_.notes = table_.notes;
    tracks_ = scanning::make_tracks(table_, baseline_, options_.by_id, result_);
    boundaries_.resize(tracks_.size());
    plan();
  }

  [[nodiscard]] std::int64_t size() const { return tracks_.size(); }

  [[nodiscard]] std::string task(std::int64_t channel) const {
    check_unexamined(channel);
    return scanning::task_for(tracks_.channels[channel], request_for(channel),
                              regime_budget(channel));
  }

  void take(std::int64_t channel, std::string_view answer) {
    check_unexamined(channel);
    boundaries_[channel] = scanning::take_answer(answer, tracks_.channels[channel]);
  }

  ScanResult finish(const Execution& execution) {
    execution_ = execution;
    runtime::run_in_arena(execution_.device, execution_.threads, [&] { forecast_speedups(); });
    runtime::Monitor monitor("scan", execution_, forecast_seconds());
    runtime::run_in_arena(execution_.device, execution_.threads, [&] {
      examine_channels(monitor);
      compare_channels(monitor);
      settle_window();
      find_patterns(monitor);
    });
    assemble_result();
    monitor.finish();
    return std::move(result_);
  }

 private:
  void check_unexamined(std::int64_t channel) const {
    if (channel < 0 || channel >= size() || boundaries_[channel])
      throw InvalidArgument(
          fmt::format("scan: channel {} has no task; use one below {} that has no answer yet",
                      channel, size()));
  }

  [[nodiscard]] detect::Request request_for(std::int64_t channel) const {
    return {plans_[channel], result_.threshold, spare_events()};
  }

  /// A channel's part of the time budget.
  [[nodiscard]] double share_of(std::int64_t channel) const {
    return tracks_.channels[channel].series.size() / samples_;
  }

  [[nodiscard]] bool window_is_given() const { return options_.window || options_.window_duration; }

  void plan() {
    for (const detect::Channel& channel : tracks_.channels) samples_ += channel.series.size();
    for (std::int64_t i = 0; i < tracks_.size(); ++i) {
      const detect::Channel& channel = tracks_.channels[i];
      std::optional<double> seconds = options_.time_budget;
      if (seconds) *seconds *= share_of_anomalies * share_of(i);
      plans_.push_back(detect::make_plan(channel.series.size(),
                                         channel.baseline ? channel.baseline->size() : 0, seconds));
    }
    if (window_is_given()) settle_given_window();
    // Each channel may raise a false alarm, and so may its relation to the others.
    const double chances = tracks_.size() > 1 ? 1.5 * tracks_.size() : 1;
    result_.threshold =
        detect::threshold_for(options_.false_alarm_rate, chances, baseline_ != nullptr);
    result_.false_alarm_rate = options_.false_alarm_rate;
  }

  // It must suit the longest channel. For the others, a window that does not is only ignored.
  void settle_given_window() {
    const auto readings = [&](const detect::Channel& channel) {
      return detail::count_finite(channel.series.values);
    };
    lead_ = std::ranges::max_element(tracks_.channels, {}, readings) - tracks_.channels.begin();
    const detect::Channel& lead = tracks_.channels[lead_];
    // A short file need not match itself if it has a baseline to match.
    const std::int64_t longest = lead.baseline ? lead.series.size() : (readings(lead) - 1) * 4 / 7;
    const auto step = tracks_.sources[lead_].grid->step;
    result_.window =
        *scanning::given_window("scan", options_.window, options_.window_duration, step, longest);
    result_.window_reason = "as given";
    if (lead.baseline && lead.baseline->size() < fewest_windows_in_baseline * result_.window) {
      throw InvalidArgument(
          fmt::format("scan: the baseline is too short for a window of {}; use {} good samples, or "
                      "a shorter window or none",
                      result_.window, fewest_windows_in_baseline * result_.window));
    }
    for (std::int64_t i = 0; i < tracks_.size(); ++i) {
      const auto own = tracks_.sources[i].grid->step;
      tracks_.channels[i].series.periods = {
          options_.window_duration && own
              ? std::max<std::int64_t>(std::llround(*options_.window_duration / *own), 2)
              : result_.window};
    }
  }

  [[nodiscard]] repeats::Request motif_request() const {
    repeats::Request request{.top = options_.motifs, .surrogates = options_.surrogates};
    const WindowChoice& choice = tracks_.channels[lead_].window;
    if (window_is_given()) request.length = result_.window;
    if (choice.period) request.period = choice.window;
    if (options_.time_budget) request.seconds = *options_.time_budget * share_of_motifs;
    return request;
  }

  // Many channels run side by side, each on one thread. A GPU, or a full scan, takes them in turn.
  [[nodiscard]] bool is_side_by_side() const {
    return tracks_.size() >= runtime::thread_count() && detail::is_cpu_or_auto(execution_.device) &&
           options_.time_budget;
  }

  void forecast_speedups() {
    double seconds = 0;
    for (const detect::Plan& plan : plans_) seconds += plan.join_seconds;
    // Channels that run side by side gain as much in all their work.
    if (!is_side_by_side())
      join_speedup_ = scanning::join_speedup(execution_, seconds, !options_.time_budget);
    for (detect::Plan& plan : plans_) plan.join_speedup = join_speedup_;
  }

  [[nodiscard]] double forecast_seconds() const {
    double seconds = options_.motifs > 0 ? motif_seconds() : 0;
    for (std::int64_t i = 0; i < tracks_.size(); ++i) {
      const detect::Plan& plan = plans_[i];
      if (tracks_.size() > 1) seconds += plan.other_seconds;
      if (!boundaries_[i])
        seconds += plan.join_seconds / plan.join_speedup + plan.other_seconds + regime_seconds(i);
    }
    return seconds;
  }

  [[nodiscard]] double motif_seconds() const {
    return repeats::nominal_seconds(tracks_.channels[lead_].series.size(), motif_request()) /
           join_speedup_;
  }

  [[nodiscard]] double regime_seconds(std::int64_t channel) const {
    return regimes::nominal_seconds(tracks_.channels[channel].series.size(),
                                    regime_budget(channel));
  }

  // Regimes last long, so excerpts serve even a full scan.
  [[nodiscard]] double regime_budget(std::int64_t channel) const {
    return options_.time_budget.value_or(full_budget_for_regimes) * share_of_regimes *
           share_of(channel);
  }

  // The ranking needs each channel's best event, even where none is listed.
  [[nodiscard]] std::int64_t spare_events() const {
    return baseline_ != nullptr ? 1 : std::max<std::int64_t>(options_.top, 1);
  }

  void examine_channels(runtime::Monitor& monitor) {
    Execution each = execution_;
    if (is_side_by_side()) each.threads = 1;
    runtime::for_each_piece(
        size(), is_side_by_side() ? 1 : size(), [&](std::int64_t begin, std::int64_t end) {
          for (std::int64_t i = begin; i < end; ++i) {
            if (!boundaries_[i])
              detect::examine_channel(tracks_.channels[i], request_for(i), each, monitor);
          }
        });
  }

  // A channel's regimes keep one thread busy at most, so they run beside the motifs.
  void find_patterns(runtime::Monitor& monitor) {
    const bool is_shared = detail::is_cpu_or_auto(execution_.device);
    Execution each = execution_;
    if (is_shared) each.threads = 1;
    const auto find = [&](std::int64_t job) {
      if (job == 0 && options_.motifs > 0) {
        result_.motifs =
            scanning::find_motifs(tracks_, lead_, motif_request(),
                                  runtime::as_step(execution_, monitor, motif_seconds()));
      }
      const std::int64_t i = job - 1;
      if (i < 0 || boundaries_[i]) return;
      boundaries_[i] = scanning::find_boundaries(tracks_.channels[i], regime_budget(i), each);
      monitor.advance(regime_seconds(i));
    };
    runtime::for_each_piece(size() + 1, is_shared ? 1 : size() + 1,
                            [&](std::int64_t begin, std::int64_t end) {
                              for (std::int64_t job = begin; job < end; ++job) find(job);
                            });
    for (std::int64_t i = 0; i < size(); ++i) {
      std::ranges::move(scanning::as_regime_changes(tracks_, i, boundaries_[i].value()),
                        std::back_inserter(result_.regime_changes));
    }
  }

  void compare_channels(runtime::Monitor& monitor) {
    if (tracks_.size() == 1) return;
    detect::examine_relations(tracks_.channels, plans_, result_.threshold, spare_events(),
                              execution_, monitor);
    // With a baseline, a series that has always differed from its peers is normal.
    if (baseline_ != nullptr) return;
    for (const auto& group : scanning::peer_groups(tracks_))
      detect::compare_peers(group, result_.threshold);
  }

  void settle_window() {
    if (!window_is_given()) {
      std::vector<WindowChoice> choices;
      for (std::size_t i = 0; i < std::min(tracks_.channels.size(), most_voters); ++i)
        choices.push_back(tracks_.channels[i].window);
      lead_ = scanning::common_choice(choices);
      result_.window = std::max(choices[lead_].window, scanning::shortest_window);
      result_.window_reason = scanning::reason_for(choices[lead_]);
      if (tracks_.size() > 1)
        result_.window_reason += " in " + tables::excerpt(tracks_.sources[lead_].channel.name);
    }
    result_.step = tracks_.sources[lead_].grid->step;
  }

  void assemble_result() {
    for (std::int64_t i = 0; i < tracks_.size(); ++i) {
      scanning::Source& source = tracks_.sources[i];
      const detect::Channel& channel = tracks_.channels[i];
      result_.channels.push_back(source.channel);
      if (channel.baseline) result_.baseline_channels.push_back(source.baseline_channel);
      scanning::note_examination(channel, plans_[i], source);
      scanning::note_blind_spots(channel, source, result_.unexamined);
    }
    for (const std::string& part : result_.unexamined)
      result_.notes.push_back("Not examined: " + part + '.');
    scanning::merge_notes(tracks_, result_.notes);
    scanning::list_anomalies(tracks_, options_.top, result_);
    result_.scores = scanning::row_scores(tracks_, table_.columns.front().values.size());
    result_.regime_changes = scanning::merge_regime_changes(
        tracks_, std::move(result_.regime_changes), 2 * result_.window);
    scanning::give_verdict(result_);
  }

  const Table& table_;
  const Table* baseline_;
  ScanOptions options_;
  Execution execution_;
  scanning::Tracks tracks_;
  /// Those of all channels.
  double samples_ = 0;
  std::vector<detect::Plan> plans_;
  /// For each channel whose regimes are known, and that so has been examined.
  std::vector<std::optional<std::vector<regimes::Boundary>>> boundaries_;
  double join_speedup_ = 1;
  /// The channel that sets the window and has the motifs.
  std::int64_t lead_ = 0;
  ScanResult result_;
};

SplitScan::SplitScan(const Table& table, const Table* baseline, const ScanOptions& options)
    : state_(std::make_unique<State>(table, baseline, options)) {}

SplitScan::~SplitScan() = default;

std::int64_t SplitScan::size() const { return state_->size(); }

std::string SplitScan::task(std::int64_t channel) const { return state_->task(channel); }

std::string SplitScan::answer(std::string_view task, const Execution& execution) {
  return scanning::answer_to(task, execution);
}

void SplitScan::take(std::int64_t channel, std::string_view answer) {
  state_->take(channel, answer);
}

ScanResult SplitScan::finish(const Execution& execution) { return state_->finish(execution); }

ScanResult scan(const Table& table, const ScanOptions& options, const Execution& execution) {
  return SplitScan(table, nullptr, options).finish(execution);
}

ScanResult scan(const Table& table, const Table& baseline, const ScanOptions& options,
                const Execution& execution) {
  return SplitScan(table, &baseline, options).finish(execution);
}

ScanResult scan(SeriesView series, const ScanOptions& options, const Execution& execution) {
  return scan(series, Timeline{}, options, execution);
}

ScanResult scan(SeriesView series, const Timeline& times, const ScanOptions& options,
                const Execution& execution) {
  return scan(Table{.columns = {{"0", series}}, .times = times}, options, execution);
}

}  // namespace kalta
