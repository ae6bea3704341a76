#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "kalta/execution.hpp"
#include "repeats/pattern.hpp"
#include "repeats/signal.hpp"

namespace kalta::repeats {

/// Surrogates are made from at most so many samples, or means of samples, around a motif.
inline constexpr std::int64_t longest_excerpt = 4096;

/// For each pattern, the chance that linear noise with the signal's spectrum holds one as good.
///
/// - Those of a fixed length, which they share, are judged by their closest pair. It was sought
///   within `pieces` pieces of the signal. They get no p-value if the noise holds no such pair.
/// - One of its own length is judged by its distinctness, against noise searched at every length.
std::vector<std::optional<double>> p_values(const Signal& signal, std::span<const Pattern> patterns,
                                            std::int64_t pieces, std::int64_t surrogates,
                                            const Execution& execution);

}  // namespace kalta::repeats
