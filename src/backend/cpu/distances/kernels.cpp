#include "backend/cpu/distances/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/distances/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kalta::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using namespace kernels;

/// The kernels, for vectors of at most `Lanes` doubles.
template <std::size_t Lanes>
struct Kernels {
  using Tag = hn::CappedTag<double, Lanes>;
  using Pack = hn::Vec<Tag>;
  static constexpr int pack_size = hn::MaxLanes(Tag());
  /// As many rows as there are registers for.
  static constexpr int strip_height = HWY_TARGET <= HWY_AVX3 || !HWY_ARCH_X86 ? tallest_strip : 6;

  KALTA_FN Pack pack_of(double value) { return hn::Set(Tag(), value); }
  KALTA_FN Pack pack_load(const double* from) { return hn::Load(Tag(), from); }
  KALTA_FN void pack_store(double* to, Pack value) { hn::Store(value, Tag(), to); }
  KALTA_FN Pack pack_min(Pack a, Pack b) { return hn::Min(a, b); }
  KALTA_FN Pack pack_max(Pack a, Pack b) { return hn::Max(a, b); }
  KALTA_FN Pack pack_abs(Pack a) { return hn::Abs(a); }
  KALTA_FN Pack pack_fma(Pack a, Pack b, Pack c) { return hn::MulAdd(a, b, c); }
  KALTA_FN Pack pack_if_less(Pack a, Pack b, Pack yes, Pack no) {
    return hn::IfThenElse(hn::Lt(a, b), yes, no);
  }

#include "kernels/distances/compare.h"

  template <int Comparison>
  HWY_NOINLINE void run(Work work) {
    work.width = pack_size;  // The same, but known to the compiler.
    compare_unit(work, Comparison);
  }

  void run(const Work& work, int comparison) {
#define KALTA_CASE(name) \
  if (comparison == compare_##name) run<compare_##name>(work);
    KALTA_COMPARISONS(KALTA_CASE)
#undef KALTA_CASE
  }
};

// Without AVX2 there is little to gain from vectors, so those targets compile the kernels once.
constexpr std::size_t most_lanes = HWY_TARGET <= HWY_AVX2 || !HWY_ARCH_X86 ? 8 : 1;

}  // namespace

int distance_lanes() { return Kernels<most_lanes>::pack_size; }

void compare_unit(const Work& work, int comparison) {
  if (work.width == 1) return Kernels<1>().run(work, comparison);
  Kernels<most_lanes>().run(work, comparison);
}

}  // namespace kalta::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kalta::cpu {

HWY_EXPORT(distance_lanes);
HWY_EXPORT(compare_unit);

int distance_lanes() { return HWY_DYNAMIC_DISPATCH(distance_lanes)(); }

void compare_unit(const kernels::Work& work, int comparison) {
  HWY_DYNAMIC_DISPATCH(compare_unit)(work, comparison);
}

}  // namespace kalta::cpu
#endif
