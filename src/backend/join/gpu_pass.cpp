#include "backend/join/gpu_pass.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace kalta::join {

GpuPass::GpuPass(const Settings& settings, std::unique_ptr<GpuKernels> kernels)
    : settings_(settings), arena_(settings), kernels_(std::move(kernels)) {}

void GpuPass::load(std::span<const TileSide> sides) {
  kernels_->write_array(arena_.launch.cells, sides.front().cells.data(),
                        std::ssize(sides.front().cells));
  for (std::size_t s = 0; s < sides.size(); ++s) {
    const Side& side = sides[s].side;
    kernels::SideOffsets& at = arena_.sides.at(s);
    at.size = side.size;
    at.line = sides[s].line;
    kernels_->write_array(at.value, side.value, side.size + settings_.metric.window - 1);
    kernels_->write_array(at.mean, side.mean, side.size);
    kernels_->write_array(at.norm, side.norm, side.size);
    kernels_->write_array(at.noise, side.noise, (side.size - 1) / kernels::NOISE_BLOCK + 1);
    kernels_->write_array(at.grade, side.grade, side.size);
    kernels_->write_array(at.ranks, sides[s].ranks.data(), std::ssize(sides[s].ranks));
  }
}

void GpuPass::store(std::span<const TileSide> sides) {
  if (const std::span<std::int64_t> cells = sides.front().cells; !cells.empty()) {
    return kernels_->read_array(arena_.launch.cells, cells.data(), std::ssize(cells));
  }
  for (std::size_t s = 0; s < sides.size(); ++s) {
    if (!sides[s].seeks) continue;
    kernels_->read(arena_.sides.at(s).ranks, std::as_writable_bytes(sides[s].ranks));
  }
}

void GpuPass::begin(const Sweep& sweep, Arithmetic arithmetic) {
  variant_ = {arithmetic, settings_.metric.normalize != 0, settings_.tallies(),
              sweep.serves_rows_alone};
  launch = arena_.launch;
  launch.metric = settings_.metric;
  launch.precision = precision_of(arithmetic, settings_.metric, settings_.reach);
  launch.k = settings_.k;
  launch.tally = settings_.tally;
  launch.layout = sweep.layout;
  launch.row_selection = sweep.rows;
  launch.column_selection = sweep.columns;
  launch.rows = arena_.sides.at(sweep.row_side);
  launch.columns = arena_.sides.at(sweep.column_side);
  launch.row_operand_count = GpuArena::row_operands(launch.rows.size, settings_.reach.height);
  launch.column_pitch = GpuArena::column_pitch(launch.columns.size);
  effort_ = {};
  counted_ = {};
  hits_ = 0;
  write_counters();
}

bool GpuPass::run(const Sweep& sweep, runtime::Monitor& monitor,
                  const std::function<void()>& run_batch, const std::function<bool()>& gives_up) {
  const std::int64_t items = launch.bands * launch.layout.blocks;
  const double item_cells = sweep.pairs / static_cast<double>(items);
  auto batch = static_cast<double>(launch.bands);
  double last_overflow = 0;
  for (launch.first_item = 0; launch.first_item < items;) {
    monitor.poll();
    const auto size = std::clamp<std::int64_t>(std::llround(batch), 1, items - launch.first_item);
    launch.end_item = launch.first_item + size;
    const auto began = std::chrono::steady_clock::now();
    run_batch();
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;

    if (fullness_ <= 1) {
      launch.first_item += size;
      effort_.cells += static_cast<double>(size) * item_cells;
      last_overflow = 0;
    } else if (size == 1) {
      // What was listed has tightened the thresholds, so try again for as long as that helps.
      if (last_overflow > 0 && fullness_ > last_overflow - 0.25) return false;
      last_overflow = fullness_;
    }
    if (gives_up()) return false;

    const double doubling = static_cast<double>(std::max(launch.first_item, launch.bands)) *
                            (fullness_ < 1.0 / 16 ? 3 : 1);
    const double growth =
        std::min(0.5 / fullness_, std::max(longest_launch_seconds / took.count(), 0.5));
    batch = std::min(doubling, static_cast<double>(size) * growth);
  }
  settle(launch.waiting);
  return true;
}

void GpuPass::launch_groups(GpuKernel kernel, std::int64_t groups) {
  variant_.features = launch.screen.features;
  kernels_->launch(kernel, variant_, groups, std::as_bytes(std::span(&launch, 1)));
}

void GpuPass::launch_lanes(GpuKernel kernel, std::int64_t lanes) {
  const std::int64_t group = kernel >= GpuKernel::cores ? kernels::SCREEN_LANES : kernels_->lanes();
  launch_groups(kernel, (lanes - 1) / group + 1);
}

void GpuPass::prepare_operands(GpuKernel kernel) {
  launch_lanes(kernel, launch.row_operand_count + kernels::STEP_GROUP * launch.column_pitch);
}

void GpuPass::collect(bool has_lowered_cutoffs) {
  // The count of measurements is that of the batch before, which saves waiting for this one's.
  read_counters();
  effort_.measured = static_cast<double>(counted_.measured);
  const auto listed = static_cast<std::int64_t>(std::exchange(counted_.suspects, 0));
  const auto suspects = static_cast<double>(listed - launch.waiting);
  const auto hits = static_cast<double>(std::exchange(counted_.hits, 0));
  effort_.suspects += suspects;
  hits_ += hits;
  fullness_ = std::max(suspects / static_cast<double>(launch.capacity - launch.waiting),
                       hits > 0 ? hits / static_cast<double>(launch.screen.capacity) : 0);
  if (listed > 0 || hits > 0) write_counters();
  if (listed == 0) return;

  launch.suspect_count = std::min(listed, launch.capacity);
  if (settings_.k == 1 && !has_lowered_cutoffs) {
    launch_lanes(GpuKernel::bound_suspect, launch.suspect_count);
  }
  if (GpuArena::lets_suspects_wait(settings_)) {
    sift();
  } else {
    settle(launch.suspect_count);
  }
}

void GpuPass::read_counters() {
  kernels_->read(launch.counters, std::as_writable_bytes(std::span(&counted_, 1)));
}

void GpuPass::write_counters() {
  kernels_->write(launch.counters, std::as_bytes(std::span(&counted_, 1)));
}

void GpuPass::sift() {
  launch_lanes(GpuKernel::sift_suspect, launch.suspect_count);
  std::swap(launch.suspects, launch.sifted);
  read_counters();
  launch.waiting = static_cast<std::int64_t>(counted_.suspects);
  if (launch.waiting <= launch.capacity / 2) return;
  counted_.suspects = 0;
  write_counters();
  settle(launch.waiting);
}

void GpuPass::settle(std::int64_t count) {
  // Most are ruled out unmeasured, unless they have been sifted already.
  const double steps =
      (GpuArena::lets_suspects_wait(settings_) ? 1.0 : 0.25) * settings_.metric.window;
  const auto at_once = static_cast<std::int64_t>(
      std::max(kernels_->steps_a_launch() / steps, 32.0 * kernels_->device().compute_units()));
  for (launch.first_suspect = 0; launch.first_suspect < count; launch.first_suspect += at_once) {
    if (launch.first_suspect > 0) kernels_->finish();
    runtime::poll();
    launch.suspect_count = std::min(launch.first_suspect + at_once, count);
    launch_lanes(GpuKernel::settle_suspect, launch.suspect_count - launch.first_suspect);
  }
  effort_.measured += static_cast<double>(std::exchange(launch.waiting, 0));
}

}  // namespace kalta::join
