#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/array.hpp"
#include "core/monitor.hpp"
#include "kalta/series.hpp"
#include "kernels/profile/side.h"

namespace kalta::profile {

using kernels::Metric;
using kernels::Side;

/// A series made ready for the kernels, with the arrays of kernels::Side. It starts with
/// LEAD_WINDOWS windows of gap, so a window's *slot* is its position plus that.
struct Windows {
  detail::Array<double> value;
  detail::Array<double> mean;
  detail::Array<double> norm;
  detail::Array<std::uint8_t> grade;
  std::vector<double> noise;

  [[nodiscard]] std::int64_t size() const { return std::ssize(grade); }

  /// The slots from `first`, a multiple of NOISE_BLOCK, up to `end`.
  [[nodiscard]] Side side(std::int64_t first, std::int64_t end) const {
    return {value.data() + first, mean.data() + first,
            norm.data() + first,  noise.data() + first / kernels::NOISE_BLOCK,
            grade.data() + first, end - first};
  }
  [[nodiscard]] Side side() const { return side(0, size()); }
};

/// The windows of a join.
struct Join {
  Metric metric{};
  /// A public distance is the kernels' times this, times 2 to the power `exponent`.
  double distance_factor = 1;
  int exponent = 0;
  /// Pairs with |i - j| <= exclusion are left out; -1 for none.
  std::int64_t exclusion = -1;
  /// One for a self-join, and two for an AB-join.
  std::vector<Windows> series;

  [[nodiscard]] bool is_self() const { return series.size() == 1; }
  [[nodiscard]] const Windows& a() const { return series.front(); }
  [[nodiscard]] const Windows& b() const { return series.back(); }
  [[nodiscard]] bool admits(std::int64_t i, std::int64_t j) const {
    return i - j > exclusion || j - i > exclusion;
  }
};

/// Copies, scales and summarises the series, in time linear in their length. Every window that is
/// neither a gap nor constant gets GRADE_FLOAT32 for now. Throws InvalidArgument if a series has no
/// window without a gap.
Join prepare_join(const std::vector<SeriesView>& series, std::int64_t window, bool normalize,
                  std::int64_t exclusion, detail::Monitor& monitor);

}  // namespace kalta::profile
