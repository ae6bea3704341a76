#include "join/guesses.hpp"

#include <algorithm>
#include <numeric>

#include "join/nearest_reduction.hpp"
#include "kalta/error.hpp"

namespace kalta::join {
namespace {

using kernels::LEAD_WINDOWS;

/// These keep the coarse job a small share of the whole, and a fraction of a second.
constexpr std::int64_t shortest_step = 16;
constexpr std::int64_t longest_coarse_series = 1 << 15;

constexpr std::int64_t shortest_coarse_window = 32;
constexpr std::int64_t longest_coarse_window = 128;
/// Starting a diagonal costs a whole window's sum, so several coarse rows share a guess.
constexpr std::int64_t guesses_a_window = shortest_coarse_window;

std::vector<double> coarse_values(const Windows& windows, std::int64_t step) {
  std::vector<double> sums;
  for (auto at = windows.value.begin() + LEAD_WINDOWS; windows.value.end() - at >= step;
       at += step) {
    sums.push_back(std::reduce(at, at + step));
  }
  return sums;
}

std::vector<std::int64_t> coarse_neighbors(const Direction& direction, std::int64_t step,
                                           const Execution& execution) {
  const std::vector<double> rows = coarse_values(direction.rows, step);
  const std::vector<double> columns = coarse_values(direction.columns, step);
  const Metric& metric = direction.join.metric;
  Request request{{rows, columns}, metric.window / step, {.normalize = metric.normalize != 0}};
  if (const auto [from, to] = direction.excluded; from <= to) {
    request.options.exclusion = (to - from) / (2 * step) + 1;
    request.mutual_offset = -(from + to) / (2 * step);
  }
  try {
    return find_nearest(request, execution).profile.index;
  } catch (const InvalidArgument&) {
    // Sums can span a wider range than the values do.
    return {};
  }
}

}  // namespace

std::vector<Guess> guess_diagonals(const Direction& direction, const Execution& execution) {
  const std::int64_t window = direction.join.metric.window;
  const std::int64_t size = std::max(direction.rows.size(), direction.columns.size());
  const std::int64_t step =
      std::max({shortest_step, window / longest_coarse_window, size / longest_coarse_series});
  if (window / step < shortest_coarse_window) return {};

  const std::vector<std::int64_t> neighbors = coarse_neighbors(direction, step, execution);
  const std::int64_t shared = window / (guesses_a_window * step);
  std::vector<Guess> guesses;
  for (std::int64_t first = 0; first < std::ssize(neighbors); first += shared) {
    const std::int64_t middle = std::min(first + shared / 2, std::ssize(neighbors) - 1);
    if (neighbors[middle] < 0) continue;
    const std::int64_t begin = LEAD_WINDOWS + first * step;
    guesses.push_back({{begin, std::min(begin + shared * step, direction.rows.size())},
                       (neighbors[middle] - middle) * step});
  }
  return guesses;
}

}  // namespace kalta::join
