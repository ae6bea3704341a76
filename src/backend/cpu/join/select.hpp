#pragma once

#include <cstdint>
#include <span>

namespace kalta::cpu {

/// The MPdist from one stretch of `parts` windows to consecutive others. `table` has a row for each
/// of its windows, `stride` apart, with the distances to `parts - 1` more windows than there are
/// `distances`. It is overwritten.
void select_mpdists(double* table, std::int64_t parts, std::int64_t stride, std::int64_t rank,
                    std::span<double> distances);

}  // namespace kalta::cpu
