#include <fmt/core.h>

#include <algorithm>

#include "backend/gpu_driver.hpp"
#include "backend/memory.hpp"
#include "backend/opencl/devices.hpp"
#include "backend/opencl/join/kernels.hpp"
#include "backend/opencl/runtime.hpp"
#include "backend/portable/worker.hpp"

namespace kalta::opencl {
namespace {

class OpenclDriver final : public backend::GpuDriver {
 public:
  [[nodiscard]] Backend backend() const override { return Backend::opencl; }
  [[nodiscard]] std::string_view title() const override { return "OpenCL"; }
  [[nodiscard]] std::vector<DeviceInfo> list_devices() const override {
    return opencl::list_devices();
  }

  [[nodiscard]] Device open(const backend::DeviceId& id) const override {
    if (!id.places.empty()) backend::refuse_malformed_id();
    if (!id.units) return opencl::open(id.index);
    return id.serial ? find_part(fmt::format("opencl:{}/{}#{}", id.index, *id.units, *id.serial))
                     : open_first_part(id.index, *id.units);
  }

  [[nodiscard]] std::vector<Device> partition(const Device& device,
                                              const Partition& how) const override {
    return opencl::partition(device, how);
  }

  [[nodiscard]] std::vector<backend::Gpu> gpus() const override { return opencl::gpus(); }
  [[nodiscard]] double start_seconds() const override {
    return fork_guard.started() ? 0 : 0.15 + warm_up_seconds;
  }

  [[nodiscard]] std::int64_t most_bytes(const Device& device) const override {
    return std::min<std::int64_t>(detail::within_budget(device.memory_bytes()),
                                  Runtime::of(device).limits().max_buffer_bytes);
  }

  [[nodiscard]] std::unique_ptr<random::Queue> make_random_queue(
      const Device& device) const override {
    return random::make_opencl_queue(device);
  }

  [[nodiscard]] int portable_workers(int /*threads*/) const override { return 1; }
  void run_portable(const Device& device, kernels::PieceQueue& pieces) const override {
    kernels::work_on_opencl(device, pieces);
  }

 private:
  [[nodiscard]] std::unique_ptr<join::GpuKernels> join_kernels(const Device& device,
                                                               std::int64_t bytes) const override {
    return make_join_kernels(device, bytes);
  }

  [[nodiscard]] std::unique_ptr<distances::GpuKernel> comparison_kernel(
      const Device& device, int comparison) const override {
    return distances::make_opencl_kernel(device, comparison);
  }
};

}  // namespace

const backend::Driver& driver() {
  static const auto* const driver = new OpenclDriver;  // Other threads may use it during exit.
  return *driver;
}

}  // namespace kalta::opencl
