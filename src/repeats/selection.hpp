#pragma once

#include <cstdint>
#include <vector>

#include "repeats/pattern.hpp"

namespace kalta::repeats {

/// The share of the samples of `pattern`'s occurrences that lie in `other`'s.
double covered_share(const Pattern& pattern, const Pattern& other);

/// Whether `pattern` has a fixed length, and its occurrences follow on each other through a fifth
/// of the `samples`.
bool prevails(const Pattern& pattern, std::int64_t samples);

/// Up to `top` patterns, of which none is mostly the same stretches as those before it. `cycles`
/// are those of the period's length, and `distinct` those of their own, both with the best first.
///
/// The best of `cycles` leads, unless a pattern that is not made of cycles stands out.
std::vector<Pattern> select_patterns(std::vector<Pattern> cycles, std::vector<Pattern> distinct,
                                     std::int64_t samples, std::int64_t top);

}  // namespace kalta::repeats
