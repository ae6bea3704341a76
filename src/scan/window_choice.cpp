#include "scan/window_choice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kalta/error.hpp"
#include "kalta/timeline.hpp"

namespace kalta::scanning {

std::optional<std::int64_t> given_window(std::string_view operation,
                                         std::optional<std::int64_t> samples,
                                         std::optional<Seconds> duration,
                                         std::optional<Seconds> step, std::int64_t longest) {
  const auto refuse = [&](const std::string& why) {
    throw InvalidArgument(fmt::format("{}: {}", operation, why));
  };
  if (samples && duration) refuse("both window and window_duration are set; use one");
  if (samples && *samples < shortest_window) {
    refuse(fmt::format("window is {}; use a window of at least {}", *samples, shortest_window));
  }
  if (samples && *samples > longest) {
    refuse(fmt::format("window is {}, too long for any neighbor; use a window of at most {}",
                       *samples, longest));
  }
  if (!duration) return samples;
  if (!step) {
    refuse(
        fmt::format("window is {} but the series has no times; give the window as a number of rows",
                    format_duration(*duration)));
  }
  const double count = std::round(*duration / *step);
  if (!(count >= shortest_window && count <= static_cast<double>(longest))) {
    refuse(fmt::format("window is {}, which is too {} at steps of {}; use from {} to {}",
                       format_duration(*duration), count < shortest_window ? "short" : "long",
                       format_duration(*step), format_duration(shortest_window * *step),
                       format_duration(longest * *step)));
  }
  return std::llround(count);
}

std::size_t common_choice(const std::vector<WindowChoice>& choices) {
  const bool has_period = std::ranges::any_of(
      choices, [](const WindowChoice& choice) { return choice.period.has_value(); });
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (choices[i].period.has_value() == has_period) places.push_back(i);
  }
  const auto window_of = [&](std::size_t place) { return choices[place].window; };
  std::ranges::stable_sort(places, {}, window_of);
  return *std::ranges::find(places, window_of(places[(places.size() - 1) / 2]), window_of);
}

std::string reason_for(const WindowChoice& choice) {
  if (!choice.period) return "no period stands out, so it follows how fast the series changes";
  if (choice.period == choice.window) return "the period of the series";
  return fmt::format("{} periods of the series", choice.window / *choice.period);
}

}  // namespace kalta::scanning
