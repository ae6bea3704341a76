#pragma once

// What the operations that simplify a line share.

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "regression/curve.hpp"
#include "runtime/monitor.hpp"

namespace kalta::dimensionality {

/// Calls `simplify` for each series as a line, in parallel. Throws InvalidArgument for one that is
/// not finite or does not match its x.
void for_each_line(
    std::string_view operation, const BatchView& rows, const BatchView& x,
    const Execution& execution,
    const std::function<void(std::int64_t row, const detail::Curve&, runtime::Monitor&)>& simplify);

/// Throws InvalidArgument if the argument `name` is below `least`, or NaN.
void check_at_least(std::string_view operation, std::string_view name, double value, double least);

/// Items from 0 in a row, each with a cost, from which the cheapest is taken again and again.
class Chain {
 public:
  /// Every cost starts as infinity.
  explicit Chain(std::int64_t size);

  /// The neighbors that are left; -1 before the first, and the starting size after the last.
  [[nodiscard]] std::int64_t before(std::int64_t item) const { return before_[item]; }
  [[nodiscard]] std::int64_t after(std::int64_t item) const { return after_[item]; }
  /// The earliest of those with the least cost.
  [[nodiscard]] std::int64_t cheapest() const { return winners_[1].item; }
  [[nodiscard]] double least_cost() const { return winners_[1].cost; }

  void set_cost(std::int64_t item, double cost);
  /// `item` is not the first.
  void remove(std::int64_t item);

 private:
  struct Entry {
    double cost;
    std::int64_t item;
  };

  std::vector<std::int64_t> before_;
  std::vector<std::int64_t> after_;
  /// A knock-out tournament: entry i is the better of 2i and 2i + 1, and the items are the leaves.
  std::vector<Entry> winners_;
};

}  // namespace kalta::dimensionality
