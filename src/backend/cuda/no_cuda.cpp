#include "backend/gpu_driver.hpp"
#include "kalta/error.hpp"

namespace kalta::cuda {
namespace {

[[noreturn]] void throw_not_built() {
  throw DeviceUnavailable(
      "this build of Kalta has no CUDA; build it where nvcc is found, or use the GPU through "
      "OpenCL");
}

class AbsentDriver final : public backend::GpuDriver {
 public:
  [[nodiscard]] Backend backend() const override { return Backend::cuda; }
  [[nodiscard]] std::string_view title() const override { return "CUDA"; }
  [[nodiscard]] std::vector<DeviceInfo> list_devices() const override { throw_not_built(); }
  [[nodiscard]] Device open(const backend::DeviceId& /*id*/) const override { throw_not_built(); }
  [[nodiscard]] std::int64_t most_bytes(const Device& /*device*/) const override {
    throw_not_built();
  }
  [[nodiscard]] int portable_workers(int /*threads*/) const override { throw_not_built(); }
  void run_portable(const Device& /*device*/, kernels::PieceQueue& /*pieces*/) const override {
    throw_not_built();
  }

 private:
  [[nodiscard]] std::unique_ptr<join::GpuKernels> join_kernels(
      const Device& /*device*/, std::int64_t /*bytes*/) const override {
    throw_not_built();
  }
  [[nodiscard]] std::unique_ptr<distances::GpuKernel> comparison_kernel(
      const Device& /*device*/, int /*comparison*/) const override {
    throw_not_built();
  }
};

}  // namespace

const backend::Driver& driver() {
  static const auto* const driver = new AbsentDriver;
  return *driver;
}

}  // namespace kalta::cuda
