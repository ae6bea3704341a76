#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/operation.hpp"
#include "join/request.hpp"
#include "runtime/monitor.hpp"

namespace kalta::mining {

/// Throws InvalidArgument if there is no window, or a join would refuse one.
inline void check_windows(join::Request request, std::span<const std::int64_t> windows) {
  const detail::Operation operation{request.operation};
  if (windows.empty()) operation.refuse("there are no windows; give one length or more");
  const auto [shortest, longest] = std::ranges::minmax(windows);
  for (const std::int64_t window : {shortest, longest}) {
    request.window = window;
    request.validate();
  }
  operation.require_whole_window("the series", request.series.front(), longest);
}

/// Lists `find(request, execution)` for each window in turn, as the steps of one job.
template <class Find>
auto for_each_window(join::Request request, std::span<const std::int64_t> windows,
                     const Execution& execution, Find find) {
  check_windows(request, windows);
  runtime::Monitor monitor(request.operation, execution, static_cast<double>(windows.size()));
  std::vector<decltype(find(request, execution))> found;
  for (const std::int64_t window : windows) {
    request.window = window;
    found.push_back(find(request, runtime::as_step(execution, monitor, 1)));
  }
  monitor.finish();
  return found;
}

}  // namespace kalta::mining
