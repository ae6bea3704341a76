#pragma once

// The matrix profile by its definition. It shares no code with the library.

#include <cstdint>
#include <optional>
#include <vector>

#include "kalta/matrix_profile.hpp"

namespace kalta::testing {

struct Question {
  std::vector<double> a;
  std::int64_t window = 0;
  /// Empty for a self-join.
  std::vector<double> b;
  MatrixProfileOptions options;
  /// Set for a mutual join.
  std::optional<std::int64_t> offset;
};

/// The worst over the rows: absolute if normalised, else relative. A wrong claim that a neighbor
/// does or does not exist, or one that is not allowed, is an infinite error.
struct Errors {
  /// Of the reported distance.
  double distance = 0;
  /// How much farther the reported neighbor is than the true one.
  double neighbor = 0;
};

/// Judges `rows`, or all rows if there are none, with their left and right neighbors if asked for.
Errors judge(const Question& question, const MatrixProfile& answer,
             std::vector<std::int64_t> rows = {});

/// From each of `rows` to every window; infinite for a pair that the join leaves out.
std::vector<std::vector<long double>> all_distances(const Question& question,
                                                    const std::vector<std::int64_t>& rows);

/// From `a`, which is one window, to every window of `b`, by dynamic time warping.
std::vector<long double> warped_distances(const Question& question, std::int64_t band);

}  // namespace kalta::testing
