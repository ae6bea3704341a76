#include "backend/distances/gpu_comparer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "kalta/error.hpp"
#include "runtime/array.hpp"
#include "runtime/parallel.hpp"

namespace kalta::distances {
namespace {

std::int64_t bytes_of(const Layout& layout) {
  return static_cast<std::int64_t>(layout.size * sizeof(double) +
                                   layout.extents.size() * sizeof(kernels::Extent));
}

class GpuComparer final : public Comparer {
 public:
  GpuComparer(std::unique_ptr<GpuKernel> kernel, const Device& device, Comparison comparison,
              std::string_view operation, runtime::Monitor& monitor)
      : Comparer(device, comparison, monitor),
        device_(device),
        operation_(operation),
        kernel_(std::move(kernel)) {}

  [[nodiscard]] std::int64_t width_for(std::int64_t columns) const override {
    constexpr std::int64_t warp = 32;
    if (kernel_->pack_size() > 1) return kernel_->pack_size();
    return static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(std::min(columns, warp)));
  }

  void set_panels(const Layout& panels) override {
    Comparer::set_panels(panels);
    upload(Slot::panel_extents, Slot::panels, panels);
  }

  void compare(const Layout& rows, std::span<const Unit> units, double work,
               const Deliver& deliver) override {
    upload(Slot::row_extents, Slot::rows, rows);
    PairLaunch launch = launch_for(rows);
    const std::int64_t outputs = launch.outputs * launch.width;
    const std::int64_t at_once = units_at_once(launch, std::ssize(units));
    // Releasing the last call's scratch first keeps the total within the budget.
    if (at_once != reserved_.units || launch.scratch != reserved_.scratch ||
        launch.width != reserved_.width) {
      for (const Slot slot : {Slot::scratch, Slot::out, Slot::units}) kernel_->resize(slot, 0);
      upload(Slot::twiddles, std::as_bytes(std::span(twiddles_)));
      kernel_->resize(Slot::units, at_once * sizeof(Unit));
      kernel_->resize(Slot::scratch, at_once * launch.scratch * launch.width * sizeof(double));
      kernel_->resize(Slot::out, at_once * outputs * sizeof(double));
      out_.resize(at_once * outputs);
      reserved_ = launch;
      reserved_.units = at_once;
    }

    for (std::size_t first = 0; first < units.size(); first += at_once) {
      const auto some = units.subspan(first, std::min<std::size_t>(at_once, units.size() - first));
      launch.units = std::ssize(some);
      kernel_->write(Slot::units, std::as_bytes(some));
      for_each_pass(launch, rows, cells_per_pass(launch), [&](double share) {
        kernel_->run(launch);
        monitor_.advance(work * share * static_cast<double>(some.size()) /
                         static_cast<double>(units.size()));
      });
      kernel_->read(Slot::out,
                    std::as_writable_bytes(std::span(out_).first(some.size() * outputs)));
      constexpr std::int64_t values_per_piece = 1 << 14;
      runtime::for_each_piece(launch.units, values_per_piece / outputs,
                              [&](std::int64_t begin, std::int64_t end) {
                                for (auto i = begin; i < end; ++i)
                                  deliver(some[i], &out_[i * outputs]);
                              });
    }
  }

 private:
  /// Several waves of a GPU's threads, as far as the budget allows.
  [[nodiscard]] std::int64_t units_at_once(const PairLaunch& launch, std::int64_t units) const {
    constexpr std::int64_t preferred_bytes = std::int64_t{4} << 30;
    const std::int64_t lanes_per_compute_unit = device_.is_gpu() ? 3072 : 1024;
    const auto unit_bytes = static_cast<std::int64_t>(
        (launch.scratch + launch.outputs) * launch.width * sizeof(double) + sizeof(Unit));
    const auto twiddle_bytes = static_cast<std::int64_t>(twiddles_.size() * sizeof(double));
    require(2 * (unit_bytes + twiddle_bytes));
    const std::int64_t spare = std::min(most_bytes_ / 2 - twiddle_bytes, preferred_bytes);
    const std::int64_t wanted = device_.compute_units() * lanes_per_compute_unit / launch.width;
    return std::max<std::int64_t>(std::min({units, wanted, spare / unit_bytes}), 1);
  }

  /// Keeps a launch to a fraction of a second, for progress and for a display's watchdog.
  [[nodiscard]] double cells_per_pass(const PairLaunch& launch) const {
    constexpr double per_lane = 4e6;
    constexpr double per_compute_unit = 1e9;
    return std::min(per_lane, per_compute_unit * device_.compute_units() /
                                  static_cast<double>(launch.units * launch.width));
  }

  void require(std::int64_t budget_bytes) const {
    if (budget_bytes <= most_bytes_) return;
    throw DeviceUnavailable(fmt::format(
        "{}: series this long need {} bytes but {} allows {}; raise the memory budget or use cpu",
        operation_, budget_bytes, device_.id(), most_bytes_));
  }

  void upload(Slot slot, std::span<const std::byte> bytes) {
    kernel_->resize(slot, bytes.size());
    kernel_->write(slot, bytes);
  }

  void upload(Slot extents, Slot values, const Layout& layout) {
    require(4 * bytes_of(layout));
    upload(extents, std::as_bytes(std::span(layout.extents)));
    upload(values, std::as_bytes(std::span(layout.values.get(), layout.size)));
  }

  Device device_;
  std::string_view operation_;
  std::unique_ptr<GpuKernel> kernel_;
  /// The launch that the buffers were last sized for.
  PairLaunch reserved_{};
  runtime::Array<double> out_;
};

}  // namespace

std::unique_ptr<Comparer> make_gpu_comparer(std::unique_ptr<GpuKernel> kernel, const Device& device,
                                            Comparison comparison, std::string_view operation,
                                            runtime::Monitor& monitor) {
  return std::make_unique<GpuComparer>(std::move(kernel), device, comparison, operation, monitor);
}

}  // namespace kalta::distances
