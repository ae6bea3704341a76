#include "scan/plan.hpp"

#include <algorithm>
#include <cmath>

#include "backend/choose.hpp"
#include "backend/cpu/arena.hpp"
#include "backend/cpu/parallel.hpp"
#include "scan/views.hpp"

namespace kalta::scanning {
namespace {

// Pairs of windows a second, with left and right profiles: a Zen 5 core, and one of the 132
// multiprocessors of an H100, rounded well down.
constexpr double core_speed = 3e9;
constexpr double multiprocessor_speed = 5e9;
// Averaging a window down to fewer samples would blur its shape.
constexpr std::int64_t coarsest_window = 64;
constexpr std::int64_t fewest_windows_in_piece = 64;

double speed_of(const Execution& execution, double pairs) {
  double threads = 1;
  cpu::run_in_arena(execution.device, execution.threads, [&] { threads = cpu::thread_count(); });
  const double on_h100 = pairs / (132 * multiprocessor_speed);
  const Device chosen =
      detail::choose_device(execution.device, {.cpu_seconds = pairs / (threads * core_speed),
                                               .cuda_seconds = on_h100,
                                               .opencl_seconds = on_h100});
  double speed = 0;
  for (const Device& device : chosen.members()) {
    speed += device.is_gpu() ? device.compute_units() * multiprocessor_speed : threads * core_speed;
  }
  return speed;
}

}  // namespace

Plan make_plan(std::int64_t samples, std::int64_t baseline, std::int64_t window,
               std::optional<double> seconds, const Execution& execution) {
  Plan plan{.window = window, .piece = samples, .baseline = baseline};
  if (!seconds) return plan;
  const auto n = static_cast<double>(samples);
  const auto good = static_cast<double>(baseline);
  const double own_pairs = (baseline > 0 ? 1 : joins.size()) * n * n / 2;
  const double baseline_pairs = joins.size() * good * (n + good / 2);
  const double pairs = own_pairs + baseline_pairs;
  const double excess = pairs / (*seconds * speed_of(execution, pairs));
  if (excess <= 1) return plan;

  const auto widest = static_cast<double>(std::max<std::int64_t>(window / coarsest_window, 1));
  const double step = std::min(std::ceil(std::sqrt(excess)), widest);
  plan.step = std::llround(step);
  plan.window = window / plan.step;
  const double share = std::min(step * step / excess, 1.0);
  plan.piece =
      std::max<std::int64_t>(std::llround(share * n / step), fewest_windows_in_piece * plan.window);
  plan.baseline =
      std::min(std::max<std::int64_t>(std::llround(share * good), fewest_windows_in_piece * window),
               baseline);
  return plan;
}

}  // namespace kalta::scanning
