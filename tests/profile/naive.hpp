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

/// The worst over the rows: absolute if normalised, else relative. A wrong claim that a neighbour
/// does or does not exist, or one that is not allowed, is an infinite error.
struct Errors {
  /// Of the reported distance.
  double distance = 0;
  /// How much farther the reported neighbour is than the true one.
  double neighbour = 0;
};

/// Judges `rows`, or all rows if there are none, with their left and right neighbours if asked for.
Errors judge(const Question& question, const MatrixProfile& answer,
             std::vector<std::int64_t> rows = {});

}  // namespace kalta::testing
