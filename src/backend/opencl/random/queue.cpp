#include "backend/random/queue.hpp"

#include <fmt/core.h>

#include <array>
#include <optional>
#include <string>

#include "backend/opencl/query.hpp"
#include "backend/opencl/runtime.hpp"
#include "core/samples.hpp"
#include "embedded/random_stream_source.hpp"
#include "kalta/random_status.hpp"

namespace kalta::random {
namespace {

using namespace kernels::random;

cl_mem buffer(void* memory) { return static_cast<cl_mem>(memory); }

class OpenclQueue final : public Queue {
 public:
  explicit OpenclQueue(const Device& device)
      : device_(device), runtime_(opencl::Runtime::of(device)) {}

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    try {
      const auto memory = std::make_shared<opencl::Allocation>(device_, bytes);
      return {memory, memory->get()};
    } catch (const DeviceError& error) {
      if (error.code() == CL_INVALID_BUFFER_SIZE ||
          error.code() == CL_MEM_OBJECT_ALLOCATION_FAILURE) {
        throw std::bad_alloc();
      }
      throw;
    }
  }

  void upload(void* memory, std::span<const std::byte> from) override {
    opencl::check(opencl::api().clEnqueueWriteBuffer(runtime_.queue(), buffer(memory), CL_TRUE, 0,
                                                     from.size(), from.data(), 0, nullptr, nullptr),
                  "clEnqueueWriteBuffer");
  }

  void download(void* memory, std::span<std::byte> to) override {
    opencl::check(opencl::api().clEnqueueReadBuffer(runtime_.queue(), buffer(memory), CL_TRUE, 0,
                                                    to.size(), to.data(), 0, nullptr, nullptr),
                  "clEnqueueReadBuffer");
  }

  void launch(const Launch& launch) override {
    const kernels::u32 kind = launch.kind;
    std::optional<opencl::Kernel>& kernel = kernels_[kind];
    if (!kernel) {
      // PoCL takes a second or two to build any program, so a CPU has one for all kinds.
      const std::string kinds = device_.is_gpu() ? fmt::format("KIND={}", kind) : "KALTA_ANY_KIND";
      kernel.emplace(device_, embedded::random_stream_source, "random_stream",
                     fmt::format("-DFAMILY={} -D{}", static_cast<int>(launch.family), kinds));
    }
    const int team_size = KALTA_TEAM_SIZE(launch.family);
    kernel->launch({.groups = launch.teams, .lanes = static_cast<std::size_t>(team_size)}, kind,
                   launch.job, launch.grid, buffer(launch.state), buffer(launch.next_state),
                   buffer(launch.table), buffer(launch.cells), buffer(launch.out),
                   launch.first_byte);
  }

  void begin(const Output& output) override {
    if (output.backend() != Backend::opencl) return;
    const auto info = opencl::api().clGetMemObjectInfo;
    const cl_mem memory = buffer(output.data());
    if (opencl::query<cl_context>(info, CL_MEM_CONTEXT, memory) != runtime_.context()) {
      throw StatusError(Status::type_error,
                        fmt::format("random: the output is not in Kalta's context for {}; use a "
                                    "DeviceArray on that device",
                                    device_.id()));
    }
    const std::size_t room = opencl::query<std::size_t>(info, CL_MEM_SIZE, memory) /
                             kalta::detail::bytes_of(output.dtype());
    if (static_cast<std::size_t>(output.size()) > room) {
      throw StatusError(Status::out_of_range,
                        fmt::format("random: the count is {}, but the buffer holds only {} values",
                                    output.size(), room));
    }
  }

  void end() override { runtime_.finish(); }

 private:
  Device device_;
  opencl::Runtime& runtime_;
  /// Those of the one family that a queue serves, built on first use.
  std::array<std::optional<opencl::Kernel>, KIND_COUNT> kernels_;
};

}  // namespace

std::unique_ptr<Queue> make_opencl_queue(const Device& device) {
  return std::make_unique<OpenclQueue>(device);
}

}  // namespace kalta::random
