#include "backend/cuda/runtime.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backend/cuda/process.hpp"
#include "core/device_state.hpp"

namespace kalta::cuda {
namespace {

void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
          const Stream& stream) {
  fork_guard.enter();
  if (bytes > 0) check(cudaMemcpyAsync(to, from, bytes, kind, stream.get()), "cudaMemcpyAsync");
}

}  // namespace

void check(cudaError_t status, std::string_view call) {
  if (status == cudaSuccess) return;
  // The runtime keeps the error too, and the next check_launch would report it again.
  cudaGetLastError();
  const char* name = cudaGetErrorName(status);
  throw DeviceError(fmt::format("CUDA: {} failed with {} ({}): {}", call, name,
                                static_cast<int>(status), cudaGetErrorString(status)),
                    status, name);
}

int ordinal(const Device& device) {
  const int ordinal = detail::DeviceState::of(device).cuda_ordinal;
  if (ordinal < 0)
    throw InvalidArgument(fmt::format("{} is not a single CUDA device", device.id()));
  return ordinal;
}

ScopedDevice::ScopedDevice(const Device& device) : current_(ordinal(device)) {
  fork_guard.enter();
  check(cudaGetDevice(&previous_), "cudaGetDevice");
  check(cudaSetDevice(current_), "cudaSetDevice");
  mark_warm(current_);
}

ScopedDevice::~ScopedDevice() {
  if (previous_ != current_ && !fork_guard.forked()) cudaSetDevice(previous_);
}

Stream::Stream(const Device& device) {
  const ScopedDevice current(device);
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
  stream_.reset(stream);
}

void Stream::synchronize() const {
  fork_guard.enter();
  check(cudaStreamSynchronize(get()), "cudaStreamSynchronize");
}

void Stream::Destroy::operator()(cudaStream_t stream) const noexcept {
  if (!fork_guard.forked()) cudaStreamDestroy(stream);
}

Allocation::Allocation(const Device& device, std::size_t bytes) {
  const ScopedDevice current(device);
  if (bytes == 0) return;
  void* memory = nullptr;
  if (const cudaError_t status = cudaMalloc(&memory, bytes); status != cudaSuccess) {
    check(status, fmt::format("allocating {} bytes on {}", bytes, device.id()));
  }
  const auto& ledger = detail::DeviceState::of(device).memory;
  ledger->add(static_cast<std::int64_t>(bytes));
  memory_ = {static_cast<std::byte*>(memory), Free{ledger, bytes}};
}

void Allocation::Free::operator()(std::byte* memory) const noexcept {
  if (!fork_guard.forked()) cudaFree(memory);
  ledger->add(-static_cast<std::int64_t>(bytes));
}

void Allocation::write(std::size_t offset, std::span<const std::byte> from, const Stream& stream) {
  copy(data() + offset, from.data(), from.size(), cudaMemcpyHostToDevice, stream);
  stream.synchronize();  // A copy from pinned memory would otherwise still be reading it.
}

void Allocation::read(std::size_t offset, std::span<std::byte> to, const Stream& stream) const {
  copy(to.data(), data() + offset, to.size(), cudaMemcpyDeviceToHost, stream);
  stream.synchronize();
}

void Allocation::fill(std::span<const std::byte> pattern, const Stream& stream) {
  fork_guard.enter();
  if (bytes() == 0) return;
  if (std::ranges::count(pattern, pattern.front()) == std::ssize(pattern)) {
    check(cudaMemsetAsync(data(), std::to_integer<int>(pattern.front()), bytes(), stream.get()),
          "cudaMemsetAsync");
    return;
  }
  // The runtime sets only single bytes, so a longer pattern is spread by doubling.
  write(0, pattern, stream);
  for (std::size_t done = pattern.size(); done < bytes(); done *= 2) {
    copy(data() + done, data(), std::min(done, bytes() - done), cudaMemcpyDeviceToDevice, stream);
  }
}

}  // namespace kalta::cuda
