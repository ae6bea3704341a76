#pragma once

// One window against many. Distances are in the engine's units: see kernels/join/side.h.

#include <complex>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/cpu/join/correlate.hpp"

namespace kalta::cpu {

using kernels::Metric;
using kernels::Side;

/// How many windows a Query takes through a series in the time that the engine takes for `rows`.
double rows_worth_a_join(std::int64_t rows, std::int64_t window);

/// A window, ready to be compared with others. Dot products give most distances. Each comes with a
/// bound on its error, and where that is too wide the pair is measured directly.
class Query {
 public:
  Query(const Metric& metric, const Side& side, std::int64_t position,
        Rounding rounding = Rounding::none);

  /// The distances to the windows of `other` from `first` on, computed by the calling thread.
  void measure(const Side& other, std::int64_t first, std::span<double> distances) const;
  /// The distances to all its windows, by the threads of the arena.
  void measure_all(const Side& other, std::span<double> distances) const;

 private:
  void measure_directly(const Side& other, std::int64_t first, std::span<double> distances) const;
  void measure_by_transform(const Side& other, std::int64_t first,
                            std::span<double> distances) const;
  void measure_the_doubtful(const Side& other, std::int64_t first,
                            std::span<double> distances) const;

  Metric metric_;
  Side side_;
  std::int64_t position_;
  Rounding rounding_;
  /// Centred, of norm 1 unless it is constant, and padded with zeros.
  std::vector<double> shape_;
  /// Of the shape; empty where direct dot products are quicker.
  std::vector<std::complex<double>> spectrum_;
};

}  // namespace kalta::cpu
