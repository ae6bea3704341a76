#pragma once

#include <cstdint>
#include <vector>

#include "core/array.hpp"
#include "core/monitor.hpp"
#include "kernels/profile/side.h"
#include "profile/request.hpp"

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

struct Join;

/// A join as the windows that seek neighbours see it.
struct Direction {
  const Join& join;
  const Windows& rows;
  const Windows& columns;
  Zone excluded;

  /// Of two slots that are not gaps, in the kernels' units.
  [[nodiscard]] double distance(std::int64_t i, std::int64_t j) const;
};

/// The windows of a join.
struct Join {
  Metric metric{};
  /// A public distance is the kernels' times this, times 2 to the power `exponent`.
  double distance_factor = 1;
  int exponent = 0;
  Zone excluded;
  /// The neighbours that a window gets.
  std::int64_t k = 1;
  /// 2 if the columns keep their neighbours apart from the rows.
  std::size_t directions = 1;
  /// One for a self-join, and two for an AB-join.
  std::vector<Windows> series;

  [[nodiscard]] bool is_self() const { return series.size() == 1; }
  [[nodiscard]] const Windows& a() const { return series.front(); }
  [[nodiscard]] const Windows& b() const { return series.back(); }
  [[nodiscard]] Direction direction(std::size_t which) const {
    return which == 0 ? Direction{*this, a(), b(), excluded}
                      : Direction{*this, b(), a(), excluded.transposed()};
  }
  /// Measuring the neighbours of so many is worth a thread's while.
  [[nodiscard]] std::int64_t rows_a_piece() const {
    return 1 + (1 << 20) / ((metric.window + 64) * k);
  }
};

/// Copies, scales and summarises the series, in time linear in their length. Every window that is
/// neither a gap nor constant gets GRADE_FLOAT32 for now. Throws InvalidArgument if a series has no
/// window without a gap.
Join prepare_join(const Request& request, detail::Monitor& monitor);

}  // namespace kalta::profile
