// Features that do not depend on the order of the samples.

#include <algorithm>
#include <cmath>
#include <limits>

#include "feature.hpp"
#include "kalta/features.hpp"

using namespace khiva;
namespace features = kalta::features;

namespace {

/// Kalta answers NaN for a series with a gap, which b8 and u32 cannot hold. These features of the
/// other samples mean the same.
kalta::Batch without_gaps(const Series& series) {
  kalta::Batch kept;
  for (std::int64_t column = 0; column < series.count(); ++column) {
    for (const double value : series[column].to_float64()) {
      if (std::isfinite(value)) kept.values.push_back(value);
    }
    kept.starts.push_back(std::ssize(kept.values));
  }
  return kept;
}

void of_repeats(Call call, const khiva_array* tss, const bool* is_sorted, khiva_array* result,
                Gives gives, PlainFeature compute) {
  feature(call, tss, result, gives, [&](const Series& series) {
    flag(is_sorted, "is_sorted");
    return compute(series.batch(), {});
  });
}

}  // namespace

void abs_energy(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::sum, features::abs_energy);
}

void binned_entropy(const khiva_array* tss, const int* max_bins, khiva_array* result,
                    KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::real, [&](const Series& series) {
    return features::binned_entropy(series.batch(), whole(max_bins, "max_bins", 1));
  });
}

void count_above_mean(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::u32, features::count_above_mean);
}

void count_below_mean(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::u32, features::count_below_mean);
}

void has_duplicates(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::b8,
          [](const Series& series) { return features::has_duplicate(without_gaps(series)); });
}

void has_duplicate_max(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::b8,
          [](const Series& series) { return features::has_duplicate_max(without_gaps(series)); });
}

void has_duplicate_min(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::b8,
          [](const Series& series) { return features::has_duplicate_min(without_gaps(series)); });
}

void kurtosis(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::real, features::kurtosis);
}

void large_standard_deviation(const khiva_array* tss, const float* r, khiva_array* result,
                              KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::b8, [&](const Series& series) {
    return features::large_standard_deviation(series.batch(), number(r, "r"));
  });
}

void length(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] {
    const Series series(tss);
    return exactly(KHIVA_S32, series.one_each(),
                   Values(series.count(), static_cast<double>(series.length())));
  });
}

void maximum(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::input_type, features::maximum);
}

void mean(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::real, features::mean);
}

void median(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::real, features::median);
}

void minimum(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::input_type, features::minimum);
}

// Khiva has these two names the other way round from tsfresh.
void percentage_of_reoccurring_datapoints_to_all_datapoints(const khiva_array* tss,
                                                            const bool* is_sorted,
                                                            khiva_array* result, KHIVA_STATUS) {
  of_repeats(KHIVA_CALL, tss, is_sorted, result, Gives::real,
             features::percentage_of_reoccurring_values_to_all_values);
}

void percentage_of_reoccurring_values_to_all_values(const khiva_array* tss, const bool* is_sorted,
                                                    khiva_array* result, KHIVA_STATUS) {
  of_repeats(KHIVA_CALL, tss, is_sorted, result, Gives::real,
             features::percentage_of_reoccurring_datapoints_to_all_datapoints);
}

void range_count(const khiva_array* tss, const float* min, const float* max, khiva_array* result,
                 KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::sum, [&](const Series& series) {
    constexpr double largest = std::numeric_limits<double>::max();
    const double least = std::min(std::nextafter(number(min, "min"), infinity), largest);
    return features::range_count(series.batch(), least,
                                 std::clamp(number(max, "max"), least, largest));
  });
}

void ratio_beyond_r_sigma(const khiva_array* tss, const float* r, khiva_array* result,
                          KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::real, [&](const Series& series) {
    return features::ratio_beyond_r_sigma(series.batch(), number(r, "r"));
  });
}

void ratio_value_number_to_time_series_length(const khiva_array* tss, khiva_array* result,
                                              KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::real, features::ratio_value_number_to_time_series_length);
}

void sample_entropy(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] {
    const Series series(tss);
    // Khiva compares single samples, which are the templates of 0 + 1 points.
    return series.real(series.one_each(), features::sample_entropy(series.batch(), 0, 0.2));
  });
}

void skewness(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::real, features::skewness);
}

void standard_deviation(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::real, features::standard_deviation);
}

void sum_of_reoccurring_datapoints(const khiva_array* tss, const bool* is_sorted,
                                   khiva_array* result, KHIVA_STATUS) {
  of_repeats(KHIVA_CALL, tss, is_sorted, result, Gives::input_type,
             features::sum_of_reoccurring_data_points);
}

void sum_of_reoccurring_values(const khiva_array* tss, const bool* is_sorted, khiva_array* result,
                               KHIVA_STATUS) {
  of_repeats(KHIVA_CALL, tss, is_sorted, result, Gives::input_type,
             features::sum_of_reoccurring_values);
}

void sum_values(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::sum, features::sum_values);
}

void symmetry_looking(const khiva_array* tss, const float* r, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::b8, [&](const Series& series) {
    return features::symmetry_looking(series.batch(), number(r, "r"));
  });
}

void value_count(const khiva_array* tss, const float* v, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::u32, [&](const Series& series) {
    return features::value_count(without_gaps(series), number(v, "v"));
  });
}

void variance(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::real, features::variance);
}

void variance_larger_than_standard_deviation(const khiva_array* tss, khiva_array* result,
                                             KHIVA_STATUS) {
  feature(KHIVA_CALL, tss, result, Gives::b8, features::variance_larger_than_standard_deviation);
}
