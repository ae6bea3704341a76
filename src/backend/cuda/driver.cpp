#include <fmt/core.h>

#include <algorithm>

#include "backend/cuda/devices.hpp"
#include "backend/cuda/join/kernels.hpp"
#include "backend/cuda/process.hpp"
#include "backend/gpu_driver.hpp"
#include "backend/memory.hpp"
#include "backend/portable/worker.hpp"
#include "kalta/error.hpp"

namespace kalta::cuda {
namespace {

class CudaDriver final : public backend::GpuDriver {
 public:
  [[nodiscard]] Backend backend() const override { return Backend::cuda; }
  [[nodiscard]] std::string_view title() const override { return "CUDA"; }
  [[nodiscard]] std::vector<DeviceInfo> list_devices() const override {
    return cuda::list_devices();
  }

  [[nodiscard]] Device open(const backend::DeviceId& id) const override {
    if (id.units)
      throw DeviceUnavailable(fmt::format("CUDA devices have no parts; use cuda:{}", id.index));
    return cuda::open(id.index);
  }

  [[nodiscard]] std::vector<backend::Gpu> gpus() const override { return cuda::gpus(); }
  [[nodiscard]] double start_seconds() const override {
    return fork_guard.started() ? 0 : 0.15 + warm_up_seconds;
  }

  [[nodiscard]] std::int64_t most_bytes(const Device& device) const override {
    return detail::within_budget(free_bytes(device) + detail::memory_ledger(device).held_bytes());
  }

  [[nodiscard]] bool can_screen(const Device& device) const override {
    return cuda::can_screen(device);
  }

  [[nodiscard]] std::unique_ptr<random::Queue> make_random_queue(
      const Device& device) const override {
    return random::make_cuda_queue(device);
  }

  // Each has a stream, so that one's copies overlap another's kernel.
  [[nodiscard]] int portable_workers(int threads) const override { return std::min(threads, 4); }
  void run_portable(const Device& device, kernels::PieceQueue& pieces) const override {
    kernels::work_on_cuda(device, pieces);
  }

 private:
  [[nodiscard]] std::unique_ptr<join::GpuKernels> join_kernels(const Device& device,
                                                               std::int64_t bytes) const override {
    return make_join_kernels(device, bytes);
  }

  [[nodiscard]] std::unique_ptr<distances::GpuKernel> comparison_kernel(
      const Device& device, int comparison) const override {
    return distances::make_cuda_kernel(device, comparison);
  }
};

}  // namespace

const backend::Driver& driver() {
  static const auto* const driver = new CudaDriver;  // Other threads may use it during exit.
  return *driver;
}

}  // namespace kalta::cuda
