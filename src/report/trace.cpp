#include "report/trace.hpp"

#include <algorithm>

namespace kalta::report {
namespace {

constexpr std::int64_t values_a_block = 256;

Extremes extremes_of(std::span<const double> values) {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const double value : values) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  return low <= high ? Extremes{low, high} : Extremes{};
}

}  // namespace

Trace::Trace(std::vector<double> values) : values_(std::move(values)) {
  std::ranges::replace_if(
      values_, [](double value) { return std::isinf(value); }, NAN);
  for (std::int64_t first = 0; first + values_a_block <= size(); first += values_a_block)
    blocks_.push_back(extremes_of(this->values().subspan(first, values_a_block)));
}

std::vector<double> Trace::padded(std::int64_t first, std::int64_t length) const {
  std::vector<double> part(length, NAN);
  for (std::int64_t i = std::max<std::int64_t>(first, 0); i < std::min(first + length, size()); ++i)
    part[i - first] = values_[i];
  return part;
}

Extremes Trace::extremes(std::int64_t begin, std::int64_t end) const {
  Extremes all;
  while (begin < end) {
    const std::int64_t block = begin / values_a_block;
    const std::int64_t length = std::min((block + 1) * values_a_block, end) - begin;
    all.add(length == values_a_block ? blocks_[block]
                                     : extremes_of(values().subspan(begin, length)));
    begin += length;
  }
  return all;
}

}  // namespace kalta::report
