#include "backend/random/queue.hpp"

#include <fmt/core.h>

#include <optional>

#include "backend/cuda/process.hpp"
#include "backend/cuda/random/launch.hpp"
#include "backend/cuda/runtime.hpp"
#include "kalta/random_status.hpp"

namespace kalta::random {
namespace {

class CudaQueue final : public Queue {
 public:
  explicit CudaQueue(const Device& device) : device_(device) {}

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    try {
      const auto memory = std::make_shared<cuda::Allocation>(device_, bytes);
      return {memory, memory->data()};
    } catch (const DeviceError& error) {
      if (error.code() == cudaErrorMemoryAllocation) throw std::bad_alloc();
      throw;
    }
  }

  void upload(void* memory, std::span<const std::byte> from) override {
    copy(memory, from.data(), from.size(), cudaMemcpyHostToDevice);
  }

  void download(void* memory, std::span<std::byte> to) override {
    copy(to.data(), memory, to.size(), cudaMemcpyDeviceToHost);
    synchronize();
  }

  void launch(const Launch& launch) override {
    const cuda::ScopedDevice current(device_);
    launch_on_cuda(launch, stream_);
    cuda::check_launch("the random stream's kernel");
    if (!waits_) cuda::check(cudaEventRecord(last_launch(), stream_), "cudaEventRecord");
  }

  void begin(const Output& output) override {
    const cuda::ScopedDevice current(device_);
    if (output.backend() == Backend::cuda) check_reachable(output.data());
    const auto stream = static_cast<cudaStream_t>(output.stream().value_or(nullptr));
    // The state may still be in use on the last call's stream. The per-thread stream has one handle
    // but is another stream on each thread.
    if (last_launch_ && (stream != stream_ || stream == cudaStreamPerThread)) {
      cuda::check(cudaStreamWaitEvent(stream, last_launch_.get()), "cudaStreamWaitEvent");
    }
    stream_ = stream;
    waits_ = !output.stream();
  }

  void end() override {
    if (waits_) synchronize();
  }

 private:
  struct DestroyEvent {
    void operator()(cudaEvent_t event) const noexcept {
      if (!cuda::fork_guard.forked()) cudaEventDestroy(event);
    }
  };

  /// An upload's source is pageable, so CUDA has finished reading it when this returns.
  void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) const {
    const cuda::ScopedDevice current(device_);
    cuda::check(cudaMemcpyAsync(to, from, bytes, kind, stream_), "cudaMemcpyAsync");
  }

  void synchronize() const {
    const cuda::ScopedDevice current(device_);
    cuda::check(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
  }

  cudaEvent_t last_launch() {
    if (!last_launch_) {
      cudaEvent_t event = nullptr;
      cuda::check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "cudaEventCreate");
      last_launch_.reset(event);
    }
    return last_launch_.get();
  }

  /// A kernel's bad write would ruin the whole process's CUDA context.
  void check_reachable(void* memory) const {
    cudaPointerAttributes attributes{};
    cuda::check(cudaPointerGetAttributes(&attributes, memory), "cudaPointerGetAttributes");
    if (attributes.type == cudaMemoryTypeUnregistered
            ? cuda::properties(device_).pageableMemoryAccess != 0
            : attributes.devicePointer != nullptr) {
      return;
    }
    throw StatusError(Status::type_error,
                      fmt::format("random: {} cannot write to the output at {}; use memory from "
                                  "cudaMalloc on that device",
                                  device_.id(), memory));
  }

  Device device_;
  cudaStream_t stream_ = nullptr;
  bool waits_ = true;
  std::unique_ptr<CUevent_st, DestroyEvent> last_launch_;
};

}  // namespace

std::unique_ptr<Queue> make_cuda_queue(const Device& device) {
  return std::make_unique<CudaQueue>(device);
}

}  // namespace kalta::random
