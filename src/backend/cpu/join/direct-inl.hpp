// The one loop in which the CPU walks a single diagonal.

#if defined(KALTA_CPU_JOIN_DIRECT_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef KALTA_CPU_JOIN_DIRECT_INL_HPP
#undef KALTA_CPU_JOIN_DIRECT_INL_HPP
#else
#define KALTA_CPU_JOIN_DIRECT_INL_HPP
#endif

#include <hwy/highway.h>

#include "backend/cpu/join/direct.hpp"

HWY_BEFORE_NAMESPACE();
namespace kalta::cpu::HWY_NAMESPACE {

/// The steps of a walk are made ahead, where the compiler can make vectors of their divisions.
template <bool Normalize>
struct StepsAhead {
  static constexpr std::int64_t most = 64;

  HWY_INLINE StepsAhead(std::int32_t window, const kernels::Side& side, std::int64_t first,
                        std::int64_t count) {
    for (std::int64_t k = 0; k < count; ++k) {
      const kernels::WalkStep step = walk_step_into({window, Normalize, 0}, side, first + k);
      p[k] = step.p;
      q[k] = step.q;
      fall[k] = step.fall;
    }
  }

  [[nodiscard]] HWY_INLINE kernels::WalkStep at(std::int64_t k) const {
    return {p[k], q[k], fall[k]};
  }

  double p[most];
  double q[most];
  double fall[most];
};

/// Calls `visit(i, walk)` for each row whose pair with column i + diagonal exists, and has neither
/// a gap nor a constant window.
template <bool Normalize, class Visit>
HWY_INLINE void walk_diagonal(std::int32_t window, const kernels::Side& a, const kernels::Side& b,
                              std::int64_t diagonal, join::Range rows, Visit visit) {
  using Steps = StepsAhead<Normalize>;
  const kernels::Metric metric{window, Normalize, 0};
  const std::int64_t end = std::min({rows.end, a.size, b.size - diagonal});
  kernels::Walk walk = kernels::broken_walk();
  for (std::int64_t first = std::max({rows.begin, std::int64_t{1}, 1 - diagonal}); first < end;
       first += Steps::most) {
    const std::int64_t count = std::min(Steps::most, end - first);
    const Steps row_steps(window, a, first, count);
    const Steps column_steps(window, b, first + diagonal, count);
    for (std::int64_t k = 0; k < count; ++k) {
      const std::int64_t i = first + k;
      if (std::max(a.grade[i], b.grade[i + diagonal]) > kernels::GRADE_RESTART) {
        walk = kernels::broken_walk();
        continue;
      }
      walk = step_walk(walk, metric, row_steps.at(k), column_steps.at(k), false);
      if (HWY_UNLIKELY(!is_sound(walk, metric)))
        walk = fresh_walk(metric, cpu::measure_pair(metric, a, i, b, i + diagonal));
      if (Normalize) walk.scale = 1;
      visit(i, walk);
    }
  }
}

}  // namespace kalta::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
