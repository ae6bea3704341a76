#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "core/float64.hpp"
#include "kalta/error.hpp"
#include "kalta/linalg.hpp"
#include "regression/decompositions.hpp"

namespace kalta::linalg {

Matrix least_squares(const BatchView& a, const BatchView& b) {
  constexpr std::string_view operation = "least_squares";
  Matrix equations{a.size(), detail::common_length(operation, a), a.to_float64().values};
  if (equations.values.empty()) {
    throw InvalidArgument("least_squares: a is empty; use at least one row and one column");
  }
  if (!detail::all_finite(equations.values)) {
    throw InvalidArgument("least_squares: a holds NaN or infinity; drop those rows from a and b");
  }
  const Matrix sides{b.size(), detail::common_length(operation, b), b.to_float64().values};
  if (sides.rows > 0 && sides.columns != equations.rows) {
    throw InvalidArgument(
        fmt::format("least_squares: a has {} rows but a series of b has {} points; use one a row",
                    equations.rows, sides.columns));
  }

  const double unit = detail::rescale(equations.values);
  Matrix solutions = detail::solve_least_squares(equations, sides);
  for (double& value : solutions.values) value /= unit;
  for (std::int64_t row = 0; row < sides.rows; ++row) {
    if (detail::all_finite(sides[row])) continue;
    std::fill_n(solutions.values.begin() + row * solutions.columns, solutions.columns, NAN);
  }
  return solutions;
}

}  // namespace kalta::linalg
