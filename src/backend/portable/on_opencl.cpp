#include "backend/opencl/runtime.hpp"
#include "backend/portable/batch.hpp"
#include "backend/portable/device.hpp"
#include "embedded/portable_source.hpp"

namespace kalta::kernels {

void run_on_opencl(const Batch& batch, const Device& device) {
  const OpenclTeam team = opencl_team(device);
  const opencl::Kernel kernel(
      device, embedded::portable_source, "run",
      team.options + " -DKALTA_KERNEL=" + std::string(info(batch.kernel).name));
  opencl::Buffer<Offsets> offsets(device, batch.offsets.size());
  opencl::Buffer<double> values(device, batch.values.size());
  opencl::Buffer<double> parameters(device, batch.parameters.size());
  const opencl::Buffer<double> out(device, batch.out.size());
  const opencl::Buffer<double> scratch(device, batch.offsets.back().scratch);
  offsets.write(batch.offsets);
  values.write(batch.values);
  parameters.write(batch.parameters);

  kernel.launch({.groups = batch.size(), .lanes = team.lanes}, offsets, values, parameters,
                i64{std::ssize(batch.parameters)}, out, scratch);
  out.read(batch.out);
}

}  // namespace kalta::kernels
