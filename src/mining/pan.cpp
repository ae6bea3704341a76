#include "kalta/pan.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>

#include "backend/cpu/join/direct.hpp"
#include "backend/cpu/join/query.hpp"
#include "core/numbers.hpp"
#include "core/operation.hpp"
#include "join/nearest_reduction.hpp"
#include "runtime/arena.hpp"
#include "runtime/memory.hpp"
#include "runtime/parallel.hpp"

namespace kalta {
namespace {

using detail::Operation;

void check_windows(const Operation& operation, const SeriesView& series,
                   std::span<const std::int64_t> windows, const MatrixProfileOptions& options) {
  if (windows.empty()) operation.refuse("there are no windows; give one length or more");
  const auto [shortest, longest] = std::ranges::minmax(windows);
  for (const std::int64_t window : {shortest, longest}) {
    join::Request{{series}, window, options, {}, operation.name}.validate();
  }
  operation.require_whole_window("the series", series, longest);
}

/// Finds discords from a guess at each window's neighbor, whose distance bounds that of the
/// nearest. Only the window with the highest bound is searched in full, until it stays the highest.
class BoundedDiscords {
 public:
  /// It improves `neighbors`, one for each window and -1 for no guess.
  BoundedDiscords(const join::Join& series, std::int64_t exclusion,
                  std::vector<std::int64_t>& neighbors, runtime::Monitor& monitor)
      : series_(series),
        side_(series.a().by_position()),
        exclusion_(exclusion),
        neighbors_(neighbors),
        monitor_(monitor),
        bounds_(side_.size),
        is_exact_(side_.size),
        row_(side_.size) {
    neighbors_.resize(side_.size, -1);
    runtime::for_each_piece(side_.size, 1 + (1 << 19) / series.metric.window,
                            [&](std::int64_t begin, std::int64_t end) {
                              monitor_.poll();
                              for (std::int64_t i = begin; i < end; ++i) bound_by_guess(i);
                            });
  }

  /// Nothing if that would take more than `searches`.
  std::optional<std::vector<Discord>> find(std::int64_t top, double searches) {
    std::vector<Discord> found;
    while (std::ssize(found) < top) {
      const std::int64_t i = std::ranges::max_element(bounds_) - bounds_.begin();
      if (bounds_[i] == out_of_the_running) break;
      if (is_exact_[i]) {
        found.push_back({i, series_.to_public(bounds_[i]), neighbors_[i]});
        const std::int64_t window = series_.metric.window;
        std::fill(bounds_.begin() + std::max<std::int64_t>(i - window + 1, 0),
                  bounds_.begin() + std::min(i + window, side_.size), out_of_the_running);
      } else if (--searches < 0) {
        return std::nullopt;
      } else {
        search(i);
      }
    }
    return found;
  }

 private:
  static constexpr double out_of_the_running = -1;

  [[nodiscard]] double distance(std::int64_t i, std::int64_t j) const {
    const bool admitted = j >= 0 && j < side_.size && std::abs(i - j) > exclusion_;
    return admitted ? cpu::pair_distance(series_.metric, side_, i, side_, j) : infinity;
  }

  void bound_by_guess(std::int64_t i) {
    // A longer window has a wider exclusion zone, and one window fewer.
    std::int64_t& j = neighbors_[i];
    if (j >= 0 && std::abs(i - j) <= exclusion_)
      j = j < i ? i - exclusion_ - 1 : i + exclusion_ + 1;
    j = std::min(j, side_.size - 1);
    bounds_[i] = side_.grade[i] == kernels::GRADE_GAP ? out_of_the_running : distance(i, j);
  }

  bool improve(std::int64_t i, std::int64_t j, double distance) {
    if (!(distance < bounds_[i])) return false;
    bounds_[i] = distance;
    neighbors_[i] = j;
    return true;
  }

  void search(std::int64_t i) {
    cpu::Query(series_.metric, side_, i).measure_all(side_, row_);
    monitor_.poll();
    std::fill(row_.begin() + std::max<std::int64_t>(i - exclusion_, 0),
              row_.begin() + std::min(i + exclusion_ + 1, side_.size), infinity);
    for (std::int64_t j = 0; j < side_.size; ++j) {
      improve(j, i, row_[j]);
      improve(i, j, row_[j]);
    }
    is_exact_[i] = true;
    if (bounds_[i] == infinity) {
      bounds_[i] = out_of_the_running;
      return;
    }
    // The windows beside a neighbor are good guesses for the windows beside this one.
    const std::int64_t lag = neighbors_[i] - i;
    for (const std::int64_t step : {-1, 1}) {
      for (std::int64_t k = i + step; k >= 0 && k < side_.size; k += step) {
        if (!improve(k, k + lag, distance(k, k + lag))) break;
      }
    }
  }

  const join::Join& series_;
  kernels::Side side_;
  std::int64_t exclusion_;
  std::vector<std::int64_t>& neighbors_;
  runtime::Monitor& monitor_;
  std::vector<double> bounds_;
  std::vector<bool> is_exact_;
  std::vector<double> row_;
};

}  // namespace

std::vector<MatrixProfile> pan_profile(SeriesView series, std::span<const std::int64_t> windows,
                                       const PanProfileOptions& options,
                                       const Execution& execution) {
  const Operation operation{"pan_profile"};
  MatrixProfileOptions each{.normalize = options.normalize,
                            .exclusion = options.exclusion,
                            .time_budget = options.time_budget};
  check_windows(operation, series, windows, each);
  const auto lengths = static_cast<double>(windows.size());
  runtime::require_host_memory(operation.name, 16 * lengths * static_cast<double>(series.size()),
                               "use fewer windows or a shorter series");
  runtime::Monitor monitor(operation.name, execution, lengths);
  const auto began = std::chrono::steady_clock::now();
  std::vector<MatrixProfile> profiles;
  for (const std::int64_t window : windows) {
    if (options.time_budget) {
      const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - began;
      each.time_budget = std::max(*options.time_budget - spent.count(), 1e-9) /
                         static_cast<double>(windows.size() - profiles.size());
    }
    profiles.push_back(join::find_nearest({{series}, window, each, {}, operation.name},
                                          runtime::as_step(execution, monitor, 1))
                           .profile);
  }
  monitor.finish();
  return profiles;
}

std::vector<std::vector<Discord>> pan_discords(SeriesView series,
                                               std::span<const std::int64_t> windows,
                                               const PanDiscordOptions& options,
                                               const Execution& execution) {
  const Operation operation{"pan_discords"};
  const MatrixProfileOptions each{.normalize = options.normalize, .exclusion = options.exclusion};
  check_windows(operation, series, windows, each);
  operation.require_at_least("top", options.top, 0);
  runtime::Monitor monitor(operation.name, execution, static_cast<double>(windows.size()));

  std::vector<std::size_t> order(windows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return windows[i]; });
  std::vector<std::vector<Discord>> found(windows.size());
  std::vector<std::int64_t> neighbors;
  for (const std::size_t which : order) {
    const std::int64_t window = windows[which];
    std::optional<std::vector<Discord>> bounded;
    if (!neighbors.empty() && detail::is_cpu_or_auto(execution.device)) {
      runtime::run_in_arena(execution.device, execution.threads, [&] {
        const join::Join prepared =
            join::prepare_join({{series}, window, each, {}, operation.name});
        const std::int64_t exclusion =
            options.exclusion.value_or(detail::default_exclusion(window));
        bounded = BoundedDiscords(prepared, exclusion, neighbors, monitor)
                      .find(options.top, cpu::rows_worth_a_join(series.size() / 2, window) / 2);
      });
    }
    if (bounded) {
      found[which] = std::move(*bounded);
      monitor.advance(1);
      continue;
    }
    MatrixProfile profile = join::find_nearest({{series}, window, each, {}, operation.name},
                                               runtime::as_step(execution, monitor, 1))
                                .profile;
    found[which] = discords(profile, {options.top});
    neighbors = std::move(profile.index);
  }
  monitor.finish();
  return found;
}

}  // namespace kalta
