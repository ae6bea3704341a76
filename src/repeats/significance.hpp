#pragma once

#include <cstdint>
#include <span>

#include "kalta/execution.hpp"
#include "repeats/repeats.hpp"
#include "repeats/signal.hpp"

namespace kalta::repeats {

/// Surrogates are made from so many samples, or means of samples, around a motif.
inline constexpr std::int64_t surrogate_stretch = 4096;

/// What was searched to find a motif.
struct Search {
  /// Each window met only those of its own piece of the series.
  std::int64_t pieces = 1;
  /// Whether the motif chose its own length.
  bool any_length = false;
};

/// Gives p-values to motifs of one length, unless the surrogates hold no pair of it.
void add_p_values(const Signal& signal, std::span<Repeat> motifs, Search search,
                  std::int64_t surrogates, const Execution& execution);

}  // namespace kalta::repeats
