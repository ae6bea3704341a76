#include "backend/cuda/runtime.hpp"
#include "backend/portable/worker.hpp"

namespace kalta::kernels {

void work_on_cuda(const Device& device, PieceQueue& pieces) {
  const Job& job = pieces.job;
  const cuda::ScopedDevice current(device);
  const cuda::Stream stream(device);
  cuda::Buffer<double> parameters(device, job.parameters.size());
  parameters.write(job.parameters, stream);
  cuda::Buffer<Offsets> offsets;
  cuda::Buffer<double> memory;
  PackedPiece packed;
  while (const Piece* piece = pieces.next()) {
    packed.pack(job, pieces.rows, *piece);
    if (offsets.size() < packed.offsets.size() || std::ssize(memory) < piece->doubles()) {
      offsets = {};
      memory = {};
      offsets = {device, packed.offsets.size()};
      memory = cuda::Buffer<double>(device, piece->doubles());
    }
    offsets.write(packed.offsets, stream);
    memory.write(packed.values, stream);
    for (const Pass pass : pieces.passes(device)) {
      runtime::poll();
      launch_on_cuda(job.kernel, piece->size, stream.get(), offsets.data(), memory.data(),
                     parameters.data(), std::ssize(job.parameters), pass);
      cuda::check_launch(job.operation);
      // A copy to pageable memory that waited for the kernel would hold up the other threads'
      // copies.
      stream.synchronize();
    }
    memory.read(std::span(piece->out, piece->totals.out), stream, piece->totals.values);
  }
}

}  // namespace kalta::kernels
