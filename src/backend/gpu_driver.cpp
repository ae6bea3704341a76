#include "backend/gpu_driver.hpp"

#include "backend/join/gpu_arena.hpp"
#include "backend/join/gpu_channels.hpp"
#include "backend/join/gpu_rows.hpp"
#include "backend/join/gpu_searcher.hpp"

namespace kalta::backend {

std::unique_ptr<join::Searcher> GpuDriver::make_searcher(const Device& device,
                                                         const join::Settings& settings,
                                                         const join::Tuning& tuning) const {
  return join::make_gpu_searcher(join_kernels(device, join::GpuArena(settings).bytes), settings,
                                 tuning);
}

std::unique_ptr<join::ChannelSearcher> GpuDriver::make_channel_searcher(
    const Device& device, const join::Settings& settings) const {
  return join::make_gpu_channel_searcher(join_kernels(device, join::ChannelArena(settings).bytes),
                                         settings);
}

std::unique_ptr<join::RowMeasurer> GpuDriver::make_row_measurer(const Device& device,
                                                                const join::RowJob& job) const {
  const join::RowArena arena = join::fit_row_arena(job, device, most_bytes(device));
  return join::make_gpu_row_measurer(join_kernels(device, arena.bytes), job, arena);
}

std::unique_ptr<distances::Comparer> GpuDriver::make_comparer(const Device& device,
                                                              distances::Comparison comparison,
                                                              std::string_view operation,
                                                              runtime::Monitor& monitor) const {
  return distances::make_gpu_comparer(comparison_kernel(device, comparison.kernel), device,
                                      comparison, operation, monitor);
}

}  // namespace kalta::backend
