#include "backend/distances/comparer.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "backend/driver.hpp"
#include "core/samples.hpp"
#include "runtime/arena.hpp"
#include "runtime/array.hpp"
#include "runtime/parallel.hpp"

namespace kalta::distances {

Layout lay_out(const BatchView& series, std::int64_t width, std::int64_t channels) {
  Layout layout{.width = width, .longest = series.longest() / channels};
  for (std::int64_t first = 0; first < series.size(); first += width) {
    const BatchView panel = series.slice(first, std::min(first + width, series.size()));
    layout.extents.push_back(
        {layout.size, panel.shortest() / channels, panel.longest() / channels});
    layout.size += (panel.longest() + 2) * width;
  }
  layout.values = hwy::AllocateAligned<double>(layout.size);
  if (!layout.values) throw std::bad_alloc();
  runtime::prefer_huge_pages(layout.values.get(), layout.size * sizeof(double));

  const auto fill = [&](std::int64_t panel) {
    const kernels::Extent extent = layout.extents[panel];
    double* lengths = layout.values.get() + extent.start;
    double* points = lengths + width;
    std::fill_n(lengths, width, static_cast<double>(extent.longest));
    std::fill_n(points, (extent.longest * channels + 1) * width, 0.0);
    for (std::int64_t lane = 0; lane < std::min(width, series.size() - panel * width); ++lane) {
      const SeriesView each = series[panel * width + lane];
      const std::int64_t length = each.size() / channels;
      lengths[lane] = static_cast<double>(length);
      detail::for_each_sample(each, [=](std::int64_t i, auto value) {
        points[i * width + lane] = static_cast<double>(value);
      });
    }
  };
  constexpr std::int64_t values_per_piece = 1 << 16;
  runtime::for_each_piece(std::ssize(layout.extents),
                          1 + values_per_piece / (series.longest() * width),
                          [&](std::int64_t begin, std::int64_t end) {
                            for (std::int64_t panel = begin; panel < end; ++panel) fill(panel);
                          });
  return layout;
}

Comparison Comparison::warping(bool is_absolute, std::optional<std::int64_t> band,
                               std::int64_t channels) {
  const int squared =
      channels > 1 ? kernels::compare_dtw_channels_squared : kernels::compare_dtw_squared;
  return {squared + (is_absolute ? 1 : 0), std::min(band.value_or(no_band), no_band), channels};
}

double Comparison::cells(std::int64_t row_length, std::int64_t column_length) const {
  const auto columns = static_cast<double>(column_length);
  if (is_correlation())
    return columns * (std::log2(columns) + static_cast<double>(channels - 1)) / 2;
  if (is_pointwise()) return columns / 2;
  const std::int64_t crossed =
      2 * band + std::abs(row_length - column_length) + kernels::tallest_strip;
  return static_cast<double>(row_length * channels) *
         std::min(columns, static_cast<double>(crossed));
}

backend::JobCost estimate(double cells, double deepest, double copied, const Execution& execution) {
  // Rough rates for a core with AVX-512 and for an H100; see benchmarks/distances.py.
  constexpr double core_cells_per_second = 5e9;
  constexpr double core_lane_cells_per_second = 1e9;
  constexpr double gpu_cells_per_second = 1.3e12;
  constexpr double gpu_lane_cells_per_second = 4e7;
  constexpr double copied_values_per_second = 5e8;
  const double gpu_seconds =
      std::max(cells / gpu_cells_per_second, deepest / gpu_lane_cells_per_second) +
      copied / copied_values_per_second;
  return {.cpu_seconds =
              std::max(cells / (core_cells_per_second *
                                runtime::usable_threads(execution.device, execution.threads)),
                       deepest / core_lane_cells_per_second),
          .gpu_seconds = gpu_seconds};
}

Comparer::Comparer(const Device& device, Comparison comparison, runtime::Monitor& monitor)
    : comparison_(comparison),
      monitor_(monitor),
      most_bytes_(backend::driver_of(device).most_bytes(device)) {}

std::int64_t Comparer::most_series(std::int64_t length) const {
  // Enough to fill a GPU, and little beside the caller's own data.
  constexpr std::int64_t preferred_bytes = std::int64_t{512} << 20;
  constexpr std::int64_t preferred_series = 1 << 16;
  const auto series_bytes = static_cast<std::int64_t>(
      (length * comparison_.channels + 2) * sizeof(double) + sizeof(kernels::Extent));
  const std::int64_t fit = std::min(most_bytes_ / 4, preferred_bytes) / series_bytes;
  // A power of two is a whole number of panels of any width.
  return static_cast<std::int64_t>(
      std::bit_floor<std::uint64_t>(std::clamp<std::int64_t>(fit, 1, preferred_series)));
}

void Comparer::set_panels(const Layout& panels) {
  panels_ = &panels;
  const std::int64_t points = comparison_.is_correlation() ? panels.longest - 2 : 0;
  if (std::ssize(twiddles_) == 2 * points) return;
  twiddles_.resize(2 * points);
  for (std::int64_t k = 0; k < points; ++k) {
    const double angle =
        2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(points);
    twiddles_[2 * k] = std::cos(angle);
    twiddles_[2 * k + 1] = std::sin(angle);
  }
}

PairLaunch Comparer::launch_for(const Layout& rows) const {
  return {.rows = std::ssize(rows.extents),
          .width = panels_->width,
          .scratch = comparison_.is_pointwise() ? 0 : panels_->longest + 1,
          .outputs = comparison_.is_correlation() ? 2 : comparison_.rows_per_unit(),
          .band = comparison_.band,
          .channels = comparison_.channels};
}

void Comparer::for_each_pass(PairLaunch& launch, const Layout& rows, double cells,
                             const std::function<void(double)>& run) const {
  const std::int64_t height = rows.longest + kernels::tallest_strip;
  const double wanted = comparison_.cells(rows.longest, panels_->longest) / cells;
  const std::int64_t passes =
      comparison_.is_dtw() ? std::min(1 + static_cast<std::int64_t>(wanted), height) : 1;
  const std::int64_t step = (height + passes - 1) / passes;
  for (launch.pass_begin = 0; launch.pass_begin < height; launch.pass_begin += step) {
    launch.pass_end = std::min(launch.pass_begin + step, height);
    run(static_cast<double>(launch.pass_end - launch.pass_begin) / static_cast<double>(height));
  }
}

}  // namespace kalta::distances
