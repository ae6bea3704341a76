#include "dimensionality/lines.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <numeric>

#include "core/arithmetic.hpp"
#include "kalta/error.hpp"
#include "runtime/each_series.hpp"

namespace kalta::dimensionality {

void for_each_line(
    std::string_view operation, const BatchView& rows, const BatchView& x,
    const Execution& execution,
    const std::function<void(std::int64_t, const detail::Curve&, runtime::Monitor&)>& simplify) {
  detail::check_x(operation, x, rows);
  runtime::for_each_series(
      operation, rows, execution, [&](std::int64_t row, runtime::Monitor& monitor) {
        const detail::Curve line = detail::curve_of(x, rows, row);
        if (!detail::all_finite(line.x) || !detail::all_finite(line.y)) {
          throw InvalidArgument(fmt::format(
              "{}: series {} or its x holds NaN or infinity; drop those points and pass "
              "the x of the rest",
              operation, row));
        }
        simplify(row, line, monitor);
      });
}

void check_at_least(std::string_view operation, std::string_view name, double value, double least) {
  if (value >= least) return;
  throw InvalidArgument(
      fmt::format("{}: {} is {}; use at least {}", operation, name, value, least));
}

Chain::Chain(std::int64_t size)
    : before_(size),
      after_(size),
      winners_(2 * std::bit_ceil(static_cast<std::size_t>(size)), Entry{INFINITY, 0}) {
  std::iota(before_.begin(), before_.end(), -1);
  std::iota(after_.begin(), after_.end(), 1);
}

void Chain::set_cost(std::int64_t item, double cost) {
  std::size_t node = winners_.size() / 2 + item;
  winners_[node] = {cost, item};
  for (node /= 2; node > 0; node /= 2) {
    const bool later_wins = winners_[2 * node + 1].cost < winners_[2 * node].cost;
    winners_[node] = winners_[2 * node + (later_wins ? 1 : 0)];
  }
}

void Chain::remove(std::int64_t item) {
  set_cost(item, INFINITY);
  after_[before_[item]] = after_[item];
  if (after_[item] < std::ssize(after_)) before_[after_[item]] = before_[item];
}

}  // namespace kalta::dimensionality
