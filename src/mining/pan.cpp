#include "kalta/pan.hpp"

#include <algorithm>
#include <chrono>

#include "join/nearest_reduction.hpp"
#include "mining/each_window.hpp"
#include "mining/pruning.hpp"
#include "runtime/memory.hpp"

namespace kalta {

std::vector<MatrixProfile> pan_profile(SeriesView series, std::span<const std::int64_t> windows,
                                       const PanProfileOptions& options,
                                       const Execution& execution) {
  const join::Request request{.series = {series},
                              .options = {.normalize = options.normalize,
                                          .exclusion = options.exclusion,
                                          .time_budget = options.time_budget},
                              .operation = "pan_profile"};
  auto left = static_cast<double>(windows.size());
  runtime::require_host_memory(request.operation, 16 * left * static_cast<double>(series.size()),
                               "use fewer windows or a shorter series");
  const auto began = std::chrono::steady_clock::now();
  return mining::for_each_window(
      request, windows, execution, [&](join::Request one, const Execution& step) {
        if (options.time_budget) {
          const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - began;
          one.options.time_budget = std::max(*options.time_budget - spent.count(), 1e-9) / left--;
        }
        return join::find_nearest(one, step).profile;
      });
}

std::vector<std::vector<Discord>> pan_discords(SeriesView series,
                                               std::span<const std::int64_t> windows,
                                               const PanDiscordOptions& options,
                                               const Execution& execution) {
  const join::Request request{
      .series = {series},
      .options = {.normalize = options.normalize, .exclusion = options.exclusion},
      .operation = "pan_discords"};
  return mining::discords_of_each(request, windows, options.top, execution);
}

}  // namespace kalta
