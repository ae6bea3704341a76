#pragma once

#include <cstdint>
#include <span>

#include "kalta/mpdist.hpp"
#include "mining/operation.hpp"

namespace kalta::mining {

/// The rank that the options ask for, between series of so many points in all.
std::int64_t mpdist_rank(const Operation& operation, const MpdistOptions& options,
                         std::int64_t points);

/// The value of this rank, or the greatest finite one, or infinity. It reorders the values.
double select_finite(std::span<double> values, std::int64_t rank);

}  // namespace kalta::mining
