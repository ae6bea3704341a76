#pragma once

// The centroid of one cluster. These use the current arena, and give the same bits however many
// threads it has. `members` are rows of `series`, and there is at least one.

#include <cstdint>
#include <span>
#include <vector>

#include "backend/distances/comparer.hpp"
#include "kalta/batch.hpp"
#include "runtime/monitor.hpp"

namespace kalta::clustering {

std::vector<double> mean_of(const Matrix& series, std::span<const std::int64_t> members);

/// The same from the mean of the `former` members, by the few that have come or gone. Both lists
/// rise.
std::vector<double> mean_from(const Matrix& series, std::span<const std::int64_t> members,
                              std::span<const std::int64_t> former, std::span<const double> mean);

/// The z-normalised shape whose squared correlations with the members add up to the most, once each
/// is delayed by its entry in `delays`. It is zeros if they are all constant.
std::vector<double> shape_of(const Matrix& series, std::span<const std::int64_t> members,
                             std::span<const std::int64_t> delays, std::int64_t channels,
                             bool sign_from_first_member, runtime::Monitor& monitor);

/// The barycentre under DTW that is reached from `start`.
std::vector<double> barycentre_of(const Matrix& series, std::span<const std::int64_t> members,
                                  std::span<const double> start,
                                  const distances::Comparison& comparison);

}  // namespace kalta::clustering
