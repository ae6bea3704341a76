#include "backend/choose.hpp"

#include <algorithm>
#include <vector>

#include "backend/cuda/devices.hpp"
#include "backend/opencl/devices.hpp"
#include "kalta/error.hpp"

namespace kalta::detail {
namespace {

/// A back end as automatic choice sees it.
struct Driver {
  bool (*started)() noexcept;
  std::vector<Gpu> (*gpus)();
  /// Loading the driver and listing its devices.
  double start_seconds;
  /// Making a context and loading or building the first kernel.
  double warm_up_seconds;
};

// Estimates for an H100.
constexpr Driver cuda_driver = {cuda::started, cuda::gpus, 0.15, 0.2};
constexpr Driver opencl_driver = {opencl::started, opencl::gpus, 0.15, 0.7};

/// How many times longer than an H100 SXM a GPU takes, by its nominal throughput.
double slowdown(const Gpu& gpu, bool fp64_bound) {
  constexpr double h100_unit_ghz = 132 * 1.98;
  constexpr double h100_fp64_ratio = 2;
  const double by_size = h100_unit_ghz / std::max(gpu.compute_units * gpu.clock_ghz, 1.0);
  return fp64_bound ? by_size * gpu.fp64_ratio / h100_fp64_ratio : by_size;
}

class Race {
 public:
  explicit Race(const JobCost& cost) : seconds_(cost.cpu_seconds), fp64_bound_(cost.fp64_bound) {}

  void enter(const Driver& driver, double h100_seconds) {
    const double cold = driver.started() ? 0 : driver.start_seconds + driver.warm_up_seconds;
    if (!(h100_seconds + cold < seconds_)) return;
    const bool nvidia_is_served = has_nvidia_;
    for (const Gpu& gpu : gpus_or_none(driver)) {
      if (gpu.is_nvidia && nvidia_is_served) continue;
      has_nvidia_ = has_nvidia_ || gpu.is_nvidia;
      const double seconds =
          h100_seconds * slowdown(gpu, fp64_bound_) + (gpu.is_warm ? 0 : driver.warm_up_seconds);
      if (seconds < seconds_) {
        seconds_ = seconds;
        winner_ = gpu.id;
      }
    }
  }

  [[nodiscard]] const std::string& winner() const { return winner_; }

 private:
  static std::vector<Gpu> gpus_or_none(const Driver& driver) {
    try {
      return driver.gpus();
    } catch (const Error&) {
      return {};  // The user can ask why_unavailable for the reason.
    }
  }

  std::string winner_ = "cpu";
  double seconds_;
  bool fp64_bound_;
  bool has_nvidia_ = false;
};

}  // namespace

Device choose_device(const Device& requested, const JobCost& cost) {
  if (!requested.is_auto()) return requested;
  Race race(cost);
  race.enter(cuda_driver, cost.cuda_seconds);
  race.enter(opencl_driver, cost.opencl_seconds);
  return race.winner();
}

}  // namespace kalta::detail
