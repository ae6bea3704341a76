#pragma once

#include <cstdint>
#include <span>

#include "kalta/matrix_profile.hpp"

namespace khiva {

/// Of equally near windows of `reference`, Khiva's STOMP names the last and Kalta any. This moves
/// each index of the profile of `query` on to the last admitted repeat of its window, at any offset
/// and scale. Different shapes that happen to be equally near take a search of their own, which is
/// made only for a constant window and in a small join.
void prefer_last_ties(std::span<const double> query, std::span<const double> reference,
                      kalta::MatrixProfile& profile);

}  // namespace khiva
