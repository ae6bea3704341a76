#pragma once

#include <span>
#include <vector>

#include "core/monitor.hpp"
#include "kalta/matrix_profile.hpp"
#include "profile/nearest.hpp"
#include "profile/request.hpp"

namespace kalta::profile {

/// The caller's answer from each direction's neighbours: one profile, or two for a mutual join.
std::vector<MatrixProfile> write_profiles(const Request& request, const Join& join,
                                          std::span<const Nearest> nearest,
                                          detail::Monitor& monitor);

}  // namespace kalta::profile
