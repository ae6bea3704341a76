#include <array>

#include "backend/opencl/runtime.hpp"
#include "backend/portable/device.hpp"
#include "backend/portable/worker.hpp"
#include "embedded/portable_source.hpp"

namespace kalta::kernels {
namespace {

#define KALTA_ROW(name) " -DKALTA_KERNEL=" #name,
constexpr std::array kernel_options = {KALTA_KERNELS(KALTA_ROW)};
#undef KALTA_ROW

}  // namespace

void work_on_opencl(const Job& job, const BatchView& rows, const Device& device,
                    const NextPiece& next) {
  const OpenclTeam team = opencl_team(device);
  const opencl::Kernel kernel(device, embedded::portable_source, "run",
                              team.options + kernel_options[static_cast<int>(job.kernel)]);
  opencl::Buffer<double> parameters(device, job.parameters.size());
  parameters.write(job.parameters);
  opencl::Buffer<Offsets> offsets;
  opencl::Buffer<double> memory;
  PackedPiece packed;
  while (const Piece* piece = next()) {
    packed.pack(job, rows, *piece);
    if (offsets.size() < packed.offsets.size() || std::ssize(memory) < piece->doubles()) {
      offsets = {};
      memory = {};
      offsets = {device, packed.offsets.size()};
      memory = opencl::Buffer<double>(device, piece->doubles());
    }
    offsets.write(packed.offsets);
    memory.write(packed.values);
    kernel.launch({.groups = static_cast<std::size_t>(piece->size), .lanes = team.lanes}, offsets,
                  memory, parameters, i64{std::ssize(job.parameters)});
    memory.read(std::span(piece->out, piece->totals.out), piece->totals.values);
  }
}

}  // namespace kalta::kernels
