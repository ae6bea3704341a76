#include <fmt/core.h>

#include <array>
#include <bit>

#include "backend/opencl/runtime.hpp"
#include "backend/portable/worker.hpp"
#include "embedded/portable_source.hpp"

namespace kalta::kernels {
namespace {

#define KALTA_ROW(name) " -DKALTA_KERNEL=" #name,
constexpr std::array kernel_options = {KALTA_KERNELS(KALTA_ROW)};
#undef KALTA_ROW

}  // namespace

void work_on_opencl(const Device& device, PieceQueue& pieces) {
  const Job& job = pieces.job;
  // A CPU runs a group's lanes on one thread, so more of them only add barriers, which take its
  // compiler minutes in a large kernel.
  const std::size_t most_lanes = std::bit_floor(opencl::Runtime::of(device).limits().max_lanes);
  const std::size_t lanes = device.is_gpu() ? std::min<std::size_t>(max_team_size, most_lanes) : 1;
  const opencl::Kernel kernel(
      device, embedded::portable_source, "run",
      fmt::format("-DKALTA_LANES={}{}", lanes, kernel_options[static_cast<int>(job.kernel)]));
  opencl::Buffer<double> parameters(device, job.parameters.size());
  parameters.write(job.parameters);
  opencl::Buffer<Offsets> offsets;
  opencl::Buffer<double> memory;
  PackedPiece packed;
  while (const Piece* piece = pieces.next()) {
    packed.pack(job, pieces.rows, *piece);
    if (offsets.size() < packed.offsets.size() || std::ssize(memory) < piece->doubles()) {
      offsets = {};
      memory = {};
      offsets = {device, packed.offsets.size()};
      memory = opencl::Buffer<double>(device, piece->doubles());
    }
    offsets.write(packed.offsets);
    memory.write(packed.values);
    for (const Pass pass : pieces.passes(device)) {
      runtime::poll();
      kernel.launch({.groups = static_cast<std::size_t>(piece->size), .lanes = lanes}, offsets,
                    memory, parameters, i64{std::ssize(job.parameters)}, pass);
      opencl::finish(device);
    }
    memory.read(std::span(piece->out, piece->totals.out), piece->totals.values);
  }
}

}  // namespace kalta::kernels
