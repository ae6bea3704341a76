#include <algorithm>
#include <bit>

#include "backend/opencl/runtime.hpp"
#include "backend/portable/batch.hpp"
#include "embedded/portable_source.hpp"

namespace kalta::kernels {

void run_on_opencl(const Batch& batch, const Device& device) {
  const opencl::Kernel kernel(device, embedded::portable_source, "run",
                              "-DKALTA_KERNEL=" + std::string(info(batch.kernel).name));
  opencl::Buffer<Offsets> offsets(device, batch.offsets.size());
  opencl::Buffer<double> values(device, batch.values.size());
  opencl::Buffer<double> parameters(device, batch.parameters.size());
  const opencl::Buffer<double> out(device, batch.out.size());
  const opencl::Buffer<double> scratch(device, batch.offsets.back().scratch);
  offsets.write(batch.offsets);
  values.write(batch.values);
  parameters.write(batch.parameters);

  // A CPU runs a group's lanes on one thread, so more than a vector of them only adds barriers.
  constexpr std::size_t cpu_lanes = 8;
  const std::size_t wanted = device.is_gpu() ? std::size_t{max_team_size} : cpu_lanes;
  kernel.launch(
      {.groups = batch.size(), .lanes = std::min(wanted, std::bit_floor(kernel.max_lanes()))},
      offsets, values, parameters, i64{std::ssize(batch.parameters)}, out, scratch);
  out.read(batch.out);
}

}  // namespace kalta::kernels
