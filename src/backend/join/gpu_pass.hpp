#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "backend/join/gpu_arena.hpp"
#include "backend/join/gpu_kernels.hpp"
#include "backend/join/searcher.hpp"

namespace kalta::join {

/// Runs one sweep or screen after another on a GPU, and ranks the suspects that they list.
///
/// Thresholds are frozen within a launch. So a pass starts with a small sample of its blocks and
/// doubles it, which gives each window about one better pair a launch.
class GpuPass {
 public:
  GpuPass(const Settings& settings, std::unique_ptr<GpuKernels> kernels);

  void load(std::span<const TileSide> sides);
  void store(std::span<const TileSide> sides);

  /// Starts a pass. The caller then completes `launch`.
  void begin(const Sweep& sweep, Arithmetic arithmetic);

  /// Calls `run_batch` until all blocks are done, or else returns false.
  bool run(const Sweep& sweep, runtime::Monitor& monitor, const std::function<void()>& run_batch,
           const std::function<bool()>& gives_up);

  void launch_groups(GpuKernel kernel, std::int64_t groups);
  void launch_lanes(GpuKernel kernel, std::int64_t lanes);
  void prepare_operands(GpuKernel kernel = GpuKernel::prepare);
  /// Waits for a batch, and deals with its suspects.
  void collect(bool has_lowered_cutoffs);

  [[nodiscard]] GpuKernels& kernels() const { return *kernels_; }
  [[nodiscard]] std::int64_t windows() const { return launch.rows.size + launch.columns.size; }

  // Of the pass so far.
  [[nodiscard]] const Effort& effort() const { return effort_; }
  [[nodiscard]] const kernels::Counters& counted() const { return counted_; }
  [[nodiscard]] double hits() const { return hits_; }
  /// The suspects that are still in doubt, and have not been measured.
  [[nodiscard]] std::int64_t waiting() const { return launch.waiting; }

  kernels::Launch launch{};

 private:
  void read_counters();
  void write_counters();
  void sift();
  void settle(std::int64_t count);

  Settings settings_;
  GpuArena arena_;
  std::unique_ptr<GpuKernels> kernels_;
  Variant variant_;
  Effort effort_;
  kernels::Counters counted_{};
  double hits_ = 0;
  /// Of the fuller list in the last batch. Above 1, some entries were lost.
  double fullness_ = 0;
};

}  // namespace kalta::join
