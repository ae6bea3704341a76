#pragma once

// What operations check before they start.

#include <fmt/core.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "kalta/batch.hpp"
#include "kalta/execution.hpp"

namespace kalta::detail {

/// An operation that names itself in its errors.
struct Operation {
  std::string_view name;

  template <class... Arguments>
  [[noreturn]] void refuse(fmt::format_string<Arguments...> format,
                           const Arguments&... arguments) const {
    refuse_formatted(format, fmt::make_format_args(arguments...));
  }
  [[noreturn]] void refuse_formatted(fmt::string_view format, fmt::format_args arguments) const;

  void require_at_least(std::string_view argument, std::int64_t value, std::int64_t least) const;
  /// An absent radius is fine.
  void require_radius(std::optional<double> radius) const;
  /// The engine's limits, and at most `points`.
  void require_window(std::int64_t window, std::int64_t points = longest_window) const;
  /// One series or more, all of one length.
  void require_channels(std::string_view argument, const BatchView& channels) const;
  void require_whole_window(std::string_view argument, const SeriesView& series,
                            std::int64_t window) const;
  /// Throws DeviceUnavailable unless the device is the CPU or "auto".
  void require_cpu(const Execution& execution) const;

  static constexpr std::int64_t longest_window = 1 << 24;
};

[[nodiscard]] bool is_cpu_or_auto(const Device& device);

[[nodiscard]] inline std::int64_t default_exclusion(std::int64_t window) {
  return (window + 3) / 4;
}

/// Whether any window is free of gaps, without which the engine refuses a series.
[[nodiscard]] bool has_whole_window(const SeriesView& series, std::int64_t window,
                                    bool skip_constant = false);

/// `count` values from position `first` on.
[[nodiscard]] SeriesView slice(const SeriesView& series, std::int64_t first, std::int64_t count);

}  // namespace kalta::detail
