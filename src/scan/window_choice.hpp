#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kalta/window.hpp"

namespace kalta::scanning {

using Seconds = std::chrono::duration<double>;

inline constexpr std::int64_t shortest_window = 3;

/// The window that the caller asked for, in samples, if any. Throws InvalidArgument, in the name of
/// `operation`, unless it is from `shortest_window` to `longest`.
std::optional<std::int64_t> given_window(std::string_view operation,
                                         std::optional<std::int64_t> samples,
                                         std::optional<Seconds> duration,
                                         std::optional<Seconds> step, std::int64_t longest);

/// The place of the choice that suits several channels: the median period, or without any period
/// the median window.
std::size_t common_choice(const std::vector<WindowChoice>& choices);

/// Why the window was chosen, as a phrase.
std::string reason_for(const WindowChoice& choice);

}  // namespace kalta::scanning
