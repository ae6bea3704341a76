#include "backend/portable/run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backend/portable/batch.hpp"
#include "backend/portable/device.hpp"
#include "core/monitor.hpp"
#include "kalta/error.hpp"

namespace kalta::kernels {
namespace {

/// Enough to fill a GPU, and little enough that progress and cancellation are prompt.
constexpr std::int64_t preferred_batch_bytes = std::int64_t{256} << 20;

Offsets after(const Offsets& at, std::int64_t size, const Needs& needs) {
  return {at.values + size, at.out + needs.outputs, at.scratch + needs.scratch};
}

std::int64_t device_bytes(const Offsets& totals, std::size_t series, std::size_t parameters) {
  return static_cast<std::int64_t>(sizeof(double) *
                                       (totals.values + totals.out + totals.scratch + parameters) +
                                   sizeof(Offsets) * (series + 1));
}

/// From nominal rates: scalar code on a core, a team on each of an H100's 132 units, and a copy
/// from pageable memory.
detail::JobCost estimate(double operations, const Offsets& totals, std::size_t series,
                         const Execution& execution) {
  constexpr double core_operations_per_second = 1e9;
  constexpr double team_operations_per_second = 1e10;
  constexpr double copied_values_per_second = 1e9;
  const auto teams = static_cast<double>(std::max<std::size_t>(series, 1));
  const int units = execution.device.compute_units();
  const double cores = execution.threads > 0 ? std::min(execution.threads, units) : units;
  const double gpu_seconds =
      operations / (team_operations_per_second * std::min(teams, 132.0)) +
      static_cast<double>(totals.values + totals.out) / copied_values_per_second;
  return {.cpu_seconds = operations / (core_operations_per_second * std::min(teams, cores)),
          .cuda_seconds = gpu_seconds,
          .opencl_seconds = gpu_seconds};
}

void launch(const Batch& batch, const Device& device, int threads) {
#if KALTA_HAS_CUDA
  if (device.backend() == Backend::cuda) return run_on_cuda(batch, device);
#endif
  if (device.backend() == Backend::opencl) return run_on_opencl(batch, device);
  run_on_cpu(batch, device, threads);
}

}  // namespace

Rows run(KernelId kernel, std::span<const SeriesView> series, std::span<const double> parameters,
         const Execution& execution) {
  const std::string_view name = info(kernel).name;
  std::vector<Needs> needs;
  Rows rows{.starts = {0}};
  Offsets totals{};
  double operations = 0;
  for (const SeriesView& each : series) {
    needs.push_back(info(kernel).needs(each.size(), parameters));
    totals = after(totals, each.size(), needs.back());
    operations += needs.back().operations;
    rows.starts.push_back(totals.out);
  }
  rows.values.resize(totals.out);

  const Device device =
      choose_single_device(name, execution, estimate(operations, totals, series.size(), execution));
  const std::int64_t limit = most_bytes(device);
  detail::Monitor monitor(name, execution, operations);
  for (std::size_t next = 0; next < series.size();) {
    monitor.poll();
    Batch batch{.kernel = kernel, .parameters = parameters};
    const std::int64_t first_out = rows.starts[next];
    double batch_operations = 0;
    for (; next < series.size(); ++next) {
      const Offsets grown = after(batch.offsets.back(), series[next].size(), needs[next]);
      const std::int64_t bytes = device_bytes(grown, batch.size() + 1, parameters.size());
      if (batch.size() > 0 && bytes > std::min(limit, preferred_batch_bytes)) break;
      if (bytes > limit) {
        throw DeviceUnavailable(fmt::format(
            "{}: series {} needs {} bytes but {} allows {}; raise the memory budget or use cpu",
            name, next, bytes, device.id(), limit));
      }
      const std::vector<double> values = series[next].to_float64();
      batch.values.insert(batch.values.end(), values.begin(), values.end());
      batch.offsets.push_back(grown);
      batch_operations += needs[next].operations;
    }
    batch.out = std::span(rows.values).subspan(first_out, batch.offsets.back().out);
    launch(batch, device, execution.threads);
    monitor.advance(batch_operations);
  }
  monitor.finish();
  return rows;
}

}  // namespace kalta::kernels
