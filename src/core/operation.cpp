#include "core/operation.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kalta/error.hpp"

namespace kalta::detail {

void Operation::refuse_formatted(fmt::string_view format, fmt::format_args arguments) const {
  throw InvalidArgument(fmt::format("{}: {}", name, fmt::vformat(format, arguments)));
}

void Operation::require_at_least(std::string_view argument, std::int64_t value,
                                 std::int64_t least) const {
  if (value < least) refuse("{} is {}; use {} or more", argument, value, least);
}

void Operation::require_radius(std::optional<double> radius) const {
  if (radius && !(*radius >= 0)) refuse("radius is {}; use 0 or more", *radius);
}

void Operation::require_window(std::int64_t window, std::int64_t points) const {
  if (window < 3 || window > longest_window) {
    refuse("window is {}; use a window of at least 3 and at most {}", window, longest_window);
  }
  if (window > points) {
    refuse("window is {} but the series has {} points; use a shorter window or a longer series",
           window, points);
  }
}

void Operation::require_channels(std::string_view argument, const BatchView& channels) const {
  if (channels.size() == 0) refuse("the {} has no channels; pass one or more", argument);
  if (channels.shortest() != channels.longest()) {
    refuse("the channels of the {} have from {} to {} points; use channels of one length", argument,
           channels.shortest(), channels.longest());
  }
}

void Operation::require_whole_window(std::string_view argument, const SeriesView& series,
                                     std::int64_t window) const {
  if (has_whole_window(series, window)) return;
  refuse("every window of {} holds NaN or infinity; it needs {} finite values in a row", argument,
         window);
}

void Operation::require_cpu(const Execution& execution) const {
  if (execution.threads < 0) {
    refuse("threads is {}; use a positive number, or 0 for all", execution.threads);
  }
  if (is_cpu_or_auto(execution.device)) return;
  throw DeviceUnavailable(fmt::format("{}: it runs on the CPU only, not on {}; use cpu or auto",
                                      name, execution.device.id()));
}

bool is_cpu_or_auto(const Device& device) {
  return device.is_auto() || device.backend() == Backend::cpu;
}

bool has_whole_window(const SeriesView& series, std::int64_t window, bool skip_constant) {
  constexpr std::int64_t piece = 1 << 12;
  std::int64_t finite_run = 0;
  std::int64_t equal_run = 0;
  double last = NAN;
  for (std::int64_t first = 0; first < series.size(); first += piece) {
    for (const double value :
         slice(series, first, std::min(piece, series.size() - first)).to_float64()) {
      finite_run = std::isfinite(value) ? finite_run + 1 : 0;
      equal_run = skip_constant && value == std::exchange(last, value) ? equal_run + 1 : 1;
      if (finite_run >= window && (!skip_constant || equal_run < window)) return true;
    }
  }
  return false;
}

SeriesView slice(const SeriesView& series, std::int64_t first, std::int64_t count) {
  return {static_cast<const std::byte*>(series.data()) + first * series.byte_stride(),
          series.dtype(), count, series.byte_stride()};
}

}  // namespace kalta::detail
