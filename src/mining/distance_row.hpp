#pragma once

// One window against many. Distances are in the engine's units: see kernels/profile/side.h.

#include <complex>
#include <cstdint>
#include <span>
#include <vector>

#include "core/monitor.hpp"
#include "mining/operation.hpp"
#include "profile/windows.hpp"

namespace kalta::mining {

using kernels::Metric;
using kernels::Side;

/// The direct measure, with the rules for gaps and constant windows.
double pair_distance(const Metric& metric, const Side& a, std::int64_t i, const Side& b,
                     std::int64_t j);

/// How many windows a Query takes through a series in the time that the engine takes for `rows`.
double rows_worth_a_join(std::int64_t rows, std::int64_t window);

/// Series that are scaled alike and summarised, so that any of their windows can be compared.
class Prepared {
 public:
  /// Call it in an arena. Throws InvalidArgument if a series has no window without a gap.
  Prepared(const Operation& operation, const std::vector<SeriesView>& series, std::int64_t window,
           bool normalize, detail::Monitor& monitor);

  [[nodiscard]] const Metric& metric() const { return join_.metric; }
  /// The windows of one of the series, by position.
  [[nodiscard]] Side side(std::int64_t series = 0) const {
    return join_.series[series].side(kernels::LEAD_WINDOWS, join_.series[series].size());
  }
  [[nodiscard]] double to_public(double distance) const { return distance * factor_; }
  [[nodiscard]] double from_public(double distance) const { return distance / factor_; }

 private:
  profile::Join join_;
  double factor_;
};

/// A window, ready to be compared with others. Dot products give most distances. Each comes with a
/// bound on its error, and where that is too wide the pair is measured directly.
class Query {
 public:
  Query(const Metric& metric, const Side& side, std::int64_t position);

  /// The distances to the windows of `other` from `first` on, computed by the calling thread.
  void measure(const Side& other, std::int64_t first, std::span<double> distances) const;
  /// The distances to all its windows, by the threads of the arena. It advances `monitor` by
  /// `work`.
  void measure_all(const Side& other, std::span<double> distances, detail::Monitor& monitor,
                   double work = 0) const;

 private:
  void measure_directly(const Side& other, std::int64_t first, std::span<double> distances) const;
  void measure_by_transform(const Side& other, std::int64_t first,
                            std::span<double> distances) const;
  void measure_the_doubtful(const Side& other, std::int64_t first,
                            std::span<double> distances) const;

  Metric metric_;
  Side side_;
  std::int64_t position_;
  /// Centred, of norm 1 unless it is constant, and padded with zeros.
  std::vector<double> shape_;
  /// Of the shape; empty where direct dot products are quicker.
  std::vector<std::complex<double>> spectrum_;
};

}  // namespace kalta::mining
