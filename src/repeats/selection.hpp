#pragma once

#include <cstdint>
#include <vector>

#include "repeats/pattern.hpp"

namespace kalta::repeats {

/// The share of the samples of `pattern`'s occurrences that lie in `other`'s.
double covered_share(const Pattern& pattern, const Pattern& other);

/// Up to `top` patterns, of which none is mostly the same stretches as those before it. `cycles`
/// are those of the period's length, and `distinct` those of their own, the most distinct first.
///
/// The most frequent of `cycles` leads, unless a pattern that is not made of cycles stands out.
std::vector<Pattern> select_patterns(std::vector<Pattern> cycles, std::vector<Pattern> distinct,
                                     std::int64_t top);

}  // namespace kalta::repeats
