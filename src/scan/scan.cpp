#include "kalta/scan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/text.hpp"
#include "kalta/error.hpp"
#include "kalta/matrix_profile.hpp"
#include "kalta/motifs.hpp"
#include "kalta/window.hpp"
#include "mining/values.hpp"
#include "scan/anomalies.hpp"
#include "scan/grid.hpp"
#include "scan/repair.hpp"

namespace kalta {
namespace {

using scanning::Grid;
using scanning::Notes;

constexpr std::int64_t shortest_window = 3;
constexpr std::int64_t fewest_readings = 8;

// A match may overlap its window by a quarter. More would let a smooth anomaly match itself, and
// less would keep a cycle that comes early from matching the next.
std::int64_t exclusion_for(std::int64_t window) { return window - window / 4 - 1; }

/// Reports several operations in turn as one job.
class Stages {
 public:
  explicit Stages(const Execution& whole) : whole_(whole) {}

  /// The execution for the stage that takes the job up to the share `end` of its work.
  Execution until(double end) {
    Execution stage = whole_;
    if (whole_.on_progress) {
      stage.on_progress = [this, begin = reached_, end](const Progress& progress) {
        const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
        whole_.on_progress({std::lerp(begin, end, progress.fraction), elapsed.count()});
      };
    }
    reached_ = end;
    return stage;
  }

 private:
  const Execution& whole_;
  double reached_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

void check_arguments(const SeriesView& series, const Timeline& times, const ScanOptions& options) {
  if (!times.nanoseconds.empty() && std::ssize(times.nanoseconds) != series.size()) {
    throw InvalidArgument(fmt::format("scan: there are {} values but {} times; give one for each",
                                      series.size(), times.nanoseconds.size()));
  }
  if (options.top < 0 || options.motifs < 0) {
    throw InvalidArgument(fmt::format("scan: {} is {}; use 0 or more",
                                      options.top < 0 ? "top" : "motifs",
                                      options.top < 0 ? options.top : options.motifs));
  }
  if (options.window && options.window_duration) {
    throw InvalidArgument("scan: both window and window_duration are set; use one");
  }
}

void check_readings(const std::vector<double>& values) {
  const std::int64_t readings = mining::count_finite(values);
  if (readings == 0) throw InvalidArgument("scan: the series has no values, or only NaN");
  if (readings < fewest_readings) {
    throw InvalidArgument(
        fmt::format("scan: the series is too short, with {}; it needs at least {}",
                    io::counted(readings, "reading"), fewest_readings));
  }
  if (mining::quantile(values, 0) == mining::quantile(values, 1)) {
    throw InvalidArgument(
        "scan: the series is constant, so nothing in it is unusual; use one that varies");
  }
}

void note_missing_values(const std::vector<double>& values, Notes& notes) {
  const std::vector<mining::Run> gaps = mining::gaps(values);
  if (gaps.empty()) return;
  notes.push_back(fmt::format("Values are missing or not finite in {}, first row {}.",
                              io::counted(std::ssize(values) - mining::count_finite(values), "row"),
                              gaps.front().start));
}

// The longest window that still has a match beyond its exclusion.
std::int64_t longest_window(const Grid& grid) {
  const std::int64_t readings = mining::count_finite(grid.values);
  std::int64_t window = readings * 4 / 7 + 1;
  while (window + exclusion_for(window) >= readings) --window;
  return window;
}

std::int64_t samples_in(std::chrono::duration<double> duration, const Grid& grid) {
  if (!grid.step) {
    throw InvalidArgument(fmt::format(
        "scan: window is {} but the series has no times; give the window as a number of rows",
        format_duration(duration)));
  }
  const double samples = std::round(duration / *grid.step);
  const auto longest = static_cast<double>(longest_window(grid));
  if (!(samples >= shortest_window && samples <= longest)) {
    throw InvalidArgument(fmt::format(
        "scan: window is {}, which is too {} for {} at steps of {}; use from {} to {}",
        format_duration(duration), samples > longest ? "long" : "short",
        io::counted(mining::count_finite(grid.values), "reading"), format_duration(*grid.step),
        format_duration(shortest_window * *grid.step), format_duration(longest * *grid.step)));
  }
  return static_cast<std::int64_t>(samples);
}

WindowChoice window_for(const Grid& grid, const ScanOptions& options) {
  if (options.window_duration) return {samples_in(*options.window_duration, grid)};
  if (!options.window) return choose_window(grid.values);
  if (*options.window < shortest_window) {
    throw InvalidArgument(fmt::format("scan: window is {}; use a window of at least {}",
                                      *options.window, shortest_window));
  }
  if (*options.window > longest_window(grid)) {
    throw InvalidArgument(
        fmt::format("scan: window is {}, too long for any neighbour among {} readings; use a "
                    "window of at most {}",
                    *options.window, mining::count_finite(grid.values), longest_window(grid)));
  }
  return {*options.window};
}

// Readies the grid for the profiles, and settles the window along the way.
void prepare(Grid& grid, const ScanOptions& options, ScanResult& result) {
  WindowChoice choice = window_for(grid, options);
  if (mask_stuck_runs(grid, choice.window, result.notes)) choice = window_for(grid, options);
  const double share = deal_with_gaps(grid, choice.window, result.notes);
  result.step = grid.step;
  result.window = choice.window;
  // Once the gaps are closed up, the same length of time holds fewer samples.
  if (options.window_duration || choice.period) {
    result.window = std::max<std::int64_t>(std::llround(choice.window * share), shortest_window);
  }

  if (options.window || options.window_duration) {
    result.window_reason = "as given";
  } else if (!choice.period) {
    result.window_reason = "no period stands out, so it follows how fast the series changes";
  } else if (choice.period == choice.window) {
    result.window_reason = "the period of the series";
  } else {
    result.window_reason = fmt::format("{} periods of the series", choice.window / *choice.period);
  }
}

ScanMotif in_rows(const Motif& motif, const Grid& grid, std::int64_t window) {
  const double distance = motif.occurrences[1].distance;
  ScanMotif result{.correlation = 1 - distance * distance / (2.0 * window)};
  for (const Occurrence& occurrence : motif.occurrences) {
    result.occurrences.push_back(grid.stretch(occurrence.start, window));
  }
  return result;
}

}  // namespace

ScanResult scan(SeriesView series, const ScanOptions& options, const Execution& execution) {
  return scan(series, Timeline{}, options, execution);
}

ScanResult scan(SeriesView series, const Timeline& times, const ScanOptions& options,
                const Execution& execution) {
  check_arguments(series, times, options);
  Stages stages(execution);
  ScanResult result;
  std::vector<double> values = mining::ScaledValues(series).values;
  check_readings(values);
  note_missing_values(values, result.notes);
  Grid grid = scanning::make_grid(std::move(values), times, result.notes);
  check_readings(grid.values);
  prepare(grid, options, result);

  const std::int64_t window = result.window;
  const std::int64_t exclusion = exclusion_for(window);
  const MatrixProfile normalized =
      matrix_profile(grid.values, window, {.exclusion = exclusion}, stages.until(0.49));
  const MatrixProfile plain = matrix_profile(
      grid.values, window, {.normalize = false, .exclusion = exclusion}, stages.until(0.98));
  result.anomalies = scanning::rank_anomalies(grid, normalized, plain, options.top);
  for (const Motif& motif :
       motifs(grid.values, normalized, {.top = options.motifs}, stages.until(1))) {
    result.motifs.push_back(in_rows(motif, grid, window));
  }
  if (!result.anomalies.empty()) {
    result.notes.emplace_back("The anomalies are a ranking: even a healthy series has a top one.");
  }
  return result;
}

}  // namespace kalta
