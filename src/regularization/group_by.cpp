#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/float64.hpp"
#include "core/named.hpp"
#include "core/samples.hpp"
#include "kalta/regularization.hpp"
#include "runtime/each_series.hpp"

namespace kalta::regularization {
namespace {

/// An integer that sorts as `value` does among the values of its type.
template <class T>
std::uint64_t sort_key(T value) {
  constexpr std::uint64_t sign = std::uint64_t{1} << 63;
  if constexpr (std::is_floating_point_v<T>) {
    const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);  // The sum turns -0 into 0.
    return (bits & sign) != 0 ? ~bits : bits | sign;
  } else {
    return static_cast<std::uint64_t>(value) ^ (std::is_signed_v<T> ? sign : 0);
  }
}

/// The positions whose keys are not NaN, in order of key and then of position.
struct Order {
  std::vector<std::int64_t> positions;
  /// Where each group begins among them, and where the last ends.
  std::vector<std::int64_t> starts;
};

Order order_by(const BatchView& keys) {
  const std::int64_t length = keys.longest();
  const std::int64_t width = keys.size();
  std::vector<std::uint64_t> table(length * width);
  std::vector<bool> is_missing(length);
  for (std::int64_t key = 0; key < width; ++key) {
    detail::for_each_sample(keys[key], [&](std::int64_t i, auto value) {
      table[i * width + key] = sort_key(value);
      if (std::isnan(value)) is_missing[i] = true;
    });
  }
  const auto precedes = [&](std::int64_t a, std::int64_t b) {
    const std::span<const std::uint64_t> all(table);
    return std::ranges::lexicographical_compare(all.subspan(a * width, width),
                                                all.subspan(b * width, width));
  };

  Order order;
  for (std::int64_t i = 0; i < length; ++i) {
    if (!is_missing[i]) order.positions.push_back(i);
  }
  std::ranges::stable_sort(order.positions, precedes);
  for (std::int64_t i = 0; i < std::ssize(order.positions); ++i) {
    if (i == 0 || precedes(order.positions[i - 1], order.positions[i])) order.starts.push_back(i);
  }
  order.starts.push_back(std::ssize(order.positions));
  return order;
}

double median(std::span<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  if (values.size() % 2 == 1) return *middle;
  return std::midpoint(*std::max_element(values.begin(), middle), *middle);
}

/// It overwrites `values`.
double aggregate(std::span<double> values, Aggregation aggregation) {
  if (!detail::all_finite(values)) return NAN;
  if (aggregation == Aggregation::median) return median(values);
  if (aggregation == Aggregation::minimum) return std::ranges::min(values);
  if (aggregation == Aggregation::maximum) return std::ranges::max(values);
  if (aggregation == Aggregation::sum) return std::reduce(values.begin(), values.end());
  const double unit = detail::rescale(values);
  const double mean = detail::subtract_mean(values);
  if (aggregation == Aggregation::mean) return mean * unit;
  const double variance = detail::dot(values, values) / static_cast<double>(values.size());
  return aggregation == Aggregation::variance ? variance * unit * unit : std::sqrt(variance) * unit;
}

}  // namespace

Aggregation aggregation_named(std::string_view name) {
  return detail::enumerator_named<Aggregation>(
      "aggregation", name,
      {"mean", "median", "minimum", "maximum", "standard_deviation", "variance", "sum"});
}

Groups group_by(const BatchView& keys, const BatchView& values, Aggregation aggregation,
                const Execution& execution) {
  constexpr std::string_view operation = "group_by";
  if (keys.size() == 0) throw InvalidArgument("group_by: keys is empty; use at least one series");
  const std::int64_t length = detail::common_length(operation, keys);
  if (values.size() > 0 && detail::common_length(operation, values) != length) {
    throw InvalidArgument(
        fmt::format("group_by: the keys have {} points but the values have {}; use one key a point",
                    length, values.longest()));
  }

  const Order order = order_by(keys);
  const std::int64_t count = std::ssize(order.starts) - 1;
  Groups groups{.values = {values.size(), count, std::vector<double>(values.size() * count)},
                .labels = std::vector<std::int64_t>(length, -1)};
  for (std::int64_t group = 0; group < count; ++group) {
    groups.first.push_back(order.positions[order.starts[group]]);
    for (std::int64_t i = order.starts[group]; i < order.starts[group + 1]; ++i) {
      groups.labels[order.positions[i]] = group;
    }
  }
  runtime::for_each_series(operation, values, execution, [&](std::int64_t row, runtime::Monitor&) {
    const std::vector<double> series = values[row].to_float64();
    std::vector<double> members;
    for (std::int64_t group = 0; group < count; ++group) {
      members.clear();
      for (std::int64_t i = order.starts[group]; i < order.starts[group + 1]; ++i) {
        members.push_back(series[order.positions[i]]);
      }
      groups.values.values[row * count + group] = aggregate(members, aggregation);
    }
  });
  return groups;
}

}  // namespace kalta::regularization
