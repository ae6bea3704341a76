#include "backend/cpu/mining/channels.hpp"

#include <bit>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/mining/channels.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/mining/step-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kalta::cpu::HWY_NAMESPACE {
namespace {

struct alignas(64) Group {
  double lane[group_size];
};

/// Writes the least that each distance can be, and returns a bit for each walk that is broken.
template <bool Normalize>
HWY_INLINE std::uint32_t step(const Steps steps, std::int64_t row, std::int64_t column,
                              Walks& walks, Group& lows) {
  const Tag tag;
  const RowStep<Normalize> step(steps, row);
  std::uint32_t broken = 0;
  for (int at = 0; at < group_size; at += lanes) {
    Vector sum = hn::Load(tag, walks.sum + at);
    Vector error = hn::Load(tag, walks.error + at);
    Vector square = step.take(steps, column + at, sum, error);
    hn::Store(sum, tag, walks.sum + at);
    hn::Store(error, tag, walks.error + at);
    if (Normalize) square = hn::MulAdd(square, hn::Set(tag, 2.0), hn::Set(tag, 2.0));
    broken |= bits_of(hn::Not(hn::Eq(square, square))) << at;
    hn::Store(hn::Sqrt(hn::Max(square, hn::Zero(tag))), tag, lows.lane + at);
  }
  return broken;
}

HWY_INLINE void exchange(Group& low, Group& high) {
  const Tag tag;
  for (int at = 0; at < group_size; at += lanes) {
    const Vector a = hn::Load(tag, low.lane + at);
    const Vector b = hn::Load(tag, high.lane + at);
    hn::Store(hn::Min(a, b), tag, low.lane + at);
    hn::Store(hn::Max(a, b), tag, high.lane + at);
  }
}

/// A bit for each pair whose first few distances may sum to less than a ceiling.
HWY_INLINE std::uint32_t under_ceilings(const ChannelJob& job, std::int64_t row,
                                        std::int64_t column, std::span<const Group> lows) {
  const Tag tag;
  std::uint32_t suspects = 0;
  for (int at = 0; at < group_size; at += lanes) {
    const double* rows = job.rows.values + (row - job.rows.first_slot);
    const double* columns = job.columns.values + (column + at - job.columns.first_slot);
    Vector sum = hn::Zero(tag);
    auto is_under = hn::Lt(sum, sum);
    for (std::size_t level = 0; level < lows.size(); ++level) {
      sum = hn::Add(sum, hn::Load(tag, lows[level].lane + at));
      const Vector ceiling = hn::Max(hn::Set(tag, rows[level * job.rows.slots]),
                                     hn::LoadU(tag, columns + level * job.columns.slots));
      is_under = hn::Or(is_under, hn::Lt(sum, ceiling));
    }
    suspects |= bits_of(is_under) << at;
  }
  return suspects;
}

}  // namespace

void walk_channels(const ChannelJob& job, std::span<Walks> walks, ChannelExaminer& examiner) {
  std::vector<Group> lows(walks.size());
  for (auto row = std::max(job.first_row, job.least_lag + group_size); row < job.end_row; ++row) {
    const std::int64_t column = row - job.least_lag - (group_size - 1);
    std::uint32_t suspects = 0;
    for (std::size_t c = 0; c < walks.size(); ++c) {
      suspects |= job.normalize ? step<true>(job.steps[c], row, column, walks[c], lows[c])
                                : step<false>(job.steps[c], row, column, walks[c], lows[c]);
    }
    for (const auto [low, high] : job.network) exchange(lows[low], lows[high]);
    suspects |= under_ceilings(job, row, column, lows);
    for (; suspects != 0; suspects &= suspects - 1) {
      const int lane = std::countr_zero(suspects);
      examiner.examine(row, column + lane, lane);
    }
  }
}

}  // namespace kalta::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kalta::cpu {

HWY_EXPORT(walk_channels);

void walk_channels(const ChannelJob& job, std::span<Walks> walks, ChannelExaminer& examiner) {
  HWY_DYNAMIC_DISPATCH(walk_channels)(job, walks, examiner);
}

}  // namespace kalta::cpu
#endif
