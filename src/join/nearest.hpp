#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "join/neighbors.hpp"
#include "join/windows.hpp"

namespace kalta::join {

/// The nearest neighbors in one direction of a join: each slot's seeds, and what the search adds.
///
/// A search must beat the worst seed by 4e-7, so it passes over ties with it, and a window whose
/// seeds are that close needs none. As the seeds depend on the series alone, so does the result.
class Nearest : public Neighbors {
 public:
  /// `seeds` has `k` slots, or -1, for each slot.
  Nearest(const Direction& direction, runtime::Array<std::int64_t> seeds);

  /// From what `save` wrote; nothing if that cannot be. Only positions are stored, and they are
  /// measured again, so a file does not depend on how keys are made.
  static std::optional<Nearest> restore(const Direction& direction,
                                        std::span<const std::int64_t> words);
  static std::int64_t saved_words(const Direction& direction);
  void save(std::vector<std::int64_t>& words) const;

  [[nodiscard]] std::span<const std::int64_t> seeds(std::int64_t i) const {
    return std::span(seeds_).subspan(i * direction_.join.k, direction_.join.k);
  }

  /// With one neighbor a window, the distance and slot that `write` would give for a slot.
  [[nodiscard]] std::pair<double, std::int64_t> winner(std::int64_t i) const;

  /// The caller's distances and positions. Unless `is_final`, a distance may come from that of the
  /// window before, which is far quicker with a long window.
  void write(std::vector<double>& distance, std::vector<std::int64_t>& index, bool is_final) const;

 private:
  Direction direction_;
  runtime::Array<std::int64_t> seeds_;
};

/// The distance within which a window's seeds leave nothing to search for.
double close_enough(const Join& join);

}  // namespace kalta::join
