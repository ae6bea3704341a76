#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "kalta/batch.hpp"

namespace kalta::detail {

/// A series and the x of each of its points.
struct Curve {
  std::vector<double> x;
  std::vector<double> y;

  [[nodiscard]] std::int64_t size() const noexcept { return std::ssize(y); }
};

/// Throws InvalidArgument unless `x` is empty, one series for all of `y`, or one for each, with the
/// lengths to match.
void check_x(std::string_view operation, const BatchView& x, const BatchView& y);

/// One series of `y`, with its x, or with 0, 1, 2... if `x` is empty.
Curve curve_of(const BatchView& x, const BatchView& y, std::int64_t row);

}  // namespace kalta::detail
