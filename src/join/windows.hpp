#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "join/request.hpp"
#include "kernels/join/side.h"
#include "runtime/array.hpp"

namespace kalta::join {

/// A slot of -1, which stands for none, stays -1.
inline std::int64_t position_of(std::int64_t slot) {
  return slot < 0 ? -1 : slot - kernels::LEAD_WINDOWS;
}

/// A series made ready for the kernels, with the arrays of kernels::Side. It starts with
/// LEAD_WINDOWS windows of gap, so a window's *slot* is its position plus that.
struct Windows {
  runtime::Array<double> value;
  runtime::Array<double> mean;
  runtime::Array<double> norm;
  runtime::Array<std::uint8_t> grade;
  std::vector<double> noise;

  [[nodiscard]] std::int64_t size() const { return std::ssize(grade); }

  /// The slots from `first`, a multiple of NOISE_BLOCK, up to `end`.
  [[nodiscard]] Side side(std::int64_t first, std::int64_t end) const {
    return {value.data() + first, mean.data() + first,
            norm.data() + first,  noise.data() + first / kernels::NOISE_BLOCK,
            grade.data() + first, end - first};
  }
  [[nodiscard]] Side side() const { return side(0, size()); }
  /// Without the lead.
  [[nodiscard]] Side by_position() const { return side(kernels::LEAD_WINDOWS, size()); }
};

struct Join;

/// A join as the windows that seek neighbors see it.
struct Direction {
  const Join& join;
  const Windows& rows;
  const Windows& columns;
  Zone excluded;

  /// Whether the join has the pair of a row's position and any other number.
  [[nodiscard]] bool may_pair(std::int64_t row, std::int64_t column) const {
    return column >= 0 && column < columns.size() - kernels::LEAD_WINDOWS &&
           !excluded.holds(column - row);
  }

  /// Of two slots, in the kernels' units.
  [[nodiscard]] double distance(std::int64_t i, std::int64_t j) const;
};

/// The windows of a join.
struct Join {
  Metric metric{};
  /// A public distance is the kernels' times this, times 2 to the power `exponent`.
  double distance_factor = 1;
  int exponent = 0;
  Zone excluded;
  /// The neighbors that a window gets.
  std::int64_t k = 1;
  /// 2 if the columns keep their neighbors apart from the rows.
  std::size_t directions = 1;
  std::int64_t channels = 1;
  /// As in the request.
  std::vector<Windows> series;

  [[nodiscard]] bool is_self() const { return std::ssize(series) == channels; }
  [[nodiscard]] const Windows& a() const { return series.front(); }
  [[nodiscard]] const Windows& b() const { return series.back(); }
  /// Of the rows for side 0, and of the columns for side 1.
  [[nodiscard]] const Windows& channel(int side, std::int64_t c) const {
    return series[(side * channels + c) % std::ssize(series)];
  }
  [[nodiscard]] double to_public(double distance) const {
    return std::ldexp(distance * distance_factor, exponent);
  }
  [[nodiscard]] double from_public(double distance) const {
    return std::ldexp(distance / distance_factor, -exponent);
  }
  /// The same in place, and quickly.
  void make_public(std::span<double> distances) const;
  [[nodiscard]] Direction direction(std::size_t which) const {
    return which == 0 ? Direction{*this, a(), b(), excluded}
                      : Direction{*this, b(), a(), excluded.transposed()};
  }
  /// Measuring the neighbors of so many is worth a thread's while.
  [[nodiscard]] std::int64_t rows_a_piece() const {
    return 1 + (1 << 20) / ((metric.window + 64) * k);
  }
};

enum class Gaps {
  /// A series that has no window without a gap is refused.
  not_everywhere,
  anywhere
};

/// Copies, scales and summarises the series, in time linear in their length. Every window that is
/// neither a gap nor constant gets GRADE_FLOAT32 for now. Call it in an arena. Throws
/// InvalidArgument.
Join prepare_join(const Request& request, Gaps gaps = Gaps::not_everywhere);

/// Sets the means and norms from the values.
void summarise(std::span<const double> values, std::int64_t window, std::span<double> means,
               std::span<double> norms);

/// For normalised distance. A constant window borrows the norm before it, which gives its
/// thresholds a scale.
void mark_constants(Windows& windows);

}  // namespace kalta::join
