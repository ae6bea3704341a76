#include "profile/gpu_searcher.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include "backend/cuda/profile/kernels.hpp"
#include "backend/opencl/profile/kernels.hpp"

namespace kalta::profile {
namespace {

using kernels::LEAD_WINDOWS;
using kernels::STEP_GROUP;

/// A launch cannot be interrupted, and a display driver kills one that takes seconds.
constexpr double longest_launch_seconds = 0.1;

/// Places a searcher's arrays in its one buffer.
struct Arena {
  explicit Arena(const Settings& settings) {
    const std::int64_t windows = settings.longest_side + LEAD_WINDOWS;
    for (kernels::SideOffsets& side : sides) {
      side = {.value = take<double>(windows + settings.metric.window),
              .mean = take<double>(windows),
              .norm = take<double>(windows),
              .noise = take<double>(windows / kernels::NOISE_BLOCK + 1),
              .grade = take<std::uint8_t>(windows),
              .ranks = take<std::uint64_t>(windows * settings.k),
              .ceilings = take<std::uint64_t>(windows)};
    }
    launch.row_operands = take<kernels::Operand>(row_operands(windows, settings.reach.height));
    launch.column_operands = take<kernels::Operand>(STEP_GROUP * column_pitch(windows));
    launch.thresholds = take<double>(2 * STEP_GROUP * column_pitch(windows));
    launch.demands = take<double>(STEP_GROUP * column_pitch(windows));
    launch.strips = take<std::int32_t>(windows / STEP_GROUP + kernels::TENSOR_STRIPS);
    launch.capacity = 8 * windows;
    launch.suspects = take<kernels::Suspect>(launch.capacity);
    launch.counters = take<kernels::Counters>(1);
  }

  // Sweeps read past the last window: to the end of a strip or a block, and of a stage.
  static std::int64_t row_operands(std::int64_t windows, std::int64_t height) {
    return windows + height + kernels::STAGED_STEPS;
  }
  static std::int64_t column_pitch(std::int64_t windows) {
    return (windows + widest_gpu_block + kernels::STAGED_STEPS) / STEP_GROUP + 1;
  }

  template <class T>
  std::int64_t take(std::int64_t count) {
    constexpr std::int64_t alignment = 256;
    const std::int64_t size = count * std::int64_t{sizeof(T)};
    return std::exchange(bytes, bytes + (size + alignment - 1) / alignment * alignment);
  }

  std::int64_t bytes = 0;
  std::array<kernels::SideOffsets, 2> sides{};
  /// With the offsets that never change.
  kernels::Launch launch{};
};

/// Thresholds are frozen within a launch. So a sweep starts with a small sample of its blocks and
/// doubles it, which gives each window about one better pair a launch.
class GpuSearcher final : public Searcher {
 public:
  GpuSearcher(const Settings& settings, std::unique_ptr<GpuKernels> kernels, bool use_tensor_cores)
      : settings_(settings),
        arena_(settings),
        kernels_(std::move(kernels)),
        use_tensor_cores_(use_tensor_cores && settings.metric.normalize &&
                          kernels_->has_tensor_cores()) {}

  [[nodiscard]] Shape shape(std::int32_t grade) const override {
    if (grade == kernels::GRADE_RESTART) return {1, kernels_->lanes()};
    if (arithmetic(grade) == Arithmetic::float64_tensor) {
      return {kernels::TENSOR_STRIPS, kernels::TENSOR_WIDTH};
    }
    return {kernels::LANE_STRIPS, kernels_->lanes() * STEP_GROUP};
  }

  void start(std::span<const TileSide> sides) override {
    sides_ = sides;
    for (std::size_t s = 0; s < sides.size(); ++s) {
      const Side& side = sides[s].side;
      kernels::SideOffsets& at = arena_.sides.at(s);
      at.size = side.size;
      write(at.value, side.value, side.size + settings_.metric.window - 1);
      write(at.mean, side.mean, side.size);
      write(at.norm, side.norm, side.size);
      write(at.noise, side.noise, (side.size - 1) / kernels::NOISE_BLOCK + 1);
      write(at.grade, side.grade, side.size);
      write(at.ranks, sides[s].ranks.data(), std::ssize(sides[s].ranks));
    }
  }

  bool sweep(const Sweep& sweep, Effort& effort, detail::Monitor& monitor) override {
    describe(sweep);
    const std::int64_t items = launch_.bands * sweep.layout.blocks;
    const std::int64_t windows = launch_.rows.size + launch_.columns.size;
    const double item_cells = sweep.pairs / static_cast<double>(items);
    if (sweep.grade != kernels::GRADE_RESTART && sweep.layout.blocks >= 16) scout(sweep, effort);
    auto batch = static_cast<double>(launch_.bands);
    double last_overflow = 0;
    for (launch_.first_item = 0; launch_.first_item < items;) {
      monitor.poll();
      const auto size =
          std::clamp<std::int64_t>(std::llround(batch), 1, items - launch_.first_item);
      const auto began = std::chrono::steady_clock::now();
      const auto suspects = static_cast<double>(run_items(sweep.grade, size, effort));
      const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
      effort.suspects += suspects;

      const auto capacity = static_cast<double>(launch_.capacity);
      if (suspects <= capacity) {
        launch_.first_item += size;
        effort.cells += static_cast<double>(size) * item_cells;
        last_overflow = 0;
      } else if (size == 1) {
        // What was listed has tightened the thresholds, so try again for as long as that helps.
        if (last_overflow > 0 && suspects > last_overflow - capacity / 4) return false;
        last_overflow = suspects;
      }
      if (is_flooded(effort, sweep.grade, settings_, windows)) return false;

      const double doubling = static_cast<double>(std::max(launch_.first_item, launch_.bands)) *
                              (suspects < static_cast<double>(windows) / 4 ? 3 : 1);
      batch =
          std::min(doubling, static_cast<double>(size) *
                                 std::min(capacity / (2 * suspects + 1),
                                          std::max(longest_launch_seconds / took.count(), 0.5)));
    }
    return true;
  }

  void finish() override {
    for (std::size_t s = 0; s < sides_.size(); ++s) {
      if (!sides_[s].seeks) continue;
      kernels_->read(arena_.sides.at(s).ranks, std::as_writable_bytes(sides_[s].ranks));
    }
  }

 private:
  [[nodiscard]] Arithmetic arithmetic(std::int32_t grade) const {
    if (grade == kernels::GRADE_FLOAT32) return Arithmetic::float32;
    return use_tensor_cores_ ? Arithmetic::float64_tensor : Arithmetic::float64;
  }

  template <class T>
  void write(std::int64_t offset, const T* first, std::int64_t count) {
    kernels_->write(offset, std::as_bytes(std::span(first, count)));
  }

  void describe(const Sweep& sweep) {
    variant_ = {arithmetic(sweep.grade), settings_.metric.normalize != 0};
    launch_ = arena_.launch;
    launch_.metric = settings_.metric;
    launch_.precision = precision_of(variant_.arithmetic, settings_.metric, settings_.reach);
    launch_.k = settings_.k;
    launch_.layout = sweep.layout;
    launch_.row_selection = sweep.rows;
    launch_.column_selection = sweep.columns;
    launch_.rows = arena_.sides.at(sweep.row_side);
    launch_.columns = arena_.sides.at(sweep.column_side);
    launch_.row_operand_count = Arena::row_operands(launch_.rows.size, sweep.layout.height);
    launch_.column_pitch = Arena::column_pitch(launch_.columns.size);
    launch_.bands = std::ssize(sweep.strips) / shape(sweep.grade).strips;
    write(launch_.strips, sweep.strips.data(), std::ssize(sweep.strips));
    counted_ = {};
    write(launch_.counters, &counted_, 1);
  }

  /// A whole block is so many more neighbours than the seeds that it would overflow the list.
  void scout(const Sweep& sweep, Effort& effort) {
    launch_.is_scouting = 1;
    for (const std::int64_t turns : {1, 4}) {
      effort.suspects += static_cast<double>(run_items(sweep.grade, turns * launch_.bands, effort));
      launch_.first_item += turns * launch_.bands;
    }
    launch_.is_scouting = 0;
  }

  void launch_lanes(GpuKernel kernel, std::int64_t lanes) {
    kernels_->launch(kernel, variant_, (lanes + kernels_->lanes() - 1) / kernels_->lanes(),
                     launch_);
  }

  /// Runs the next `size` blocks and settles what they found. Returns the number of suspects; if it
  /// is above the capacity, some were lost.
  std::int64_t run_items(std::int32_t grade, std::int64_t size, Effort& effort) {
    if (grade == kernels::GRADE_RESTART) {
      launch_lanes(GpuKernel::freeze, launch_.rows.size + launch_.columns.size);
      kernels_->launch(GpuKernel::walk, variant_, size, launch_);
    } else {
      launch_lanes(GpuKernel::prepare,
                   launch_.row_operand_count + STEP_GROUP * launch_.column_pitch);
      if (variant_.arithmetic != Arithmetic::float64_tensor) {
        launch_lanes(GpuKernel::pool, STEP_GROUP * launch_.column_pitch);
      }
      kernels_->launch(GpuKernel::sweep, variant_, size, launch_);
    }
    // The count of measurements is that of the launch before, which saves waiting for this one's.
    kernels_->read(launch_.counters, std::as_writable_bytes(std::span(&counted_, 1)));
    effort.measured = static_cast<double>(counted_.measured);
    const auto suspects = static_cast<std::int64_t>(std::exchange(counted_.suspects, 0));
    if (suspects > 0) {
      write(launch_.counters, &counted_, 1);
      launch_.suspect_count = std::min(suspects, launch_.capacity);
      if (settings_.k == 1) launch_lanes(GpuKernel::bound, launch_.suspect_count);
      launch_lanes(GpuKernel::settle, launch_.suspect_count);
    }
    return suspects;
  }

  Settings settings_;
  Arena arena_;
  std::unique_ptr<GpuKernels> kernels_;
  bool use_tensor_cores_;
  std::span<const TileSide> sides_;
  Variant variant_;
  kernels::Launch launch_{};
  kernels::Counters counted_{};
};

}  // namespace

std::int64_t gpu_searcher_bytes(const Settings& settings) { return Arena(settings).bytes; }

std::unique_ptr<Searcher> make_gpu_searcher(const Device& device, const Settings& settings,
                                            bool use_tensor_cores) {
  auto* make_kernels = &opencl::make_profile_kernels;
#if KALTA_HAS_CUDA
  if (device.backend() == Backend::cuda) make_kernels = &cuda::make_profile_kernels;
#endif
  return std::make_unique<GpuSearcher>(settings, make_kernels(device, gpu_searcher_bytes(settings)),
                                       use_tensor_cores);
}

}  // namespace kalta::profile
