#pragma once

#include <cstdint>

#include "kalta/export.hpp"
#include "kalta/matrix_profile.hpp"

namespace kalta {

struct MutualProfiles {
  /// For each window of the first series, the nearest of the second.
  MatrixProfile a;
  /// For each window of the second, the nearest of the first.
  MatrixProfile b;
};

/// Both directions of an AB-join, in the time of one.
///
/// If the two are stretches of one series, and `b` starts `offset` points after `a`, an exclusion
/// leaves out the pairs that it would in that series: those with |i - (j + offset)| <= exclusion.
/// So a self-join can be cut into such calls, run anywhere, and merged by keeping the nearest.
KALTA_API MutualProfiles mutual_profiles(SeriesView a, std::int64_t window, SeriesView b,
                                         std::int64_t offset = 0,
                                         const MatrixProfileOptions& options = {},
                                         const Execution& execution = {});

}  // namespace kalta
