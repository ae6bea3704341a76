#include "backend/cpu/join/select.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "backend/join/rolling.hpp"
#include "core/values.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/join/select.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kalta::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// The value of this rank among `pool`, whose size is a multiple of 8, by steps from a `guess` that
/// is usually right or next to it. Infinity if it is far, or is not finite.
double select_near(std::span<const double> pool, std::int64_t rank, double guess) {
  constexpr int most_steps = 12;
  const hn::CappedTag<double, 8> tag;
  for (int step = 0; step < most_steps && std::isfinite(guess); ++step) {
    const auto pivot = hn::Set(tag, guess);
    auto below = hn::Set(tag, -HUGE_VAL);
    auto above = hn::Set(tag, HUGE_VAL);
    std::int64_t less = 0;
    std::int64_t greater = 0;
    for (std::size_t i = 0; i < pool.size(); i += hn::Lanes(tag)) {
      const auto value = hn::LoadU(tag, &pool[i]);
      const auto is_less = hn::Lt(value, pivot);
      const auto is_greater = hn::Gt(value, pivot);
      less += hn::CountTrue(tag, is_less);
      greater += hn::CountTrue(tag, is_greater);
      below = hn::IfThenElse(is_less, hn::Max(below, value), below);
      above = hn::IfThenElse(is_greater, hn::Min(above, value), above);
    }
    const std::int64_t first_above = std::ssize(pool) - greater;
    if (rank >= less && rank < first_above) return guess;
    guess = hn::GetLane(rank < less ? hn::MaxOfLanes(tag, below) : hn::MinOfLanes(tag, above));
    if (rank == less - 1 || rank == first_above) return guess;
  }
  return HUGE_VAL;
}

}  // namespace

void select_mpdists(double* table, std::int64_t parts, std::int64_t stride, std::int64_t rank,
                    std::span<double> distances) {
  const std::int64_t columns = std::ssize(distances) + parts - 1;
  std::vector<double> column_least(columns, HUGE_VAL);
  for (std::int64_t part = 0; part < parts; ++part) {
    const std::span row(table + part * stride, columns);
    for (std::int64_t j = 0; j < columns; ++j) {
      column_least[j] = row[j] < column_least[j] ? row[j] : column_least[j];
    }
    join::roll(row, parts, std::ranges::min);
  }
  std::vector<double> pool((2 * parts + 7) / 8 * 8, HUGE_VAL);
  double selected = HUGE_VAL;
  for (std::size_t i = 0; i < distances.size(); ++i) {
    std::copy_n(&column_least[i], parts, pool.begin());
    for (std::int64_t part = 0; part < parts; ++part) pool[parts + part] = table[part * stride + i];
    selected = select_near(pool, rank, selected);
    if (selected == HUGE_VAL) selected = detail::select_finite({pool.data(), 2UL * parts}, rank);
    distances[i] = selected;
  }
}

}  // namespace kalta::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kalta::cpu {

HWY_EXPORT(select_mpdists);

void select_mpdists(double* table, std::int64_t parts, std::int64_t stride, std::int64_t rank,
                    std::span<double> distances) {
  HWY_DYNAMIC_DISPATCH(select_mpdists)(table, parts, stride, rank, distances);
}

}  // namespace kalta::cpu
#endif
