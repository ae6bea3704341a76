#include "kalta/watch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>
#include <utility>

#include "core/host_memory.hpp"
#include "kalta/error.hpp"
#include "table/text.hpp"
#include "watch/alarm.hpp"
#include "watch/baseline.hpp"
#include "watch/recent_rows.hpp"

namespace kalta {
namespace {

using watching::Baseline;
using watching::RecentRows;

constexpr std::int64_t first_lesson = 128;
constexpr std::int64_t fewest_to_learn_from = 12;  // In windows, as is the next.
constexpr std::int64_t shortest_history = 16;
// A period would have shown by then, unless it is long.
constexpr std::int64_t samples_to_rule_out_a_period = 1024;
constexpr std::int64_t longest_watched_window = std::int64_t{1} << 20;

void add_rows(const Table& table, RecentRows& recent, const std::function<void()>& after_each) {
  const std::int64_t rows = table.columns.empty() ? 0 : table.columns.front().values.size();
  bool fits = table.columns.size() == recent.channels() && !table.columns.empty() &&
              (table.times.nanoseconds.empty() || std::ssize(table.times.nanoseconds) == rows);
  std::vector<std::vector<double>> columns;
  for (const Column& column : table.columns) {
    fits = fits && std::ssize(columns.emplace_back(column.values.to_float64())) == rows;
  }
  if (!fits) {
    throw InvalidArgument(
        fmt::format("watch: expected {} with a value, and perhaps a time, for each row",
                    tables::counted(std::max<std::int64_t>(recent.channels(), 1), "column")));
  }
  for (std::int64_t row = 0; row < rows; ++row) {
    recent.add(columns, table.times, row);
    after_each();
  }
}

}  // namespace

class Watch::State {
 public:
  explicit State(const WatchOptions& options) : options_(options) {
    if (!(options.false_alarm_rate > 0 && options.false_alarm_rate < 1)) {
      throw InvalidArgument(fmt::format(
          "watch: false_alarm_rate is {}; use a number between 0 and 1", options.false_alarm_rate));
    }
    const auto window = options.window ? given_window(std::nullopt) : scanning::shortest_window;
    check_history(*window);
  }

  void adopt_baseline(const Table& baseline, const Execution& execution) {
    if (options_.history)
      throw InvalidArgument("watch: both a baseline and a history are set; use one");
    RecentRows good(baseline.columns.size());
    add_rows(baseline, good, [] {});
    for (const Column& column : baseline.columns) names_.push_back(column.name);
    const auto window = window_for(good, good.end(), /*is_last_chance=*/true);
    if (window && good.end() >= Baseline::fewest_windows * *window)
      calibrate(good, *window, 0, good.end(), execution);
    if (window_ == 0) {
      throw InvalidArgument(
          fmt::format("watch: the baseline is constant or too short; use one with at least {} "
                      "windows of readings",
                      Baseline::fewest_windows));
    }
    has_baseline_ = true;
  }

  WatchResult append(const Table& given, const Execution& execution) {
    const Table rows = in_known_order(given);
    if (!recent_) {
      recent_.emplace(has_baseline_ ? names_.size() : rows.columns.size());
      has_times_ = !rows.times.nanoseconds.empty();
      names_.clear();
      for (const Column& column : rows.columns) names_.push_back(column.name);
    }
    if (has_times_ == rows.times.nanoseconds.empty() && !rows.columns.empty() &&
        rows.columns.front().values.size() > 0) {
      throw InvalidArgument("watch: some rows have times and others none; give all or none");
    }
    add_rows(rows, *recent_, [&] {
      if (settled() < next_lesson_) return;
      score(settled(), execution);
      learn(execution);
    });
    // Scoring has a cost for each call, which single rows would pay again and again.
    if (scorable(settled()) - next_start_ > window_ / 8) score(settled(), execution);
    return std::exchange(result_, {});
  }

  WatchResult finish(const Execution& execution) {
    if (window_ == 0 || !recent_) {
      result_.notes.emplace_back(
          "The data ended before it had shown what is normal, so nothing was scored.");
    } else {
      score(recent_->end(), execution, /*is_last=*/true);
      report(alarm_.flush());
    }
    return std::exchange(result_, {});
  }

 private:
  /// What one channel is measured against.
  struct Standard {
    std::size_t channel;
    Baseline baseline;
    double threshold;
  };

  [[nodiscard]] std::optional<std::int64_t> given_window(
      std::optional<scanning::Seconds> step) const {
    return scanning::given_window("watch", options_.window, options_.window_duration, step,
                                  longest_watched_window);
  }

  // Columns are paired by name, or if no name is shared, by place.
  [[nodiscard]] Table in_known_order(const Table& given) const {
    Table rows{given.columns, given.times};
    const auto is_known = [&](const Column& column) {
      return std::ranges::count(names_, column.name) > 0;
    };
    if (names_.size() != rows.columns.size() || std::ranges::none_of(rows.columns, is_known))
      return rows;
    for (std::size_t i = 0; i < names_.size(); ++i) {
      const auto found =
          std::ranges::find(rows.columns.begin() + i, rows.columns.end(), names_[i], &Column::name);
      if (found == rows.columns.end())
        throw InvalidArgument(
            fmt::format("watch: column {} is missing; give the same columns each time",
                        tables::excerpt(names_[i])));
      std::swap(rows.columns[i], *found);
    }
    return rows;
  }

  void check_history(std::int64_t window) const {
    if (!options_.history || *options_.history >= shortest_history * window) return;
    throw InvalidArgument(
        fmt::format("watch: history is {}; use at least {} windows, which is {} samples",
                    *options_.history, shortest_history, shortest_history * window));
  }

  [[nodiscard]] std::int64_t history(std::int64_t window) const {
    return options_.history.value_or(std::max<std::int64_t>(64 * window, 2048));
  }

  // Later samples may still be interpolated.
  [[nodiscard]] std::int64_t settled() const { return recent_->end() - RecentRows::longest_bridge; }
  // A score is an average over its neighbours, so the last windows before `end` must wait.
  [[nodiscard]] std::int64_t scorable(std::int64_t end) const {
    return end - window_ + 1 - window_ / 4;
  }

  // Nothing if it is too early to say.
  std::optional<std::int64_t> window_for(const RecentRows& rows, std::int64_t end,
                                         bool is_last_chance) {
    if (const auto given = given_window(rows.step())) {
      check_history(*given);
      return given;
    }
    std::vector<WindowChoice> choices;
    for (std::size_t i = 0; i < rows.channels(); ++i) {
      const auto values = rows.values(i, rows.begin(), end);
      if (mining::count_finite(values) >= first_lesson / 2)
        choices.push_back(choose_window(values));
    }
    if (choices.empty()) return std::nullopt;
    const WindowChoice choice = choices[scanning::common_choice(choices)];
    if (is_last_chance) return std::min(choice.window, end / fewest_to_learn_from);
    if (!choice.period && end < samples_to_rule_out_a_period) return std::nullopt;
    // A period that is found a sample longer or shorter is no news.
    if (std::abs(choice.window - window_) <= window_ / 16) return window_;
    return std::min(choice.window, history(choice.window) / shortest_history);
  }

  void learn(const Execution& execution) {
    const std::int64_t now = settled();
    const std::int64_t wanted = is_learning_window_ && !has_baseline_
                                    ? window_for(*recent_, now, false).value_or(window_)
                                    : window_;
    // What has not been scored yet must not match itself.
    const std::int64_t end = window_ == 0 ? now : next_start_ - window_ / 4;
    const std::int64_t window =
        end - recent_->begin() >= fewest_to_learn_from * wanted ? wanted : window_;
    if (window > 0 && !has_baseline_) {
      if (window_ == 0) next_start_ = now;
      calibrate(*recent_, window, std::max(end - history(window), recent_->begin()), end,
                execution);
    }

    // While a longer window waits for enough data, that data is kept.
    const std::int64_t kept = history(std::max(wanted, window_));
    if (window_ > 0 && now >= kept) is_learning_window_ = false;
    recent_->forget_before(now - kept - 8 * window_);
    alarm_.tainted_since(recent_->begin());
    next_lesson_ = now + (window_ == 0 && wanted > 0 && now < fewest_to_learn_from * wanted
                              ? fewest_to_learn_from * wanted - now
                              : std::min(now / 2, kept));
  }

  // If no channel can be learnt from these samples, the standards stay as they were.
  void calibrate(const RecentRows& rows, std::int64_t window, std::int64_t first, std::int64_t end,
                 const Execution& execution) {
    detail::require_host_memory("watch", (200.0 + 80.0 * rows.channels()) * (end - first),
                                "use a shorter history");
    std::vector<Standard> standards;
    for (std::size_t channel = 0; channel < rows.channels(); ++channel) {
      const auto recorded = rows.values(channel, first, end);
      std::vector<double> values(recorded.begin(), recorded.end());
      for (const mining::Run& run : alarm_.tainted_since(first)) {
        for (auto i = std::max(run.start, first); i < std::min(run.end(), end); ++i)
          values[i - first] = NAN;
      }
      if (auto baseline = Baseline::calibrate(watching::Views(values, window), execution)) {
        const double threshold =
            baseline->threshold(end - first, options_.false_alarm_rate / rows.channels());
        standards.push_back({channel, std::move(*baseline), threshold});
      }
    }
    if (standards.empty()) return;
    if (window != window_ || standards.size() != standards_.size()) {
      const auto step = rows.step();
      result_.notes.push_back(
          fmt::format("From row {} on, watching {} of {} with a window of {} samples{}.",
                      recent_ ? rows.row(end - 1) + 1 : 0, standards.size(),
                      tables::counted(rows.channels(), "column"), window,
                      step ? " (" + format_duration(*step * window) + ")" : ""));
    }
    window_ = window;
    standards_ = std::move(standards);
  }

  void score(std::int64_t end, const Execution& execution, bool is_last = false) {
    const std::int64_t stop = is_last ? end - window_ + 1 : scorable(end);
    if (window_ == 0 || stop <= next_start_) return;
    const std::int64_t first = std::max(next_start_ - window_ / 4, recent_->begin());
    std::vector<watching::Views> views;
    std::vector<watching::Neighbors> neighbors;
    std::vector<std::vector<double>> scores;
    for (const Standard& standard : standards_) {
      views.emplace_back(recent_->values(standard.channel, first, end), window_);
      neighbors.push_back(neighbors_in(views.back(), standard.baseline.views(), execution));
      scores.push_back(standard.baseline.yardstick().scores(views.back(), neighbors.back()));
    }
    for (; next_start_ < stop; ++next_start_) {
      const std::int64_t i = next_start_ - first;
      double ratio = 0;
      std::size_t worst = 0;
      for (std::size_t k = 0; k < standards_.size(); ++k) {
        const double own = scores[k][i] / standards_[k].threshold;
        if (own > ratio) std::tie(ratio, worst) = std::pair(own, k);
      }
      if (alarm_.would_peak(ratio)) {
        const Standard& standard = standards_[worst];
        open_ = {.kind = standard.baseline.yardstick().kind(views[worst], neighbors[worst],
                                                            standard.baseline.views(), i),
                 .channel = names_[standard.channel],
                 .score = scores[worst][i],
                 .threshold = standard.threshold};
      }
      const auto event = alarm_.add(next_start_, ratio, window_);
      open_.ongoing = alarm_.is_sounding(next_start_);
      report(event);
    }
  }

  void report(const std::optional<watching::Event>& event) {
    if (!event) return;
    const mining::Run extent = event->extent(window_);
    open_.start = recent_->row(extent.start);
    open_.length = recent_->row(std::min(extent.end(), recent_->end()) - 1) + 1 - open_.start;
    open_.time = recent_->time(extent.start);
    result_.events.push_back(open_);
  }

  WatchOptions options_;
  bool has_baseline_ = false;
  bool has_times_ = false;
  std::vector<std::string> names_;
  std::optional<RecentRows> recent_;

  /// 0 until something has been learnt.
  std::int64_t window_ = 0;
  bool is_learning_window_ = true;
  std::vector<Standard> standards_;
  /// The sample at which the standards are next renewed.
  std::int64_t next_lesson_ = first_lesson;

  /// The first window that has not been scored.
  std::int64_t next_start_ = 0;
  watching::Alarm alarm_;
  WatchEvent open_;
  WatchResult result_;
};

Watch::Watch(const WatchOptions& options) : state_(std::make_unique<State>(options)) {}

Watch::Watch(const Table& baseline, const WatchOptions& options, const Execution& execution)
    : Watch(options) {
  state_->adopt_baseline(baseline, execution);
}

Watch::Watch(Watch&&) noexcept = default;
Watch& Watch::operator=(Watch&&) noexcept = default;
Watch::~Watch() = default;

WatchResult Watch::append(const Table& rows, const Execution& execution) {
  return state_->append(rows, execution);
}

WatchResult Watch::finish(const Execution& execution) { return state_->finish(execution); }

}  // namespace kalta
