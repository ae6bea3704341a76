#pragma once

// The nearest window by the mean distance over several channels. See kernels/join/channels.h.

#include <cstdint>
#include <optional>
#include <vector>

#include "join/reduction.hpp"
#include "kalta/matrix_profile.hpp"

namespace kalta::join {

struct ChannelChoice {
  /// So many of the first channels come first, whatever their distances.
  std::int32_t included = 0;
  /// The others follow from the farthest, not the nearest.
  bool discords = false;
  /// For an AB-join: the only values of column - row that count, in place of an exclusion.
  std::optional<Range> diagonals;
};

/// A profile for each number of channels. The request has been validated.
std::vector<MatrixProfile> find_nearest_in_channels(const Request& request,
                                                    const ChannelChoice& choice,
                                                    const Execution& execution,
                                                    const Tuning& tuning = {});

}  // namespace kalta::join
