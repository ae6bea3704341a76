#pragma once

// What the operations of this folder check before they start, and how they call the engine.

#include <fmt/core.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "core/monitor.hpp"
#include "kalta/batch.hpp"
#include "kalta/execution.hpp"

namespace kalta::mining {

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

  /// Runs `work`, and puts this operation's name on what the engine refuses.
  void delegate(const std::function<void()>& work) const;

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

/// For a step of a longer job: its progress advances `monitor` by `work` in all.
[[nodiscard]] Execution as_step(const Execution& execution, detail::Monitor& monitor, double work);

}  // namespace kalta::mining
