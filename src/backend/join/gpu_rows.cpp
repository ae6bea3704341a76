#include "backend/join/gpu_rows.hpp"

#include <fmt/core.h>

#include <utility>
#include <vector>

#include "kalta/error.hpp"
#include "kernels/join/rows.h"
#include "runtime/stop.hpp"

namespace kalta::join {
namespace {

class GpuRowMeasurer final : public RowMeasurer {
 public:
  GpuRowMeasurer(std::unique_ptr<GpuKernels> kernels, const RowJob& job, const RowArena& arena)
      : kernels_(std::move(kernels)), job_(job), arena_(arena), launch_(arena.launch) {}

  [[nodiscard]] bool is_shared() const override { return false; }

  void measure(const Side& query, std::int64_t position, std::span<double> distances) override {
    load(query, {position, position + 1}, launch_.query);
    for (std::int64_t first = 0; first < job_.series.size; first += arena_.columns) {
      fill_table(first, std::min(arena_.columns, job_.series.size - first));
      kernels_->read_array(launch_.table, &distances[first], launch_.columns);
    }
  }

  void measure_stretches(std::int64_t start, std::int64_t rank,
                         std::span<double> distances) override {
    const std::int64_t parts = job_.parts;
    load(job_.series, {start, start + parts}, launch_.query);
    launch_.rank = rank;
    for (std::int64_t first = 0, count = 0; first < std::ssize(distances); first += count) {
      count = std::min(arena_.columns - parts + 1, std::ssize(distances) - first);
      fill_table(first, count + parts - 1);
      run(GpuKernel::least_in_column, launch_.columns, parts);
      for (std::int64_t reach = 1; reach < parts; reach += launch_.reach) {
        launch_.reach = std::min(reach, parts - reach);
        run(GpuKernel::roll_least, parts * launch_.columns, 4);
        std::swap(launch_.table, launch_.spare);
      }
      run(GpuKernel::select_mpdist, count, 64 * parts);
      kernels_->read_array(launch_.out, &distances[first], count);
    }
  }

  void bound_warps(const Enveloped& shape, std::span<double> bounds) override {
    kernels_->write_array(launch_.lower, shape.lower, job_.metric.window);
    kernels_->write_array(launch_.upper, shape.upper, job_.metric.window);
    for (std::int64_t first = 0; first < job_.series.size; first += arena_.windows) {
      const std::int64_t count = std::min(arena_.windows, job_.series.size - first);
      launch_.first_column = hold({first, first + count});
      run(GpuKernel::bound_warp, count, job_.metric.window);
      kernels_->read_array(launch_.out, &bounds[first], count);
    }
  }

  void measure_warps(const Enveloped& shape, std::span<const std::int64_t> starts, double farthest,
                     double* distances) override {
    kernels_->write_array(launch_.shape, shape.value, job_.metric.window);
    while (!starts.empty()) {
      const std::int64_t count = std::min<std::int64_t>(
          std::ranges::lower_bound(starts, starts.front() + arena_.windows) - starts.begin(),
          arena_.columns);
      warp(starts.first(count), 1, kernels::warp_cutoff(farthest), distances);
      starts = starts.subspan(count);
    }
  }

 private:
  void load(const Side& side, Range windows, kernels::SideOffsets& at) {
    at.size = windows.size();
    kernels_->write_array(at.value, side.value + windows.begin, at.size + job_.metric.window - 1);
    kernels_->write_array(at.mean, side.mean + windows.begin, at.size);
    kernels_->write_array(at.norm, side.norm + windows.begin, at.size);
    kernels_->write_array(at.grade, side.grade + windows.begin, at.size);
  }

  /// Sees that these windows are on the device, and returns the place of the first there.
  std::int64_t hold(Range windows) {
    if (windows.begin < held_.begin || windows.end > held_.end) {
      held_.begin = std::min(windows.begin, job_.series.size - arena_.windows);
      held_.end = held_.begin + arena_.windows;
      load(job_.series, held_, launch_.series);
    }
    return windows.begin - held_.begin;
  }

  /// In launches that each take a fraction of a second, where an item takes so many steps.
  void run(GpuKernel kernel, std::int64_t items, std::int64_t steps) {
    const std::int64_t filling =
        std::int64_t{kernels_->lanes()} * kernels_->device().compute_units();
    const auto at_once =
        std::max(static_cast<std::int64_t>(kernels_->steps_a_launch() / static_cast<double>(steps)),
                 filling);
    for (launch_.first_item = 0; launch_.first_item < items; launch_.first_item += at_once) {
      runtime::poll();
      launch_.end_item = std::min(launch_.first_item + at_once, items);
      kernels_->launch_lanes(kernel, launch_.end_item - launch_.first_item, launch_);
      if (launch_.end_item < items) kernels_->finish();
    }
  }

  void fill_table(std::int64_t first, std::int64_t columns) {
    launch_.first_column = hold({first, first + columns});
    launch_.columns = columns;
    run(GpuKernel::measure_rows, launch_.query.size * columns, job_.metric.window);
  }

  void warp(std::span<const std::int64_t> starts, double scale, double cutoff, double* distances) {
    if (starts.empty()) return;
    const std::int64_t shift = hold({starts.front(), starts.back() + 1}) - starts.front();
    std::vector<std::int64_t> places(starts.begin(), starts.end());
    for (std::int64_t& place : places) place += shift;
    launch_.columns = std::ssize(places);
    launch_.scale = scale;
    launch_.cutoff = cutoff;
    kernels_->write_array(launch_.starts, places.data(), launch_.columns);
    constexpr std::int64_t cells_a_lane = 1 << 19;
    const std::int64_t rows = 1 + cells_a_lane / (2 * job_.band + 1);
    for (launch_.first_row = 0; launch_.first_row < job_.metric.window; launch_.first_row += rows) {
      launch_.end_row = std::min<std::int64_t>(launch_.first_row + rows, job_.metric.window);
      run(GpuKernel::measure_warp, launch_.columns,
          2 * (launch_.end_row - launch_.first_row) * (2 * job_.band + 1));
      kernels_->finish();
    }
    std::vector<double> squares(starts.size());
    kernels_->read_array(launch_.out, squares.data(), launch_.columns);

    for (const double needed : {1.0, 0x1p600, 0x1p-600}) {
      std::vector<std::int64_t> again;
      for (std::size_t lane = 0; lane < starts.size(); ++lane) {
        if (squares[lane] < 0 ||
            needed != (scale == 1 ? kernels::warp_scale(job_.metric, squares[lane]) : 1))
          continue;
        if (needed == 1)
          distances[starts[lane]] = kernels::warped_distance(job_.metric, squares[lane], scale);
        if (needed != 1) again.push_back(starts[lane]);
      }
      warp(again, needed, HUGE_VAL, distances);
    }
  }

  std::unique_ptr<GpuKernels> kernels_;
  RowJob job_;
  RowArena arena_;
  kernels::RowLaunch launch_;
  Range held_;
};

}  // namespace

RowArena::RowArena(const RowJob& job, std::int64_t windows) : windows(windows) {
  // Enough to fill a GPU.
  constexpr std::int64_t table_cells = 1 << 25;
  const std::int64_t rows = job.band > 0 ? 2 * job.band + 2 : job.parts;
  columns = std::min(std::max(table_cells / rows, job.band > 0 ? 1 : 2 * job.parts), windows);
  const auto take_side = [&](std::int64_t size) {
    return kernels::SideOffsets{.value = take<double>(size + job.metric.window),
                                .mean = take<double>(size),
                                .norm = take<double>(size),
                                .grade = take<std::uint8_t>(size)};
  };
  launch.metric = job.metric;
  launch.band = job.band;
  launch.series = take_side(windows);
  launch.query = take_side(job.parts);
  launch.table = take<double>(rows * columns);
  launch.out = take<double>(windows);
  if (job.parts > 1) {
    launch.spare = take<double>(rows * columns);
    launch.column_least = take<double>(columns);
  }
  if (job.band > 0) {
    for (std::int64_t* array : {&launch.shape, &launch.lower, &launch.upper})
      *array = take<double>(job.metric.window);
    launch.starts = take<std::int64_t>(columns);
  }
}

RowArena fit_row_arena(const RowJob& job, const Device& device, std::int64_t most_bytes) {
  const std::int64_t fewest = std::min(2 * job.parts + 64, job.series.size);
  RowArena arena(job, std::min(std::max<std::int64_t>(1 << 24, fewest), job.series.size));
  while (arena.bytes > most_bytes && arena.windows > fewest)
    arena = {job, std::max(arena.windows / 2, fewest)};
  if (arena.bytes <= most_bytes) return arena;
  throw DeviceUnavailable(fmt::format(
      "{}: {} may use {:.3g} GB, but the job needs {:.3g} GB; raise the memory budget or use cpu",
      job.operation, device.id(), static_cast<double>(most_bytes) / 1e9,
      static_cast<double>(arena.bytes) / 1e9));
}

std::unique_ptr<RowMeasurer> make_gpu_row_measurer(std::unique_ptr<GpuKernels> kernels,
                                                   const RowJob& job, const RowArena& arena) {
  return std::make_unique<GpuRowMeasurer>(std::move(kernels), job, arena);
}

}  // namespace kalta::join
