#include <algorithm>
#include <array>
#include <tuple>

#include "backend/distances/gpu_comparer.hpp"
#include "backend/opencl/runtime.hpp"
#include "embedded/distances_source.hpp"

namespace kalta::distances {
namespace {

#define KALTA_NAME(name) #name,
constexpr std::array distance_kernel_names = {KALTA_COMPARISONS(KALTA_NAME)};
#undef KALTA_NAME

/// A simulator, which claims to be of every type, gets the form that GPUs run.
bool wants_vectors(const Device& device) {
  const opencl::ComputeDevice& actual = opencl::Runtime::of(device).compute_device();
  return actual.is(opencl::DeviceType::cpu) && !actual.is(opencl::DeviceType::gpu);
}

class OpenclKernel final : public GpuKernel {
 public:
  OpenclKernel(const Device& device, int comparison)
      : device_(device),
        has_vectors_(wants_vectors(device)),
        kernel_(device, embedded::distances_source, distance_kernel_names[comparison],
                has_vectors_ ? "-DKALTA_VECTOR_PACK" : ""),
        lanes_(has_vectors_ ? 1 : std::min<std::size_t>(64, kernel_.max_lanes())) {}

  [[nodiscard]] std::int64_t pack_size() const override { return has_vectors_ ? 8 : 1; }

  void resize(Slot slot, std::size_t bytes) override {
    if (buffer(slot).bytes() == bytes) return;
    buffer(slot) = {};
    buffer(slot) = {device_, bytes};
  }

  void write(Slot slot, std::span<const std::byte> from) override { buffer(slot).write(0, from); }

  void read(Slot slot, std::span<std::byte> to) override { buffer(slot).read(0, to); }

  void run(const PairLaunch& launch) override {
    const std::size_t threads = launch.units * launch.width / pack_size();
    const opencl::Grid grid{.groups = (threads + lanes_ - 1) / lanes_, .lanes = lanes_};
    std::apply([&](const auto&... buffers) { kernel_.launch(grid, launch, buffers.get()...); },
               buffers_);
    opencl::finish(device_);
  }

 private:
  opencl::Allocation& buffer(Slot slot) { return buffers_[static_cast<int>(slot)]; }

  Device device_;
  bool has_vectors_;
  opencl::Kernel kernel_;
  std::size_t lanes_;
  std::array<opencl::Allocation, slot_count> buffers_;
};

}  // namespace

std::unique_ptr<GpuKernel> make_opencl_kernel(const Device& device, int comparison) {
  return std::make_unique<OpenclKernel>(device, comparison);
}

}  // namespace kalta::distances
