#include "backend/portable/entry_points.hpp"

namespace kalta::kernels {
namespace {

constexpr int teams_per_unit = 6;

#define KALTA_ROW(name)                                                                      \
  __global__ __launch_bounds__(max_team_size, teams_per_unit) void run_##name(               \
      const Offsets* offsets, double* memory, const double* parameters, i64 parameter_count, \
      Pass pass) {                                                                           \
    KALTA_DECLARE_TEAM(team);                                                                \
    name(team, task_of(blockIdx.x, offsets, memory, parameters, parameter_count, pass));     \
  }
KALTA_KERNELS(KALTA_ROW)
#undef KALTA_ROW

#define KALTA_ROW(name) &run_##name,
using EntryPoint = void (*)(const Offsets*, double*, const double*, i64, Pass);
const EntryPoint entry_points[] = {KALTA_KERNELS(KALTA_ROW)};
#undef KALTA_ROW

}  // namespace

void launch_on_cuda(KernelId kernel, i64 series, CUstream_st* stream, const Offsets* offsets,
                    double* memory, const double* parameters, i64 parameter_count, Pass pass) {
  entry_points[static_cast<int>(kernel)]<<<series, max_team_size, 0, stream>>>(
      offsets, memory, parameters, parameter_count, pass);
}

}  // namespace kalta::kernels
