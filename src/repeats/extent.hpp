#pragma once

#include "core/values.hpp"
#include "repeats/pattern.hpp"

namespace kalta::repeats {

/// The pattern's first occurrence, grown or trimmed to where the others stop agreeing with it, and
/// at most until two of them meet.
detail::Run own_extent(const Signal& signal, const Pattern& pattern);

}  // namespace kalta::repeats
