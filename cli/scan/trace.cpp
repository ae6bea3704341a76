#include "scan/trace.hpp"

#include <algorithm>
#include <utility>

namespace kalta::cli {

Trace::Trace(const Table& table, const Channel& channel) : times_(table.times) {
  const std::vector<double> column = table.columns[channel.column].values.to_float64();
  for (std::int64_t row = 0; row < std::ssize(column); ++row) {
    if (!channel.id || table.id_of_row[row] == channel.id) rows_.push_back(row);
  }
  const auto order = [this](std::int64_t a, std::int64_t b) { return is_before(a, b); };
  if (!std::is_sorted(rows_.begin(), rows_.end(), order))
    std::sort(rows_.begin(), rows_.end(), order);
  values_.reserve(rows_.size());
  for (const std::int64_t row : rows_) values_.push_back(column[row]);
}

bool Trace::is_before(std::int64_t row, std::int64_t other) const {
  if (times_.nanoseconds.empty()) return row < other;
  return std::pair(times_.nanoseconds[row], row) < std::pair(times_.nanoseconds[other], other);
}

std::int64_t Trace::place(std::int64_t row) const {
  const auto is_earlier = [&](std::int64_t own) { return is_before(own, row); };
  return std::partition_point(rows_.begin(), rows_.end(), is_earlier) - rows_.begin();
}

Trace::Places Trace::places(const Stretch& rows) const {
  const auto [first, last] = std::minmax({place(rows.earliest), place(rows.latest)});
  return {first, last + 1};
}

std::span<const double> Trace::values(const Stretch& rows, std::int64_t rim) const {
  const auto [begin, end] = places(rows);
  const std::int64_t first = std::clamp<std::int64_t>(begin - rim, 0, size());
  return values().subspan(first, std::clamp(end + rim, first, size()) - first);
}

}  // namespace kalta::cli
