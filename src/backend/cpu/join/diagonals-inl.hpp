// The one loop in which the CPU walks diagonals. The compiler makes vectors of it.

#if defined(KALTA_CPU_JOIN_DIAGONALS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef KALTA_CPU_JOIN_DIAGONALS_INL_HPP
#undef KALTA_CPU_JOIN_DIAGONALS_INL_HPP
#else
#define KALTA_CPU_JOIN_DIAGONALS_INL_HPP
#endif

#include <hwy/highway.h>

#include "backend/cpu/join/diagonals.hpp"
#include "backend/cpu/join/masks-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kalta::cpu::HWY_NAMESPACE {

/// Moves the walks on to a row and the columns from `first` on. Calls `take(lane, walk, known)`,
/// where `known` is the distance of a pair that is not walked, and else negative. Pass `AllWalked`
/// if there is no such pair.
template <bool Normalize, bool AllWalked, class Take>
HWY_INLINE void advance_walks(Walks& walks, const WalkSteps& rows, std::int64_t row,
                              const WalkSteps& columns, std::int64_t first, Take take) {
  const kernels::WalkStep own = rows.at(row);
  const double own_apart = rows.apart[row];
  const double* p = &columns.p[first];
  const double* q = &columns.q[first];
  const double* fall = &columns.fall[first];
  const double* apart = &columns.apart[first];
  KALTA_INDEPENDENT_TURNS
  for (int lane = 0; lane < Walks::width; ++lane) {
    const kernels::Walk before{walks.square[lane], walks.error[lane],
                               Normalize ? 1 : walks.scale[lane]};
    const kernels::Walk walk =
        step_walk(before, {0, Normalize, 0}, own, {p[lane], q[lane], fall[lane]}, HWY_NATIVE_FMA);
    walks.square[lane] = walk.square;
    walks.error[lane] = walk.error;
    const double both = AllWalked ? 0 : own_apart + apart[lane];
    take(lane, walk, both == 0 ? -1 : both == 2 ? 0 : both);
  }
}

}  // namespace kalta::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
