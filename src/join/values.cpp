#include "join/values.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "core/operation.hpp"
#include "core/samples.hpp"
#include "join/median.hpp"
#include "kernels/join/side.h"
#include "runtime/parallel.hpp"

namespace kalta::join {
namespace {

bool is_wide_integer(const SeriesView& series) {
  return series.dtype() == DType::int64 || series.dtype() == DType::uint64;
}

/// The series of one channel are compared with each other, and so share it.
long double channel_origin(const Request& request, std::size_t channel) {
  for (std::size_t s = channel; s < request.series.size(); s += request.channels) {
    if (!is_wide_integer(request.series[s])) return 0;
  }
  return origin_of(request.series[channel]);
}

runtime::Array<double> copy_after_lead(const SeriesView& view, long double origin,
                                       Extremes& extremes) {
  constexpr std::int64_t values_a_piece = 1 << 16;
  runtime::Array<double> values(kernels::LEAD_WINDOWS + view.size());
  std::fill_n(values.begin(), kernels::LEAD_WINDOWS, std::numeric_limits<double>::quiet_NaN());
  std::mutex mutex;
  runtime::for_each_piece(view.size(), values_a_piece, [&](std::int64_t begin, std::int64_t end) {
    const std::span piece(&values[kernels::LEAD_WINDOWS + begin], end - begin);
    convert(detail::slice(view, begin, end - begin), origin, piece.data());
    Extremes own;
    own.add(piece);
    const std::scoped_lock lock(mutex);
    extremes.add(own);
  });
  return values;
}

int exponent_of_typical_step(const runtime::Array<double>& values, const Extremes& extremes) {
  if (extremes.largest == 0) return 0;
  return std::ilogb(sampled_median(std::ssize(values) - 1, [&](std::int64_t i) {
                      const double change = std::fabs(values[i + 1] - values[i]);
                      return change > 0 ? change : std::numeric_limits<double>::quiet_NaN();
                    }).value_or(extremes.largest));
}

}  // namespace

void Extremes::add(const Extremes& other) {
  largest = std::max(largest, other.largest);
  smallest = std::min(smallest, other.smallest);
}

void Extremes::add(std::span<const double> values) {
  Extremes own = *this;
  for (const double value : values) {
    if (std::isfinite(value) && value != 0) own.add({std::fabs(value), std::fabs(value)});
  }
  *this = own;
}

int Extremes::exponent_near(int preferred, std::string_view operation) const {
  // Between these exponents a window's norm and its reciprocal are both normal numbers.
  constexpr int greatest_exponent = 980;
  constexpr int least_exponent = -920;
  if (largest == 0) return preferred;
  const int least = std::ilogb(largest) - greatest_exponent;
  const int greatest = std::ilogb(smallest) - least_exponent;
  if (least > greatest) {
    detail::Operation{operation}.refuse(
        "the values range in size from {:.0e} to {:.0e}, more than 570 orders of magnitude; "
        "replace the outliers with NaN or 0",
        smallest, largest);
  }
  return std::clamp(preferred, least, greatest);
}

long double origin_of(const SeriesView& series) {
  if (!is_wide_integer(series)) return 0;
  long double first = 0;
  detail::for_each_sample(detail::slice(series, 0, 1),
                          [&](std::int64_t, auto value) { first = value; });
  return std::fabs(first) > 0x1p52L ? first : 0;
}

void convert(const SeriesView& series, long double origin, double* out) {
  if (origin == 0)
    return detail::for_each_sample(
        series, [&](std::int64_t i, auto sample) { out[i] = static_cast<double>(sample); });
  detail::for_each_sample(
      series, [&](std::int64_t i, auto sample) { out[i] = static_cast<double>(sample - origin); });
}

void scale_by(std::span<double> values, int exponent) {
  // Two factors, as one power of two may itself be out of range.
  const double first_factor = std::ldexp(1.0, exponent / 2);
  const double second_factor = std::ldexp(1.0, exponent - exponent / 2);
  for (double& value : values) value = value * first_factor * second_factor;
}

Values load_values(const Request& request) {
  Values values;
  Extremes extremes;
  for (std::size_t s = 0; s < request.series.size(); ++s) {
    values.series.push_back(copy_after_lead(
        request.series[s], channel_origin(request, s % request.channels), extremes));
  }
  const runtime::Array<double>& a = values.series.front();
  values.exponent =
      extremes.exponent_near(exponent_of_typical_step(a, extremes), request.operation);
  for (runtime::Array<double>& one : values.series) {
    runtime::for_each_piece(std::ssize(one), 1 << 16, [&](std::int64_t begin, std::int64_t end) {
      scale_by({&one[begin], &one[begin] + (end - begin)}, -values.exponent);
    });
  }
  values.centre = sampled_median(std::ssize(a), [&](std::int64_t i) { return a[i]; }).value_or(0);
  return values;
}

}  // namespace kalta::join
