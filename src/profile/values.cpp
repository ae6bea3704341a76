#include "profile/values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>
#include <type_traits>

#include "backend/cpu/parallel.hpp"
#include "core/samples.hpp"
#include "kalta/error.hpp"
#include "kernels/profile/side.h"
#include "profile/median.hpp"

namespace kalta::profile {
namespace {

// Between these exponents a window's norm and its reciprocal are both normal numbers.
constexpr int greatest_exponent = 980;
constexpr int least_exponent = -920;

constexpr std::int64_t values_a_piece = 1 << 18;

struct Extremes {
  double largest = 0;
  /// Not counting 0.
  double smallest = std::numeric_limits<double>::max();

  void add(const Extremes& other) {
    largest = std::max(largest, other.largest);
    smallest = std::min(smallest, other.smallest);
  }
};

/// No distance changes when every value moves by the same amount, so 64-bit integers that float64
/// would round, such as times in nanoseconds, are counted from the first of them.
long double integer_origin(const std::vector<SeriesView>& series) {
  const bool all_wide = std::ranges::all_of(series, [](const SeriesView& view) {
    return view.dtype() == DType::int64 || view.dtype() == DType::uint64;
  });
  if (!all_wide) return 0;
  const SeriesView& a = series.front();
  long double first = 0;
  detail::for_each_sample(SeriesView(a.data(), a.dtype(), 1, a.byte_stride()),
                          [&](std::int64_t, auto value) { first = value; });
  return std::fabs(first) > 0x1p52L ? first : 0;
}

detail::Array<double> copy_after_lead(const SeriesView& view, long double origin,
                                      Extremes& extremes) {
  detail::Array<double> values(kernels::LEAD_WINDOWS + view.size());
  std::fill_n(values.begin(), kernels::LEAD_WINDOWS, std::numeric_limits<double>::quiet_NaN());
  std::mutex mutex;
  cpu::for_each_piece(view.size(), values_a_piece, [&](std::int64_t begin, std::int64_t end) {
    const SeriesView piece(static_cast<const std::byte*>(view.data()) + begin * view.byte_stride(),
                           view.dtype(), end - begin, view.byte_stride());
    Extremes own;
    detail::for_each_sample(piece, [&]<class T>(std::int64_t i, T sample) {
      const auto value = static_cast<double>(std::is_integral_v<T> ? sample - origin : sample);
      values[kernels::LEAD_WINDOWS + begin + i] = value;
      if (std::isfinite(value) && value != 0) own.add({std::fabs(value), std::fabs(value)});
    });
    const std::scoped_lock lock(mutex);
    extremes.add(own);
  });
  return values;
}

int choose_exponent(const detail::Array<double>& values, const Extremes& extremes) {
  if (extremes.largest == 0) return 0;
  const int least = std::ilogb(extremes.largest) - greatest_exponent;
  const int greatest = std::ilogb(extremes.smallest) - least_exponent;
  if (least > greatest) {
    throw InvalidArgument(fmt::format(
        "matrix_profile: the values range in size from {:.0e} to {:.0e}, more than 570 orders of "
        "magnitude; replace the outliers with NaN or 0",
        extremes.smallest, extremes.largest));
  }
  const double step = sampled_median(std::ssize(values) - 1, [&](std::int64_t i) {
                        const double change = std::fabs(values[i + 1] - values[i]);
                        return change > 0 ? change : std::numeric_limits<double>::quiet_NaN();
                      }).value_or(extremes.largest);
  return std::clamp(std::ilogb(step), least, greatest);
}

}  // namespace

Values load_values(const std::vector<SeriesView>& series) {
  Values values;
  Extremes extremes;
  const long double origin = integer_origin(series);
  for (const SeriesView& view : series) {
    values.series.push_back(copy_after_lead(view, origin, extremes));
  }
  const detail::Array<double>& a = values.series.front();
  values.exponent = choose_exponent(a, extremes);

  // Two factors, as one power of two may itself be out of range.
  const double first_factor = std::ldexp(1.0, -values.exponent / 2);
  const double second_factor = std::ldexp(1.0, values.exponent / 2 - values.exponent);
  for (detail::Array<double>& one : values.series) {
    for (double& value : one) value = value * first_factor * second_factor;
  }
  values.centre = sampled_median(std::ssize(a), [&](std::int64_t i) { return a[i]; }).value_or(0);
  return values;
}

}  // namespace kalta::profile
