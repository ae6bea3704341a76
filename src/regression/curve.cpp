#include "regression/curve.hpp"

#include <fmt/core.h>

#include <numeric>

#include "kalta/error.hpp"

namespace kalta::detail {

void check_x(std::string_view operation, const BatchView& x, const BatchView& y) {
  if (x.size() == 0) return;
  if (x.size() != 1 && x.size() != y.size()) {
    throw InvalidArgument(
        fmt::format("{}: x has {} series; use one for all, or one for each of the {}", operation,
                    x.size(), y.size()));
  }
  for (std::int64_t row = 0; row < y.size(); ++row) {
    const std::int64_t length = x[x.size() == 1 ? 0 : row].size();
    if (length != y[row].size()) {
      throw InvalidArgument(
          fmt::format("{}: series {} has {} points but x has {}; use one x a point", operation, row,
                      y[row].size(), length));
    }
  }
}

Curve curve_of(const BatchView& x, const BatchView& y, std::int64_t row) {
  Curve curve{.y = y[row].to_float64()};
  if (x.size() == 0) {
    curve.x.resize(curve.y.size());
    std::iota(curve.x.begin(), curve.x.end(), 0.0);
  } else {
    curve.x = x[x.size() == 1 ? 0 : row].to_float64();
  }
  return curve;
}

}  // namespace kalta::detail
