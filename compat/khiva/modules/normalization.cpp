#include "kalta/normalization.hpp"

#include <algorithm>

#include "feature.hpp"

using namespace khiva;
namespace normalization = kalta::normalization;

namespace {

Array decimal_scaled(const Series& series) {
  Values values = normalization::decimal_scale(series.batch(), {.inclusive = true}).values;
  for (auto first = values.begin(); first != values.end(); first += series.length()) {
    const std::span column(first, series.length());
    if (std::ranges::count(column, 0) == series.length()) std::ranges::fill(column, not_a_number);
  }
  return series.real(series.dims(), values);
}

Array range_scaled(const Series& series, const double* high, const double* low,
                   const double* epsilon) {
  const normalization::MinMaxOptions options{.low = number(low, "low"),
                                             .high = number(high, "high"),
                                             .epsilon = number(epsilon, "epsilon", 0)};
  return series.real(series.dims(),
                     normalization::min_max_normalize(series.batch(), options).values);
}

Array mean_scaled(const Series& series) {
  return series.real(
      series.dims(),
      undefined_if_constant(series, normalization::mean_normalize(series.batch()).values));
}

Array z_scaled(const Series& series, const double* epsilon) {
  const normalization::ZOptions options{.epsilon = number(epsilon, "epsilon", 0)};
  return series.real(series.dims(), normalization::z_normalize(series.batch(), options).values);
}

/// Khiva's Python client remembers an array's size in bytes, and would overrun its buffer if that
/// grew.
Series replaceable(const khiva_array* tss) {
  Series series(tss);
  if (width_of(series.type()) < width_of(series.real_type())) {
    fail(KHIVA_ERROR_TYPE, "tss is {}, too narrow to hold the result; convert it to f32 first",
         name_of(series.type()));
  }
  return series;
}

}  // namespace

void decimal_scaling_norm(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] { return decimal_scaled(Series(tss)); });
}

void decimal_scaling_norm_in_place(khiva_array* tss, KHIVA_STATUS) {
  KHIVA_CALL.run([&] { replace(tss, decimal_scaled(replaceable(tss))); });
}

void max_min_norm(const khiva_array* tss, const double* high, const double* low,
                  const double* epsilon, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] { return range_scaled(Series(tss), high, low, epsilon); });
}

void max_min_norm_in_place(khiva_array* tss, const double* high, const double* low,
                           const double* epsilon, KHIVA_STATUS) {
  KHIVA_CALL.run([&] { replace(tss, range_scaled(replaceable(tss), high, low, epsilon)); });
}

void mean_norm(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] { return mean_scaled(Series(tss)); });
}

void mean_norm_in_place(khiva_array* tss, KHIVA_STATUS) {
  KHIVA_CALL.run([&] { replace(tss, mean_scaled(replaceable(tss))); });
}

void znorm(const khiva_array* tss, const double* epsilon, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] { return z_scaled(Series(tss), epsilon); });
}

void znorm_in_place(khiva_array* tss, const double* epsilon, KHIVA_STATUS) {
  KHIVA_CALL.run([&] { replace(tss, z_scaled(replaceable(tss), epsilon)); });
}
