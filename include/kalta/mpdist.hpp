#pragma once

#include <cstdint>
#include <optional>

#include "kalta/execution.hpp"
#include "kalta/export.hpp"
#include "kalta/series.hpp"

namespace kalta {

struct MpdistOptions {
  /// How much two series must have in common, from 0 to 1: the rank is this share of their points,
  /// rounded up.
  double share = 0.05;
  /// The rank itself, from 0, instead.
  std::optional<std::int64_t> rank;
  /// As in MatrixProfileOptions.
  bool normalize = true;
};

/// A distance between two series that is small if they share many windows, in any order (Gharghabi
/// et al., "Matrix Profile XII", 2018). Each window of either has a distance to the nearest of the
/// other. This is the one of a given rank, or the greatest if fewer are finite.
///
/// It takes one join, on any device. Throws InvalidArgument as matrix_profile does, or if an option
/// is out of range.
KALTA_API double mpdist(SeriesView a, std::int64_t window, SeriesView b,
                        const MpdistOptions& options = {}, const Execution& execution = {});

}  // namespace kalta
