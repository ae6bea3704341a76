#pragma once

#include "backend/distances/gpu_comparer.hpp"
#include "backend/driver.hpp"
#include "backend/join/gpu_kernels.hpp"

namespace kalta::backend {

/// A back end that only allocates, copies and launches. The planning is shared.
class GpuDriver : public Driver {
 public:
  [[nodiscard]] std::unique_ptr<join::Searcher> make_searcher(
      const Device& device, const join::Settings& settings, const join::Tuning& tuning) const final;
  [[nodiscard]] std::unique_ptr<join::ChannelSearcher> make_channel_searcher(
      const Device& device, const join::Settings& settings) const final;
  [[nodiscard]] std::unique_ptr<join::RowMeasurer> make_row_measurer(
      const Device& device, const join::RowJob& job) const final;
  [[nodiscard]] std::unique_ptr<distances::Comparer> make_comparer(
      const Device& device, distances::Comparison comparison, std::string_view operation,
      runtime::Monitor& monitor) const final;

 protected:
  /// The join's kernels, with `bytes` of memory of their own.
  [[nodiscard]] virtual std::unique_ptr<join::GpuKernels> join_kernels(
      const Device& device, std::int64_t bytes) const = 0;
  [[nodiscard]] virtual std::unique_ptr<distances::GpuKernel> comparison_kernel(
      const Device& device, int comparison) const = 0;
};

}  // namespace kalta::backend
