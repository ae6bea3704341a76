#pragma once

// The compiled kernels. Their files are slow to build, so they include the kernels and little else.

#include "kernels/table.h"

struct CUstream_st;

namespace kalta::kernels {

#define KALTA_ROW(name) name,
enum class KernelId { KALTA_KERNELS(KALTA_ROW) };
#undef KALTA_ROW

using CpuEntryPoint = void (*)(const Task&);

/// The version that suits this CPU.
CpuEntryPoint cpu_entry_point(KernelId kernel);

/// Queues a team for each of `series` series. The pointers are to device memory.
void launch_on_cuda(KernelId kernel, i64 series, CUstream_st* stream, const Offsets* offsets,
                    double* memory, const double* parameters, i64 parameter_count, Pass pass);

}  // namespace kalta::kernels
