#include "kalta/polynomial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/arithmetic.hpp"
#include "kalta/error.hpp"
#include "regression/curve.hpp"
#include "regression/decompositions.hpp"
#include "runtime/each_series.hpp"
#include "runtime/memory.hpp"

namespace kalta::polynomial {
namespace {

bool has_distinct(std::span<const double> values, std::size_t count) {
  std::set<double> seen;
  return std::ranges::any_of(values, [&](double value) {
    seen.insert(value);
    return seen.size() >= count;
  });
}

/// Least squares in the powers of x, each scaled to length 1.
std::vector<double> fit_powers(detail::Curve curve, std::int64_t degree) {
  const int exponent = std::ilogb(detail::rescale(curve.x));
  const std::int64_t terms = degree + 1;
  Matrix powers{curve.size(), terms, std::vector<double>(curve.size() * terms)};
  std::vector<double> units(terms);
  std::vector<double> power(curve.size(), 1.0);
  for (std::int64_t term = degree; term >= 0; --term) {
    // Halving x keeps its highest powers within range.
    const double length = std::sqrt(detail::dot(power, power));
    units[term] = length > 0 ? length : 1;
    for (std::int64_t i = 0; i < curve.size(); ++i) {
      powers.values[i * terms + term] = power[i] / units[term];
      power[i] *= curve.x[i] / 2;
    }
  }
  std::vector<double> coefficients =
      detail::solve_least_squares(powers, {1, curve.size(), std::move(curve.y)}).values;
  for (std::int64_t term = 0; term < terms; ++term) {
    coefficients[term] = std::ldexp(coefficients[term] / units[term],
                                    -(exponent + 1) * static_cast<int>(degree - term));
  }
  return coefficients;
}

std::vector<double> fit_one(detail::Curve curve, std::int64_t degree) {
  if (curve.size() == 0 || !detail::all_finite(curve.x) || !detail::all_finite(curve.y)) {
    return std::vector<double>(degree + 1, NAN);
  }
  if (!has_distinct(curve.x, degree + 1)) return fit_powers(std::move(curve), degree);

  // The powers of x far from 0, such as timestamps, are all but parallel. The answer is unique
  // here, so it can be found around the middle and moved back.
  const auto [lowest, highest] = std::ranges::minmax(curve.x);
  const double middle = lowest / 2 + highest / 2;
  for (double& x : curve.x) x -= middle;
  const double level = detail::subtract_mean(curve.y);
  std::vector<double> coefficients = fit_powers(std::move(curve), degree);
  for (std::int64_t last = degree; last > 0; --last) {
    for (std::int64_t term = 1; term <= last; ++term) {
      coefficients[term] -= middle * coefficients[term - 1];
    }
  }
  coefficients.back() += level;
  return coefficients;
}

/// Scales rows and columns by powers of two until their sizes match, which keeps the eigenvalues
/// and makes the small ones accurate (Parlett and Reinsch, 1969).
void balance(Matrix& matrix) {
  const std::int64_t size = matrix.rows;
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (std::int64_t i = 0; i < size; ++i) {
      // A companion matrix has entries only in its first row and below its diagonal.
      const std::int64_t first = i == 0 ? 1 : i - 1;
      const std::int64_t end = i == 0 ? size : i;
      const double above = i == 0 ? 0 : matrix(0, i);
      const double below = i + 1 == size ? 0 : matrix(i + 1, i);
      const double column = std::abs(above) + std::abs(below);
      double row = 0;
      for (std::int64_t j = first; j < end; ++j) row += std::abs(matrix(i, j));
      if (!std::isnormal(row) || !std::isnormal(column)) continue;
      const double factor = std::ldexp(1.0, (std::ilogb(row) - std::ilogb(column)) / 2);
      if (column * factor + row / factor >= 0.95 * (column + row)) continue;
      has_changed = true;
      for (std::int64_t j = first; j < end; ++j) matrix.values[i * size + j] /= factor;
      if (i > 0) matrix.values[i] *= factor;
      if (i + 1 < size) matrix.values[(i + 1) * size + i] *= factor;
    }
  }
}

/// Those of a polynomial whose first and last coefficients are not zero.
Roots nonzero_roots(std::span<const double> coefficients, std::int64_t row) {
  const std::int64_t degree = std::ssize(coefficients) - 1;
  if (degree == 0) return {};
  Matrix companion{degree, degree, std::vector<double>(degree * degree)};
  for (std::int64_t i = 0; i < degree; ++i) {
    companion.values[i] = -coefficients[i + 1] / coefficients[0];
    if (i > 0) companion.values[i * degree + i - 1] = 1;
  }
  if (!detail::all_finite(companion[0])) {
    throw InvalidArgument(fmt::format(
        "polynomial.roots: the ratios of polynomial {}'s coefficients overflow; rescale x", row));
  }
  balance(companion);
  return detail::hessenberg_eigenvalues(companion);
}

Roots roots_of(std::vector<double> coefficients, std::int64_t row) {
  if (!detail::all_finite(coefficients)) {
    throw InvalidArgument(fmt::format(
        "polynomial.roots: polynomial {} holds NaN or infinity; use finite coefficients", row));
  }
  coefficients.erase(coefficients.begin(),
                     std::ranges::find_if(coefficients, [](double value) { return value != 0; }));
  if (coefficients.empty()) return {};
  const std::int64_t degree = std::ssize(coefficients) - 1;
  if (degree > max_degree) {
    throw InvalidArgument(fmt::format(
        "polynomial.roots: polynomial {} has degree {}; use at most {}", row, degree, max_degree));
  }
  while (coefficients.back() == 0) coefficients.pop_back();
  Roots found = nonzero_roots(coefficients, row);
  found.resize(degree);
  std::ranges::sort(found, std::greater(),
                    [](std::complex<double> root) { return std::pair(root.real(), root.imag()); });
  return found;
}

}  // namespace

Matrix fit(const BatchView& x, const BatchView& y, std::int64_t degree,
           const Execution& execution) {
  constexpr std::string_view operation = "polynomial.fit";
  if (degree < 0 || degree > max_degree) {
    throw InvalidArgument(
        fmt::format("{}: degree is {}; use one from 0 to {}", operation, degree, max_degree));
  }
  detail::check_x(operation, x, y);
  // The powers of x, Eigen's copy of them, and their decomposition.
  const auto powers = static_cast<double>(y.longest() * (degree + 1));
  runtime::require_host_memory(operation, 3 * powers * sizeof(double), "use a lower degree");
  Matrix fits{y.size(), degree + 1, std::vector<double>(y.size() * (degree + 1))};
  runtime::for_each_series(operation, y, execution, [&](std::int64_t row, runtime::Monitor&) {
    std::ranges::copy(fit_one(detail::curve_of(x, y, row), degree),
                      fits.values.begin() + row * fits.columns);
  });
  return fits;
}

std::vector<Roots> roots(const BatchView& coefficients, const Execution& execution) {
  std::vector<Roots> found(coefficients.size());
  runtime::for_each_series("polynomial.roots", coefficients, execution,
                           [&](std::int64_t row, runtime::Monitor& monitor) {
                             monitor.poll();
                             found[row] = roots_of(coefficients[row].to_float64(), row);
                           });
  return found;
}

}  // namespace kalta::polynomial
