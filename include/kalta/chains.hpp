#pragma once

#include <cstdint>
#include <vector>

#include "kalta/export.hpp"
#include "kalta/matrix_profile.hpp"

namespace kalta {

/// The starts of windows, in order of time. Each is the left neighbour of the next, and the next is
/// its right neighbour: a pattern that drifts (Zhu et al., "Matrix Profile VII", 2017).
using Chain = std::vector<std::int64_t>;

/// Every chain of two or more windows, the longest first; ties go to the earlier. It reads only
/// `left_index` and `right_index`, and takes O(n log n) time. Throws InvalidArgument if the profile
/// was not computed with `left_right`.
KALTA_API std::vector<Chain> chains(const MatrixProfile& profile);

/// The chain that begins with the window at `start`, which may be its only window.
KALTA_API Chain anchored_chain(const MatrixProfile& profile, std::int64_t start);

}  // namespace kalta
