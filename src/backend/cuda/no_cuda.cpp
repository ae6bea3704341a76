#include "backend/cuda/devices.hpp"
#include "kalta/error.hpp"

namespace kalta::cuda {
namespace {

[[noreturn]] void throw_not_built() {
  throw DeviceUnavailable(
      "this build of Kalta has no CUDA; build it where nvcc is found, or use the GPU through "
      "OpenCL");
}

}  // namespace

std::vector<DeviceInfo> list_devices() { throw_not_built(); }
Device open(int /*index*/) { throw_not_built(); }
std::vector<detail::Gpu> gpus() { throw_not_built(); }
bool started() noexcept { return false; }
std::int64_t free_bytes(const Device& /*device*/) { throw_not_built(); }

}  // namespace kalta::cuda
