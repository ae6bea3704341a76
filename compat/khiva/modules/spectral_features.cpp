// Features of correlations, spectra and wavelets.

#include <algorithm>
#include <cmath>

#include "aggregation.hpp"
#include "feature.hpp"
#include "kalta/features.hpp"
#include "kalta/statistics.hpp"

using namespace khiva;
namespace features = kalta::features;
namespace statistics = kalta::statistics;

namespace {

using CrossFunction = decltype(&statistics::cross_covariance);

Array cross(CrossFunction compute, const khiva_array* xss, const khiva_array* yss,
            const bool* unbiased) {
  const Series x(xss, "xss", 2);
  const Series y(yss, "yss", 2);
  const bool divides_by_lags_left = flag(unbiased, "unbiased");
  const std::int64_t lags = std::max(x.length(), y.length());
  const Dims dims(lags, y.count(), x.count());
  const statistics::LagOptions options{.min_lag = y.length() - lags, .max_lag = y.length() - 1};
  const double kalta_divisor =
      std::sqrt(static_cast<double>(x.length()) * static_cast<double>(y.length()));
  Values values;
  for (std::int64_t column = 0; column < x.count(); ++column) {
    for (const double value : compute(y.batch(), x[column], options, {}).values) {
      const std::int64_t divisor =
          divides_by_lags_left ? lags - std::ssize(values) % lags : x.length();
      values.push_back(value * kalta_divisor / static_cast<double>(divisor));
    }
  }
  return {x.real_type(), dims, values};
}

/// The values of an argument that lists lags or widths.
Values whole_numbers(const khiva_array* slot, std::string_view name, std::int64_t least) {
  const Series listed(slot, name);
  if (!is_integer(listed.type())) {
    fail(KHIVA_ERROR_TYPE, "{} is {}; use an integer type", name, name_of(listed.type()));
  }
  Values values = listed.values();
  if (const double lowest = std::ranges::min(values); lowest < static_cast<double>(least)) {
    fail(KHIVA_ERROR_ARGUMENT, "{} holds {}; use values of {} or more", name, lowest, least);
  }
  return values;
}

std::string_view f_agg(Aggregation aggregation) {
  // In the order of the enumerators.
  constexpr std::array names = {"mean", "median", "min", "max", "std", "var"};
  return names.at(static_cast<std::size_t>(aggregation));
}

}  // namespace

void aggregated_autocorrelation(const khiva_array* tss, const int* aggregation_function,
                                khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::real, [&](const Series& series) {
    series.require_length(2);
    return undefined_if_constant(
        series,
        features::agg_autocorrelation(series.batch(), f_agg(aggregation_of(aggregation_function)),
                                      series.length() - 1));
  });
}

void auto_correlation(const khiva_array* tss, const long* max_lag, const bool* unbiased,
                      khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] {
    const Series series(tss);
    const std::int64_t lags = whole(max_lag, "max_lag", 1, series.length());
    const statistics::LagOptions options{.max_lag = lags - 1,
                                         .unbiased = flag(unbiased, "unbiased")};
    return series.real(series.rows_each(lags),
                       statistics::auto_correlation(series.batch(), options).values);
  });
}

void auto_covariance(const khiva_array* tss, const bool* unbiased, khiva_array* result,
                     KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] {
    const Series series(tss);
    const statistics::LagOptions options{.unbiased = flag(unbiased, "unbiased")};
    return series.real(series.dims(), statistics::auto_covariance(series.batch(), options).values);
  });
}

void cross_correlation(const khiva_array* xss, const khiva_array* yss, const bool* unbiased,
                       khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] { return cross(statistics::cross_correlation, xss, yss, unbiased); });
}

void cross_covariance(const khiva_array* xss, const khiva_array* yss, const bool* unbiased,
                      khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] { return cross(statistics::cross_covariance, xss, yss, unbiased); });
}

void cwt_coefficients(const khiva_array* tss, const khiva_array* widths, const int* coeff,
                      const int* w, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::f32, [&](const Series& series) {
    const std::int64_t n = series.length();
    const std::int64_t position = whole(coeff, "coeff", 0);
    const double wanted = deref(w, "w");
    const double width = std::ranges::min(whole_numbers(widths, "widths", 1), {},
                                          [&](double each) { return std::abs(each - wanted); });
    if (position >= n) return Values(series.count(), not_a_number);
    // A wavelet of an even number of points has two middles. When it spans the whole series Khiva
    // takes the other one than SciPy, which is SciPy's seen backwards.
    const bool is_ahead = n % 2 == 0 && static_cast<double>(n) <= 10 * width;
    return is_ahead ? features::cwt_coefficients(series.part(n - 1, n, -1), n - 1 - position, width,
                                                 "ricker")
                    : features::cwt_coefficients(series.batch(), position, width, "ricker");
  });
}

void fft_aggregated(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] {
    const Series series(tss);
    features::Names names;
    for (const std::string moment : {"centroid", "variance", "skew", "kurtosis"}) {
      names.push_back("fft_aggregated__aggtype_" + moment);
    }
    return series.real(series.rows_each(4), features::extract(series.batch(), names).values.values);
  });
}

void fft_coefficient(const khiva_array* tss, const long* coefficient, khiva_array* real,
                     khiva_array* imag, khiva_array* absolute, khiva_array* angle, KHIVA_STATUS) {
  KHIVA_CALL.give({real, imag, absolute, angle}, [&] {
    const Series series(tss);
    const std::int64_t n = series.length();
    const std::int64_t bin = (whole(coefficient, "coefficient", -n, n - 1) + n) % n;
    // The upper half of the transform is the conjugate of the lower.
    const std::int64_t lower = std::min(bin, n - bin);
    const features::Names names = {fmt::format("fft_coefficient__attr_real__coeff_{}", lower),
                                   fmt::format("fft_coefficient__attr_imag__coeff_{}", lower)};
    const kalta::Matrix parts = features::extract(series.batch(), names).values;
    const auto each = [&](double (*view)(Complex)) {
      Values values;
      for (std::int64_t i = 0; i < parts.rows; ++i) {
        // Adding 0 clears the sign of a zero, which would turn an angle of pi into -pi.
        values.push_back(view({parts(i, 0), (bin == lower ? 1 : -1) * parts(i, 1) + 0.0}));
      }
      return series.real(series.rows_each(), values);
    };
    return std::array{
        each([](Complex z) { return z.real(); }), each([](Complex z) { return z.imag(); }),
        each([](Complex z) { return std::abs(z); }), each([](Complex z) { return std::arg(z); })};
  });
}

void number_cwt_peaks(const khiva_array* tss, const int* max_w, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::input_type, [&](const Series& series) {
    return features::number_cwt_peaks(series.batch(), whole(max_w, "max_w", 1));
  });
}

void partial_autocorrelation(const khiva_array* tss, const khiva_array* lags, khiva_array* result,
                             KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] {
    const Series series(tss);
    const auto last =
        static_cast<std::int64_t>(std::min(std::ranges::max(whole_numbers(lags, "lags", 0)),
                                           static_cast<double>(series.length() - 1)));
    return series.real(series.rows_each(last + 1),
                       statistics::partial_autocorrelation(series.batch(), last).values);
  });
}

void spkt_welch_density(const khiva_array* tss, const int* coeff, khiva_array* result,
                        KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::f32, [&](const Series& series) {
    const std::int64_t n = series.length();
    return features::spkt_welch_density(series.batch(), whole(coeff, "coeff", 0, n / 2), n);
  });
}
