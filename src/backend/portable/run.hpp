#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kalta/execution.hpp"
#include "kalta/series.hpp"
#include "kernels/catalog.hpp"

namespace kalta::kernels {

/// A row of results for each series, end to end.
struct Rows {
  std::vector<double> values;
  /// Where each row begins, and where the last ends.
  std::vector<std::int64_t> starts;

  std::span<const double> operator[](std::size_t row) const {
    return {values.data() + starts[row], values.data() + starts[row + 1]};
  }
};

/// Runs a portable kernel on each series, which may differ in length and type, in batches that fit
/// the memory budget. Throws DeviceUnavailable for a list of devices, or if one series does not
/// fit.
Rows run(KernelId kernel, std::span<const SeriesView> series, std::span<const double> parameters,
         const Execution& execution);

}  // namespace kalta::kernels
