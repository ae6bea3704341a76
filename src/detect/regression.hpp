#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace kalta::detect {

/// One column as a weighted sum of a few others, plus a constant.
struct Regression {
  struct Term {
    std::size_t column;
    double weight;
  };
  std::vector<Term> terms;
  /// The standard deviation of what it leaves, without the outliers.
  double deviation = 0;
};

/// Picks up to four of `candidates`, each time the one that explains most of what is left of
/// `target`, as long as that is much. `favourite` is taken first if it does nearly as well as any.
/// The columns are equally long and hold no NaN. Rows that fit badly are left out of the weights.
Regression regress(std::span<const std::vector<float>> columns, std::size_t target,
                   std::span<const std::size_t> candidates, std::size_t favourite);

}  // namespace kalta::detect
