// Features of the order of the samples. Those that fit a line are in fitting.cpp.

#include <algorithm>
#include <cmath>

#include "feature.hpp"
#include "kalta/features.hpp"
#include "kalta/polynomial.hpp"

using namespace khiva;
namespace features = kalta::features;

namespace {

/// Turns means of `terms` differences into Khiva's, which divide by the length.
Values over_length(Values means, const Series& series, std::int64_t terms) {
  for (double& mean : means) {
    mean = mean * static_cast<double>(terms) / static_cast<double>(series.length());
  }
  return means;
}

/// Each series, continued from its start so that there are n terms.
Values circular_c3(const Series& series, std::int64_t lag) {
  const std::int64_t n = series.length();
  lag %= n;
  Values continued;
  for (std::int64_t column = 0; column < series.count(); ++column) {
    const Values x = series[column].to_float64();
    for (std::int64_t t = 0; t < n + 2 * lag; ++t) continued.push_back(x[t % n]);
  }
  return features::c3(batch_of(continued, n + 2 * lag), lag);
}

std::int64_t friedrich_degree(const Series& series, const int* m, std::int64_t least) {
  series.require_length(2);
  return whole(m, "m", least, kalta::polynomial::max_degree);
}

}  // namespace

void absolute_sum_of_changes(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::sum, features::absolute_sum_of_changes);
}

void approximate_entropy(const khiva_array* tss, const int* m, const float* r, khiva_array* result,
                         KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] {
    const Series series(tss);
    const std::int64_t points = whole(m, "m", 1, series.length() - 2);
    return series.real(series.one_each(),
                       features::approximate_entropy(series.batch(), points, number(r, "r", 0)));
  });
}

void c3(const khiva_array* tss, const long* lag, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::real, [&](const Series& series) {
    const std::int64_t step = whole(lag, "lag", 0);
    return series.length() > 2 * step ? features::c3(series.batch(), step)
                                      : circular_c3(series, step);
  });
}

void cid_ce(const khiva_array* tss, const bool* z_normalize, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::real, [&](const Series& series) {
    return features::cid_ce(series.batch(), flag(z_normalize, "z_normalize"));
  });
}

void energy_ratio_by_chunks(const khiva_array* tss, const long* num_segments,
                            const long* segment_focus, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::real, [&](const Series& series) {
    const std::int64_t segments = whole(num_segments, "num_segments", 1, series.length());
    const std::int64_t focus = whole(segment_focus, "segment_focus", 0, segments - 1);
    const std::int64_t size = series.length() / segments;
    Values energy = features::abs_energy(series.part(focus * size, size));
    const Values total = features::abs_energy(series.batch());
    for (std::size_t i = 0; i < energy.size(); ++i) energy[i] /= total[i];
    return energy;
  });
}

void first_location_of_maximum(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::real, features::first_location_of_maximum);
}

void first_location_of_minimum(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::real, features::first_location_of_minimum);
}

void friedrich_coefficients(const khiva_array* tss, const int* m, const float* r,
                            khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] {
    const Series series(tss);
    const std::int64_t degree = friedrich_degree(series, m, 0);
    const Dims dims = series.rows_each(degree + 1);
    features::Names names;
    for (std::int64_t i = 0; i <= degree; ++i) {
      names.push_back(fmt::format("friedrich_coefficients__coeff_{}__m_{}__r_{}", i, degree,
                                  bin_count(r, "r")));
    }
    return series.real(dims, features::extract(series.batch(), names).values.values);
  });
}

void index_mass_quantile(const khiva_array* tss, const float* q, khiva_array* result,
                         KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::real, [&](const Series& series) {
    double share = number(q, "q", 0, 1);
    // In f32 a share reaches q as soon as it rounds to q, so a tenth reaches 0.1f.
    if (series.real_type() == KHIVA_F32) share = (share + std::nextafter(*q, 0.0F)) / 2;
    return features::index_mass_quantile(series.batch(), share);
  });
}

void last_location_of_maximum(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::real, features::last_location_of_maximum);
}

void last_location_of_minimum(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::real, features::last_location_of_minimum);
}

void local_maximals(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] {
    const Series series(tss);
    const std::int64_t n = series.length();
    const Values x = series.values();
    Values marks = features::local_maxima(series.batch()).values;
    for (std::int64_t first = 0, last = n - 1; first < std::ssize(x); first += n, last += n) {
      if (std::isnan(marks[first])) continue;
      if (n > 1) marks[last] = x[last] > x[last - 1] && x[last] > x[first] ? 1 : 0;
      marks[first] = x[first] > 0 ? 1 : 0;
    }
    return Array(series.type(), series.dims(), marks);
  });
}

void longest_strike_above_mean(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::input_type, features::longest_strike_above_mean);
}

void longest_strike_below_mean(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::input_type, features::longest_strike_below_mean);
}

void max_langevin_fixed_point(const khiva_array* tss, const int* m, const float* r,
                              khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::real, [&](const Series& series) {
    return features::max_langevin_fixed_point(series.batch(), friedrich_degree(series, m, 1),
                                              bin_count(r, "r"));
  });
}

void mean_absolute_change(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::real, [](const Series& series) {
    return over_length(features::absolute_sum_of_changes(series.batch()), series, 1);
  });
}

void mean_change(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::real, [](const Series& series) {
    series.require_length(2);
    return over_length(features::mean_change(series.batch()), series, series.length() - 1);
  });
}

void mean_second_derivative_central(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::real, [](const Series& series) {
    series.require_length(3);
    return over_length(features::mean_second_derivative_central(series.batch()), series,
                       series.length() - 2);
  });
}

void number_crossing_m(const khiva_array* tss, const int* m, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::input_type, [&](const Series& series) {
    return features::number_crossing_m(series.batch(), deref(m, "m"));
  });
}

void number_peaks(const khiva_array* tss, const int* n, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::input_type, [&](const Series& series) {
    return features::number_peaks(series.batch(), whole(n, "n", 1));
  });
}

void time_reversal_asymmetry_statistic(const khiva_array* tss, const int* lag, khiva_array* result,
                                       KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::real, [&](const Series& series) {
    return features::time_reversal_asymmetry_statistic(
        series.batch(), whole(lag, "lag", 0, (series.length() - 1) / 2));
  });
}
