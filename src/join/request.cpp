#include "join/request.hpp"

#include <algorithm>

#include "core/operation.hpp"
#include "runtime/memory.hpp"

namespace kalta::join {
namespace {

constexpr std::int64_t shortest_window = 3;
/// Beyond it the rounding of a window's statistics could approach the tolerance.
constexpr std::int64_t longest_window = 1 << 24;
/// A window's neighbors are a sorted list, so each one found costs time in proportion to k.
constexpr std::int64_t most_neighbors = 1024;

void validate_options(const detail::Operation& operation, const MatrixProfileOptions& options,
                      bool is_self) {
  if (options.exclusion && *options.exclusion < 0) {
    operation.refuse("exclusion is {}; use 0 or more", *options.exclusion);
  }
  if (options.k < 1 || options.k > most_neighbors) {
    operation.refuse("k is {}; use from 1 to {} neighbors", options.k, most_neighbors);
  }
  if (options.time_budget && !(*options.time_budget > 0)) {
    operation.refuse("the time budget is {}; use a positive number of seconds",
                     *options.time_budget);
  }
  if (options.left_right && !is_self) {
    operation.refuse("left and right profiles belong to a self-join; give one series");
  }
}

/// The longest window at which the first and the last may be compared.
std::int64_t longest_self_window(std::int64_t size, const MatrixProfileOptions& options) {
  return options.exclusion ? size - 1 - std::min(*options.exclusion, size) : 4 * (size - 1) / 5;
}

void validate_window(const Request& request) {
  const auto& [series, window, options, offset, name_of_call, channels] = request;
  const detail::Operation operation{name_of_call};
  if (window < shortest_window || window > longest_window) {
    operation.refuse("window is {}; use a window of at least {} and at most {}", window,
                     shortest_window, longest_window);
  }
  const auto shortest = std::ranges::min_element(series, {}, &SeriesView::size);
  const std::int64_t size = shortest->size();
  const std::int64_t longest = request.is_self() ? longest_self_window(size, options) : size;
  if (window <= longest) return;
  const char* name = shortest == series.begin() ? "series" : "second series";
  if (longest < shortest_window) {
    operation.refuse(
        "the {} has {} points, too few for any window to have a neighbor; use a longer series{}",
        name, size, request.is_self() && options.exclusion ? " or a smaller exclusion" : "");
  }
  operation.refuse(
      "window is {} but the {} has {} points, so no window has a neighbor; use a window of at "
      "most {}",
      window, name, size, longest);
}

void validate_memory(const Request& request) {
  // A point has its value, mean, norm and grade; a neighbor its seed, key, slot and result.
  constexpr double point_bytes = 25;
  const double neighbor_bytes = request.options.checkpoint.empty() ? 40 : 56;
  double points = 0;
  for (const SeriesView& view : request.series) points += static_cast<double>(view.size());
  const auto rows = static_cast<double>(request.series.front().size());
  const double seekers = request.mutual_offset        ? points
                         : request.options.left_right ? 2.4 * rows
                                                      : rows;
  const auto k = static_cast<double>(request.options.k);
  runtime::require_host_memory(
      request.operation, point_bytes * points + neighbor_bytes * k * seekers * request.channels,
      k > 1 ? "use a smaller k or a shorter series" : "use a shorter series");
}

}  // namespace

void Request::validate() const {
  validate_options({operation}, options, is_self());
  validate_memory(*this);
  validate_window(*this);
}

std::optional<std::int64_t> Request::exclusion() const {
  if (options.exclusion || !is_self()) return options.exclusion;
  return (window + 3) / 4;
}

Zone Request::excluded() const {
  const std::optional<std::int64_t> half_width = exclusion();
  if (!half_width) return {};
  // A long double holds the sum of any two 64-bit integers closely enough to clamp it.
  const auto limited = [](long double diagonal) {
    return static_cast<std::int64_t>(
        std::clamp<long double>(diagonal, -Zone::endless, Zone::endless));
  };
  const long double centre = -static_cast<long double>(mutual_offset.value_or(0));
  return {options.left_right ? -Zone::endless : limited(centre - *half_width),
          limited(centre + *half_width)};
}

MatrixProfile Request::empty_profile() const {
  return {.window = window,
          .k = options.k,
          .normalize = options.normalize,
          .exclusion = exclusion(),
          .self_join = is_self()};
}

double Request::cells() const {
  const auto windows = [&](const SeriesView& view) {
    return static_cast<double>(view.size() - window + 1);
  };
  return windows(series.front()) * windows(series.back()) / (is_self() ? 2 : 1);
}

}  // namespace kalta::join
