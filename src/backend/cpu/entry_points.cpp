#include <hwy/targets.h>

#include "backend/portable/entry_points.hpp"

namespace kalta::kernels {
namespace {

// The team is a constant here, so the compiler removes its reductions and strides.
#define KALTA_ENTRY_POINT(name, suffix, ...)           \
  __VA_ARGS__ void name##_##suffix(const Task& task) { \
    KALTA_DECLARE_TEAM(team);                          \
    name(team, task);                                  \
  }

#define KALTA_PLAIN(name) KALTA_ENTRY_POINT(name, plain)
KALTA_KERNELS(KALTA_PLAIN)

#if HWY_ARCH_X86_64
#define KALTA_AVX2(name) KALTA_ENTRY_POINT(name, avx2, [[gnu::target("avx2,bmi,bmi2,popcnt")]])
KALTA_KERNELS(KALTA_AVX2)
#define KALTA_ROW(name) (hwy::SupportedTargets() & HWY_AVX2) != 0 ? name##_avx2 : name##_plain,
#else
#define KALTA_ROW(name) name##_plain,
#endif

}  // namespace

CpuEntryPoint cpu_entry_point(KernelId kernel) {
  static const CpuEntryPoint entry_points[] = {KALTA_KERNELS(KALTA_ROW)};
  return entry_points[static_cast<int>(kernel)];
}

}  // namespace kalta::kernels
