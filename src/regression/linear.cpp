#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <cmath>

#include "core/arithmetic.hpp"
#include "kalta/regression.hpp"
#include "regression/curve.hpp"
#include "runtime/each_series.hpp"

namespace kalta::regression {
namespace {

using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

/// Student's two tails, from the sums of squares that the line explains and leaves. The smaller
/// share is the one that has all its digits.
double p_value(double explained, double residual, double freedom) {
  if (explained == 0) return 1;
  const double total = explained + residual;
  return residual < explained
             ? boost::math::ibeta(freedom / 2, 0.5, residual / total, InDouble())
             : boost::math::ibetac(0.5, freedom / 2, explained / total, InDouble());
}

Line fit_line(detail::Curve curve) {
  Line line{NAN, NAN, NAN, NAN, NAN};
  auto& [x, y] = curve;
  if (curve.size() < 2 || !detail::all_finite(x) || !detail::all_finite(y)) return line;
  const double x_unit = detail::rescale(x);
  const double y_unit = detail::rescale(y);
  const double x_mean = detail::subtract_mean(x);
  const double y_mean = detail::subtract_mean(y);
  const double xx = detail::dot(x, x);
  const double xy = detail::dot(x, y);
  const double yy = detail::dot(y, y);
  if (xx == 0) return line;

  const double slope = xy / xx;
  line.slope = slope * y_unit / x_unit;
  line.intercept = (y_mean - slope * x_mean) * y_unit;
  line.correlation = yy == 0 ? 0 : std::clamp(xy / std::sqrt(xx * yy), -1.0, 1.0);
  if (curve.size() == 2) return line;

  // Summed directly, since 1 - r^2 has no digits left for a close fit.
  for (std::int64_t i = 0; i < curve.size(); ++i) y[i] -= slope * x[i];
  const double residual = detail::dot(y, y);
  const auto freedom = static_cast<double>(curve.size() - 2);
  line.standard_error = std::sqrt(residual / freedom / xx) * y_unit / x_unit;
  line.p_value = p_value(slope * xy, residual, freedom);
  return line;
}

}  // namespace

std::vector<Line> linear(const BatchView& x, const BatchView& y, const Execution& execution) {
  constexpr std::string_view operation = "regression.linear";
  detail::check_x(operation, x, y);
  std::vector<Line> lines(y.size());
  runtime::for_each_series(operation, y, execution, [&](std::int64_t row, runtime::Monitor&) {
    lines[row] = fit_line(detail::curve_of(x, y, row));
  });
  return lines;
}

}  // namespace kalta::regression
