#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kalta/execution.hpp"
#include "repeats/signal.hpp"

namespace kalta::repeats {

/// Added to 1 - correlation in ratios, so that rounding does not rank exact repeats.
inline constexpr double least_remoteness = 1e-3;

struct Likeness {
  std::int64_t start = 0;
  double correlation = 0;
};

/// Sorts the most alike first, and ties by position.
void sort_by_likeness(std::span<Likeness> matches);

/// One whole window of a signal, ready to be compared with others.
class Shape {
 public:
  Shape(const Signal& signal, std::int64_t start, std::int64_t length, Grain grain);

  /// With the whole window at `start`; 0 if either is constant.
  [[nodiscard]] double correlation(std::int64_t start) const;
  /// The best match within about `reach` of a window that can occur, by halving the reach.
  [[nodiscard]] Likeness aligned(std::int64_t start, std::int64_t reach) const;
  /// With each window of `means`, which are the signal's at this grain; -infinity over a gap.
  [[nodiscard]] std::vector<double> correlations(std::span<const double> means,
                                                 const Execution& execution) const;

 private:
  const Signal& signal_;
  std::int64_t length_;
  Grain grain_;
  /// Centred, and of norm 1 unless it is constant.
  std::vector<double> unit_;
};

/// The execution for work that only the CPU can do. It reports no progress.
Execution on_cpu(const Execution& execution);

}  // namespace kalta::repeats
