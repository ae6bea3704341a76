#include "backend/cuda/runtime.hpp"
#include "backend/portable/batch.hpp"

namespace kalta::kernels {
namespace {

#define KALTA_ROW(name, ...)                                                                       \
  __global__ __launch_bounds__(max_team_size) void run_##name(                                     \
      const Offsets* offsets, const double* values, const double* parameters, i64 parameter_count, \
      double* out, double* scratch) {                                                              \
    __shared__ double slots[max_team_size];                                                        \
    name(Team{static_cast<i32>(threadIdx.x), max_team_size, slots},                                \
         task_of(blockIdx.x, offsets, values, parameters, parameter_count, out, scratch));         \
  }
KALTA_KERNELS(KALTA_ROW)
#undef KALTA_ROW

#define KALTA_ROW(name, ...) &run_##name,
const std::array entry_points = {KALTA_KERNELS(KALTA_ROW)};
#undef KALTA_ROW

}  // namespace

void run_on_cuda(const Batch& batch, const Device& device) {
  const cuda::ScopedDevice current(device);
  const cuda::Stream stream(device);
  cuda::Buffer<Offsets> offsets(device, batch.offsets.size());
  cuda::Buffer<double> values(device, batch.values.size());
  cuda::Buffer<double> parameters(device, batch.parameters.size());
  const cuda::Buffer<double> out(device, batch.out.size());
  const cuda::Buffer<double> scratch(device, batch.offsets.back().scratch);
  offsets.write(batch.offsets, stream);
  values.write(batch.values, stream);
  parameters.write(batch.parameters, stream);

  const auto entry_point = entry_points[static_cast<int>(batch.kernel)];
  entry_point<<<batch.size(), max_team_size, 0, stream.get()>>>(
      offsets.data(), values.data(), parameters.data(), std::ssize(batch.parameters), out.data(),
      scratch.data());
  cuda::check_launch(info(batch.kernel).name);
  out.read(batch.out, stream);
}

}  // namespace kalta::kernels
