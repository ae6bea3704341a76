#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kalta/export.hpp"
#include "kalta/matrix_profile.hpp"

namespace kalta {

/// The starts of windows, in order of time. Each is the left neighbor of the next, and the next is
/// its right neighbor: a pattern that drifts (Zhu et al., "Matrix Profile VII", 2017).
using Chain = std::vector<std::int64_t>;

/// A view of each window's left and right neighbors. A MatrixProfile converts to one.
struct Links {
  Links(const MatrixProfile& profile)  // NOLINT(google-explicit-constructor)
      : Links(profile.left_index, profile.right_index, profile.k) {}
  /// Each holds `k` positions for each window, the nearest first, or -1 for none.
  Links(std::span<const std::int64_t> left, std::span<const std::int64_t> right, std::int64_t k = 1)
      : left(left), right(right), k(k) {}

  std::span<const std::int64_t> left;
  std::span<const std::int64_t> right;
  std::int64_t k;
};

/// Every chain of two or more windows, the longest first; ties go to the earlier. It takes
/// O(n log n) time. Throws InvalidArgument if the profile was not computed with `left_right`.
KALTA_API std::vector<Chain> chains(const Links& profile);

/// The chain that begins with the window at `start`, which may be its only window.
KALTA_API Chain anchored_chain(const Links& profile, std::int64_t start);

}  // namespace kalta
