#include "watch/pattern.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "kalta/error.hpp"
#include "kalta/time_order.hpp"
#include "table/text.hpp"

namespace kalta::watching {

double Pattern::match(std::span<const double> values) const {
  constexpr double greatest_ratio = 3;
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / values.size();
  double product = 0;
  double squares = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double value = (values[i] - mean) / norm;
    product += value * shape[i];
    squares += value * value;
  }
  const double ratio = std::sqrt(squares);
  return ratio >= 1 / greatest_ratio && ratio <= greatest_ratio ? product / ratio : 0;
}

std::vector<Pattern> patterns_of(const Table& table) {
  constexpr std::int64_t shortest = 4;
  constexpr std::int64_t longest = 100'000;
  const std::vector<TimeOrder> orders = time_orders(table);
  if (orders.size() > 1 || table.rows() < shortest || table.rows() > longest) {
    throw InvalidArgument(
        fmt::format("watch: the pattern has {} of {} series; use {} to {} rows of one",
                    tables::counted(table.rows(), "row"), orders.size(), shortest, longest));
  }
  std::vector<Pattern> patterns;
  for (const Column& column : table.columns) {
    Pattern& pattern = patterns.emplace_back(Pattern{table.columns.size() > 1 ? column.name : ""});
    std::vector<double>& shape = pattern.shape =
        orders.front().values_with_gaps(column).values.to_float64();
    pattern.last_value = shape.back();
    const double mean = std::accumulate(shape.begin(), shape.end(), 0.0) / shape.size();
    for (double& value : shape) pattern.norm = std::hypot(pattern.norm, value -= mean);
    if (!(std::isfinite(pattern.norm) && pattern.norm > 1e-12 * std::abs(mean))) {
      throw InvalidArgument(
          fmt::format("watch: the pattern's column {} is constant or has a gap; use a stretch that "
                      "varies throughout",
                      tables::excerpt(column.name)));
    }
    for (double& value : shape) value /= pattern.norm;
  }
  return patterns;
}

}  // namespace kalta::watching
