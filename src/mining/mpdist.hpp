#pragma once

#include <cstdint>
#include <span>

#include "core/operation.hpp"
#include "kalta/mpdist.hpp"

namespace kalta::mining {

/// The rank that the options ask for, between series of so many points in all.
std::int64_t mpdist_rank(const detail::Operation& operation, const MpdistOptions& options,
                         std::int64_t points);

}  // namespace kalta::mining
