#include "kalta/statistics.hpp"

#include "feature.hpp"
#include "kalta/features.hpp"

using namespace khiva;
namespace features = kalta::features;
namespace statistics = kalta::statistics;

namespace {

Array quantiles_of(const khiva_array* tss, const khiva_array* q, const float* precision) {
  const Series series(tss);
  const Values shares = Series(q, "q").values();
  deref(precision, "precision");
  const Dims dims = series.rows_each(std::ssize(shares));
  return series.real(dims, statistics::quantiles(series.batch(), shares).values);
}

}  // namespace

void covariance_statistics(const khiva_array* tss, const bool* unbiased, khiva_array* result,
                           KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] {
    const Series series(tss, "tss", 2);
    const Dims dims(series.count(), series.count());
    return series.real(
        dims,
        statistics::covariance(series.batch(), {.unbiased = flag(unbiased, "unbiased")}).values);
  });
}

void kurtosis_statistics(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::real, features::kurtosis);
}

void ljung_box(const khiva_array* tss, const long* lags, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::real, [&](const Series& series) {
    return statistics::ljung_box(series.batch(), whole(lags, "lags", 1, series.length() - 1))
        .statistic;
  });
}

void moment_statistics(const khiva_array* tss, const int* k, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::real, [&](const Series& series) {
    return statistics::raw_moment(series.batch(), deref(k, "k"));
  });
}

void quantile(const khiva_array* tss, const khiva_array* q, const float* precision,
              khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] { return quantiles_of(tss, q, precision); });
}

void quantile_statistics(const khiva_array* tss, const khiva_array* q, const float* precision,
                         khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] { return quantiles_of(tss, q, precision); });
}

void quantiles_cut_statistics(const khiva_array* tss, const float* quantiles,
                              const float* precision, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] {
    const Series series(tss, "tss", 2);
    const double margin = number(precision, "precision");
    const Dims dims(series.length(), 2, series.count());
    const auto [edges, labels] =
        statistics::quantile_cut(series.batch(), bin_count(quantiles, "quantiles"));
    Values values;
    for (std::int64_t column = 0; column < series.count(); ++column) {
      for (const std::int64_t side : {0, 1}) {
        for (const double label : labels[column]) {
          const std::int64_t edge = label >= 0 ? static_cast<std::int64_t>(label) + side : -1;
          values.push_back(edge < 0 ? not_a_number
                                    : edges(column, edge) - (edge == 0 ? margin : 0));
        }
      }
    }
    return series.real(dims, values);
  });
}

void sample_stdev_statistics(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::real, statistics::sample_standard_deviation);
}

void skewness_statistics(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::real, features::skewness);
}
