#include "profile/engine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "backend/cpu/arena.hpp"
#include "backend/cpu/parallel.hpp"
#include "backend/cpu/profile/direct.hpp"
#include "kalta/error.hpp"
#include "profile/schedule.hpp"
#include "profile/seed.hpp"

namespace kalta {
namespace profile {
namespace {

using kernels::LEAD_WINDOWS;

constexpr std::int64_t shortest_window = 3;
/// Beyond it the rounding of a window's statistics could approach the tolerance.
constexpr std::int64_t longest_window = 1 << 24;

std::int64_t default_exclusion(std::int64_t window) { return (window + 3) / 4; }

/// The longest window at which the first and the last may be compared.
std::int64_t longest_self_window(std::int64_t size, const MatrixProfileOptions& options) {
  return options.exclusion ? size - 1 - *options.exclusion : 4 * (size - 1) / 5;
}

template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw InvalidArgument("matrix_profile: " +
                        fmt::format(format, std::forward<Arguments>(arguments)...));
}

void validate(const std::vector<SeriesView>& series, std::int64_t window,
              const MatrixProfileOptions& options) {
  if (window < shortest_window || window > longest_window) {
    refuse("window is {}; use a window of at least {} and at most {}", window, shortest_window,
           longest_window);
  }
  if (options.exclusion.value_or(0) < 0) {
    refuse("exclusion is {}; use 0 or more", *options.exclusion);
  }
  const bool is_self = series.size() == 1;
  const auto shortest = std::ranges::min_element(series, {}, &SeriesView::size);
  const std::int64_t size = shortest->size();
  const std::int64_t longest = is_self ? longest_self_window(size, options) : size;
  if (window <= longest) return;
  const char* name = shortest == series.begin() ? "series" : "second series";
  if (longest < shortest_window) {
    refuse(
        "the {} has {} points, too few for any window to have a neighbour; use a longer series{}",
        name, size, is_self && options.exclusion ? " or a smaller exclusion" : "");
  }
  refuse(
      "window is {} but the {} has {} points, so no window has a neighbour; use a window of at "
      "most {}",
      window, name, size, longest);
}

/// -1 for none.
std::int64_t exclusion_of(const std::vector<SeriesView>& series, std::int64_t window,
                          const MatrixProfileOptions& options) {
  const std::int64_t beyond_any_pair = std::max(series.front().size(), series.back().size());
  return std::min(options.exclusion.value_or(series.size() == 1 ? default_exclusion(window) : -1),
                  beyond_any_pair);
}

/// Keys are rounded, and those of seeds are lowered, so each winner is measured once more.
void write_profile(const Join& join, const Nearest& nearest, MatrixProfile& profile,
                   detail::Monitor& monitor) {
  const std::int64_t size = join.a().size() - LEAD_WINDOWS;
  profile.distance.resize(size);
  profile.index.resize(size);
  const Side a = join.a().side();
  const Side b = join.b().side();
  const auto distance = [&](std::int64_t i, std::int64_t j) {
    const int constants = (a.grade[i] == kernels::GRADE_CONSTANT ? 1 : 0) +
                          (b.grade[j] == kernels::GRADE_CONSTANT ? 1 : 0);
    return constants > 0 ? 2.0 - constants : cpu::measure_pair(join.metric, a, i, b, j);
  };
  const std::int64_t piece = 1 + (1 << 20) / join.metric.window;
  cpu::for_each_piece(size, piece, [&](std::int64_t begin, std::int64_t end) {
    monitor.poll();
    for (std::int64_t row = begin; row < end; ++row) {
      const std::int64_t j = nearest.neighbour[row + LEAD_WINDOWS];
      profile.index[row] = j < 0 ? -1 : j - LEAD_WINDOWS;
      profile.distance[row] =
          j < 0 ? std::numeric_limits<double>::infinity()
                : std::ldexp(distance(row + LEAD_WINDOWS, j) * join.distance_factor, join.exponent);
    }
  });
}

std::string working_devices(const Report& report) {
  std::string ids;
  for (const Report::Share& share : report.devices) {
    if (!share.has_failed) ids += (ids.empty() ? "" : ",") + share.device;
  }
  return ids;
}

}  // namespace

Outcome compute(const std::vector<SeriesView>& series, std::int64_t window,
                const MatrixProfileOptions& options, const Execution& execution,
                const Tuning& tuning) {
  validate(series, window, options);
  const std::int64_t exclusion = exclusion_of(series, window, options);
  const auto windows = [&](const SeriesView& view) {
    return static_cast<double>(view.size() - window + 1);
  };
  const bool is_self = series.size() == 1;
  detail::Monitor monitor("matrix_profile", execution,
                          windows(series.front()) * windows(series.back()) / (is_self ? 2 : 1));
  Outcome outcome{{.window = window, .normalize = options.normalize, .self_join = is_self}};
  if (exclusion >= 0) outcome.profile.exclusion = options.exclusion.value_or(exclusion);

  cpu::run_in_arena(execution.device, execution.threads, [&] {
    Join join = prepare_join(series, window, options.normalize, exclusion, monitor);
    const std::vector<Crew> crews = plan_crews(join, execution);
    Nearest nearest = seed(join, monitor);
    grade_windows(join, nearest, crews.front().settings.reach);

    const auto began = std::chrono::steady_clock::now();
    outcome.report = search_tiles(join, crews, tuning, nearest, execution, monitor);
    outcome.report.search_seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    write_profile(join, nearest, outcome.profile, monitor);
  });
  outcome.profile.device = working_devices(outcome.report);
  monitor.finish();
  return outcome;
}

}  // namespace profile

MatrixProfile matrix_profile(SeriesView a, std::int64_t window, const MatrixProfileOptions& options,
                             const Execution& execution) {
  return profile::compute({a}, window, options, execution).profile;
}

MatrixProfile matrix_profile(SeriesView a, std::int64_t window, SeriesView b,
                             const MatrixProfileOptions& options, const Execution& execution) {
  return profile::compute({a, b}, window, options, execution).profile;
}

}  // namespace kalta
