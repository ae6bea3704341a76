#include "repeats/pairs.hpp"

#include <cmath>

#include "core/operation.hpp"
#include "kalta/matrix_profile.hpp"
#include "runtime/monitor.hpp"
#include "runtime/small_jobs.hpp"

namespace kalta::repeats {

ClosePairs::ClosePairs(const Signal& signal, const JoinPlan& plan, const Execution& execution)
    : plan_(plan),
      means_(signal.means(plan.grain.step)),
      distances_(plan.windows, HUGE_VALF),
      neighbors_(plan.windows, -1),
      vacancies_(plan.windows) {
  const std::int64_t window = plan.grain.count;
  runtime::Monitor monitor("scan", execution, static_cast<double>(plan.pieces));
  runtime::for_each_small_job(
      plan.pieces, execution, [&](std::int64_t piece, const Execution& own) {
        const std::int64_t first = plan.windows * piece / plan.pieces;
        const std::int64_t count = plan.windows * (piece + 1) / plan.pieces - first;
        const auto part = means().subspan(first, count + window - 1);
        if (count <= exclusion_for(window) + 1 || !detail::has_whole_window(part, window, true))
          return monitor.advance(1);
        const MatrixProfile profile = matrix_profile(
            part, window, {.exclusion = exclusion_for(window), .skip_constant = true},
            runtime::as_step(own, monitor, 1));
        for (std::int64_t i = 0; i < count; ++i) {
          distances_[first + i] = static_cast<float>(std::round(profile.distance[i] * 1e4));
          neighbors_[first + i] = first + profile.index[i];
        }
      });
  for (std::int64_t i = 0; i < plan.windows; ++i) {
    if (!signal.can_occur(i * plan.grain.step, plan.length)) vacancies_.take(i, i);
  }
  monitor.finish();
}

std::optional<Pair> ClosePairs::closest() const {
  std::optional<Pair> pair;
  float least = HUGE_VALF;
  for (std::int64_t i = 0; i < plan_.windows; ++i) {
    if (distances_[i] < least && vacancies_.is_free(i) && vacancies_.is_free(neighbors_[i])) {
      pair = {i * plan_.grain.step, neighbors_[i] * plan_.grain.step};
      least = distances_[i];
    }
  }
  return pair;
}

void ClosePairs::take(std::int64_t start) {
  const std::int64_t window = start / plan_.grain.step;
  const std::int64_t spacing = exclusion_for(plan_.grain.count);
  vacancies_.take(window - spacing, window + spacing);
}

}  // namespace kalta::repeats
