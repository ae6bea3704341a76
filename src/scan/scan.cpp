#include "kalta/scan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "core/host_memory.hpp"
#include "core/monitor.hpp"
#include "io/text.hpp"
#include "kalta/error.hpp"
#include "mining/values.hpp"
#include "scan/channel_scan.hpp"
#include "scan/channels.hpp"
#include "scan/merge.hpp"
#include "scan/neighbors.hpp"
#include "scan/repair.hpp"
#include "scan/stages.hpp"
#include "scan/window_choice.hpp"

namespace kalta {
namespace {

using scanning::Grid;
using scanning::Notes;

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

// Every channel's grid is held throughout, and the views and profiles of one at a time.
void check_memory(const Table& table) {
  if (table.columns.empty()) return;
  const double bytes_a_row = 24.0 * table.columns.size() + 280;
  detail::require_host_memory("scan", bytes_a_row * table.columns.front().values.size(),
                              "scan fewer rows or columns");
}

// The longest window that still has a match beyond its exclusion.
std::int64_t longest_window(const Grid& grid) {
  const std::int64_t readings = mining::count_finite(grid.values);
  std::int64_t window = readings * 4 / 7 + 1;
  while (window + scanning::exclusion_for(window) >= readings) --window;
  return window;
}

/// A channel on its way through the scan.
struct Subject {
  Channel channel;
  Grid grid;
  Notes notes;
  Channel baseline_channel;
  std::optional<Grid> baseline;
};

class TableScan {
 public:
  TableScan(const Table& table, const Table* baseline, const ScanOptions& options,
            const Execution& execution)
      : table_(table), baseline_(baseline), options_(options), stages_(execution) {
    result_.notes = table.notes;
  }

  ScanResult run() && {
    check_options(options_);
    check_memory(table_);
    gather_subjects();
    settle_window();
    std::vector<ScanResult> parts;
    for (std::size_t i = 0; i < subjects_.size(); ++i) {
      const Execution execution = stages_.until((i + 1.0) / subjects_.size());
      attempt(subjects_[i].channel, i == lead_,
              [&] { parts.push_back(scan_subject(i, execution)); });
    }
    scanning::merge_channels(std::move(parts), options_.top, result_);
    note_meaning();
    const Execution last = stages_.until(1);
    detail::Monitor("scan", last, 1).finish();
    return std::move(result_);
  }

 private:
  // Runs `work`. If a channel is unfit for it and can be spared, that is only noted.
  template <class Work>
  void attempt(const Channel& channel, bool is_needed, Work work) {
    try {
      work();
    } catch (const DeviceUnavailable&) {
      throw;
    } catch (const InvalidArgument& error) {
      if (is_needed) throw;
      std::string_view why = error.what();
      io::consume(why, "scan: ");
      result_.notes.push_back(
          fmt::format("Left out {}: {}.", io::excerpt(channel.name), why.substr(0, why.find(';'))));
    }
  }

  void gather_subjects() {
    const scanning::Channels channels(table_, options_.by_id, result_.notes);
    std::optional<scanning::Channels> good;
    if (baseline_ != nullptr) {
      Notes notes = baseline_->notes;
      good.emplace(*baseline_, options_.by_id, notes);
      add_baseline_notes(notes, result_.notes);
    }
    const std::vector<Channel>& all = channels.all();
    for (std::size_t i = 0; i < all.size(); ++i) {
      attempt(all[i], i + 1 == all.size() && subjects_.empty(), [&] {
        Subject subject{.channel = all[i]};
        if (good) subject.baseline_channel = good->counterpart(channels, i);
        const std::span<const double> values = scaled_columns(subject);
        const std::int64_t rows = table_.columns.front().values.size();
        subject.grid = channels.grid(all[i], values.first(rows), subject.notes);
        if (good) add_baseline(subject, *good, values.subspan(rows));
        subjects_.push_back(std::move(subject));
      });
    }
    scaled_ = {};
  }

  // The subject's column, followed on the same scale by that of the baseline. Ids share theirs.
  std::span<const double> scaled_columns(const Subject& subject) {
    const std::pair wanted(subject.channel.column, subject.baseline_channel.column);
    if (std::exchange(scaled_pair_, wanted) == wanted) return scaled_;
    const SeriesView& own = table_.columns[wanted.first].values;
    if (baseline_ == nullptr) return scaled_ = mining::ScaledValues(own).values;
    std::vector<double> both = own.to_float64();
    const std::vector<double> good = baseline_->columns[wanted.second].values.to_float64();
    both.insert(both.end(), good.begin(), good.end());
    return scaled_ = mining::ScaledValues(both).values;
  }

  static void add_baseline_notes(const Notes& from, Notes& to) {
    for (const std::string& note : from) to.push_back("In the baseline: " + note);
  }

  static void add_baseline(Subject& subject, const scanning::Channels& good,
                           std::span<const double> column) {
    Notes notes;
    try {
      subject.baseline = good.grid(subject.baseline_channel, column, notes);
    } catch (const InvalidArgument&) {
      throw InvalidArgument(
          "scan: the baseline is constant or too short; use one that shows how the series varies");
    }
    add_baseline_notes(notes, subject.notes);
    const auto own = subject.grid.step;
    const auto other = subject.baseline->step;
    if (!own || !other || std::abs(*own / *other - 1) < 0.1) return;
    throw InvalidArgument(fmt::format(
        "scan: the rows are {} apart, but those of the baseline {}; use the same sampling in both",
        format_duration(*own), format_duration(*other)));
  }

  [[nodiscard]] bool window_is_given() const { return options_.window || options_.window_duration; }

  void settle_window() {
    if (window_is_given()) {
      result_.window_reason = "as given";
      return;
    }
    std::vector<WindowChoice> choices;
    for (std::size_t i = 0; i < std::min(subjects_.size(), most_voters); ++i) {
      const Subject& subject = subjects_[i];
      choices.push_back(
          scanning::choose_window_for(subject.baseline ? *subject.baseline : subject.grid));
    }
    lead_ = scanning::common_choice(choices);
    choice_ = choices[lead_];
    result_.window_reason = scanning::reason_for(choice_);
    if (subjects_.size() > 1)
      result_.window_reason += " in " + io::excerpt(subjects_[lead_].channel.name);
    const std::optional<Grid>& baseline = subjects_[lead_].baseline;
    if (!baseline) return;
    const std::int64_t longest =
        std::max(mining::count_finite(baseline->values) / 12, scanning::shortest_window);
    if (choice_.window <= longest) return;
    choice_.window = longest;
    result_.window_reason = "the longest that the baseline allows";
  }

  // Readies the grids for the profiles, and returns the window in their samples.
  std::int64_t repair(Subject& subject) const {
    Grid& grid = subject.grid;
    const auto window_for_grid = [&] {
      const auto samples = window_is_given() ? options_.window : choice_.window;
      // A short file need not match itself if it has a baseline to match.
      const std::int64_t longest =
          subject.baseline ? mining::count_finite(grid.values) : longest_window(grid);
      return *scanning::given_window("scan", samples, options_.window_duration, grid.step, longest);
    };
    scanning::mask_stuck_runs(grid, window_for_grid(), subject.notes);
    const std::int64_t window = window_for_grid();
    const double share = scanning::deal_with_gaps(grid, window, subject.notes);
    if (subject.baseline) {
      Notes notes;
      scanning::mask_stuck_runs(*subject.baseline, window, notes);
      scanning::deal_with_gaps(*subject.baseline, window, notes);
      add_baseline_notes(notes, subject.notes);
    }
    // Once the gaps are closed up, the same length of time holds fewer samples.
    if (!options_.window_duration && !choice_.period) return window;
    return std::max<std::int64_t>(std::llround(window * share), scanning::shortest_window);
  }

  ScanResult scan_subject(std::size_t place, const Execution& execution) {
    Subject subject = std::move(subjects_[place]);
    subjects_[place].channel = subject.channel;
    const auto channels = static_cast<double>(subjects_.size());
    scanning::Search search{.window = repair(subject),
                            .top = options_.top,
                            .motifs = place == lead_ ? options_.motifs : 0,
                            .surrogates = options_.surrogates,
                            .false_alarm_rate = options_.false_alarm_rate / channels};
    if (options_.time_budget) search.time_budget = *options_.time_budget / channels;
    ScanResult part = scanning::scan_channel(
        subject.grid, subject.baseline ? &*subject.baseline : nullptr, search, execution);
    part.window = search.window;
    part.channels = {subject.channel};
    if (subject.baseline) part.baseline_channels = {subject.baseline_channel};
    part.notes.insert(part.notes.begin(), subject.notes.begin(), subject.notes.end());
    if (place == lead_)
      std::tie(result_.window, result_.step) = std::pair(search.window, subject.grid.step);
    return part;
  }

  void note_meaning() {
    if (baseline_ != nullptr) {
      result_.false_alarm_rate = options_.false_alarm_rate;
      result_.notes.push_back(fmt::format(
          "{}he threshold was calibrated on the baseline, for a false alarm rate of {:g}% a scan.",
          result_.anomalies.empty() && options_.top > 0 ? "Nothing unusual was found. T" : "T",
          100 * options_.false_alarm_rate));
    } else if (!result_.anomalies.empty()) {
      result_.notes.emplace_back(
          "The anomalies are a ranking: even a healthy series has a top one. --baseline sets a "
          "threshold.");
    }
  }

  const Table& table_;
  const Table* baseline_;
  const ScanOptions& options_;
  scanning::Stages stages_;
  std::vector<double> scaled_;
  std::optional<std::pair<std::int64_t, std::int64_t>> scaled_pair_;
  std::vector<Subject> subjects_;
  /// The subject that set the window.
  std::size_t lead_ = 0;
  WindowChoice choice_;
  ScanResult result_;
};

}  // namespace

std::string_view to_string(AnomalyKind kind) {
  return kind == AnomalyKind::shape ? "shape" : "level";
}

ScanResult scan(const Table& table, const ScanOptions& options, const Execution& execution) {
  return TableScan(table, nullptr, options, execution).run();
}

ScanResult scan(const Table& table, const Table& baseline, const ScanOptions& options,
                const Execution& execution) {
  return TableScan(table, &baseline, options, execution).run();
}

ScanResult scan(SeriesView series, const ScanOptions& options, const Execution& execution) {
  return scan(series, Timeline{}, options, execution);
}

ScanResult scan(SeriesView series, const Timeline& times, const ScanOptions& options,
                const Execution& execution) {
  return scan(Table{.columns = {{"0", series}}, .times = times}, options, execution);
}

}  // namespace kalta
