#include "backend/cpu/mining/diagonals.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/mining/diagonals.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/mining/step-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kalta::cpu::HWY_NAMESPACE {
namespace {

constexpr int vectors = 4;
constexpr int width = vectors * lanes;

/// `width` walks stay in registers until a row has a suspect. The first is `lag` behind its row.
template <bool Normalize, bool BothWays>
void walk(const DiagonalJob& job, std::int64_t lag, double* sums, double* errors,
          Examiner& examiner) {
  const Tag tag;
  const Steps steps = job.steps;
  const std::int64_t end = job.end_row;
  for (std::int64_t row = std::max(job.first_row, lag + group_size - width + 1); row < end; ++row) {
    Vector sum[vectors], error[vectors], low[vectors];
    hn::Mask<Tag> is_clear[vectors];
    KALTA_UNROLL for (int v = 0; v < vectors; ++v) {
      sum[v] = hn::Load(tag, sums + v * lanes);
      error[v] = hn::Load(tag, errors + v * lanes);
    }
    do {
      const RowStep<Normalize> step(steps, row);
      KALTA_UNROLL for (int v = 0; v < vectors; ++v) {
        const std::int64_t column = row - lag + v * lanes;
        Vector ceiling = hn::Set(tag, job.row_ceiling[row]);
        if (BothWays) ceiling = hn::Max(ceiling, hn::LoadU(tag, job.column_ceiling + column));
        low[v] = step.take(steps, column, sum[v], error[v]);
        is_clear[v] = hn::Ge(low[v], ceiling);
      }
    } while (hn::AllTrue(tag, hn::And(hn::And(is_clear[0], is_clear[1]),
                                      hn::And(is_clear[2], is_clear[3]))) &&
             ++row < end);

    HWY_ALIGN double lows[width];
    std::uint32_t suspects = 0;
    KALTA_UNROLL for (int v = 0; v < vectors; ++v) {
      hn::Store(sum[v], tag, sums + v * lanes);
      hn::Store(error[v], tag, errors + v * lanes);
      hn::Store(low[v], tag, lows + v * lanes);
      suspects |= bits_of(hn::Not(is_clear[v])) << (v * lanes);
    }
    if (suspects != 0) examiner.examine({row, row - lag, suspects, lows, sums, errors});
  }
}

}  // namespace

void walk_diagonals(const DiagonalJob& job, std::span<Walks> groups, Examiner& examiner) {
  const bool both_ways = job.column_ceiling != nullptr;
  const auto kernel = job.normalize ? (both_ways ? walk<true, true> : walk<true, false>)
                                    : (both_ways ? walk<false, true> : walk<false, false>);
  std::int64_t lag = job.least_lag - 1;
  for (Walks& group : groups) {
    for (int lane = group_size - width; lane >= 0; lane -= width) {
      lag += width;
      kernel(job, lag, group.sum + lane, group.error + lane, examiner);
    }
  }
}

}  // namespace kalta::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kalta::cpu {

HWY_EXPORT(walk_diagonals);

void walk_diagonals(const DiagonalJob& job, std::span<Walks> groups, Examiner& examiner) {
  HWY_DYNAMIC_DISPATCH(walk_diagonals)(job, groups, examiner);
}

}  // namespace kalta::cpu
#endif
