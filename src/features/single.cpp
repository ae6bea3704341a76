// The features one at a time, each as a column of extract.

#include <fmt/core.h>

#include "features/extract.hpp"
#include "kalta/features.hpp"

namespace kalta::features {

Values length(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "length", execution);
}

Values sum_values(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "sum_values", execution);
}

Values mean(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "mean", execution);
}

Values median(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "median", execution);
}

Values minimum(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "minimum", execution);
}

Values maximum(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "maximum", execution);
}

Values absolute_maximum(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "absolute_maximum", execution);
}

Values quantile(const BatchView& rows, double q, const Execution& execution) {
  return extract_column(rows, fmt::format("quantile__q_{}", q), execution);
}

Values variance(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "variance", execution);
}

Values standard_deviation(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "standard_deviation", execution);
}

Values variation_coefficient(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "variation_coefficient", execution);
}

Values skewness(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "skewness", execution);
}

Values kurtosis(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "kurtosis", execution);
}

Values abs_energy(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "abs_energy", execution);
}

Values root_mean_square(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "root_mean_square", execution);
}

Values variance_larger_than_standard_deviation(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "variance_larger_than_standard_deviation", execution);
}

Values large_standard_deviation(const BatchView& rows, double r, const Execution& execution) {
  return extract_column(rows, fmt::format("large_standard_deviation__r_{}", r), execution);
}

Values symmetry_looking(const BatchView& rows, double r, const Execution& execution) {
  return extract_column(rows, fmt::format("symmetry_looking__r_{}", r), execution);
}

Values binned_entropy(const BatchView& rows, std::int64_t max_bins, const Execution& execution) {
  return extract_column(rows, fmt::format("binned_entropy__max_bins_{}", max_bins), execution);
}

Values count_above_mean(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "count_above_mean", execution);
}

Values count_below_mean(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "count_below_mean", execution);
}

Values count_above(const BatchView& rows, double t, const Execution& execution) {
  return extract_column(rows, fmt::format("count_above__t_{}", t), execution);
}

Values count_below(const BatchView& rows, double t, const Execution& execution) {
  return extract_column(rows, fmt::format("count_below__t_{}", t), execution);
}

Values value_count(const BatchView& rows, double value, const Execution& execution) {
  return extract_column(rows, fmt::format("value_count__value_{}", value), execution);
}

Values range_count(const BatchView& rows, double min, double max, const Execution& execution) {
  return extract_column(rows, fmt::format("range_count__min_{}__max_{}", min, max), execution);
}

Values ratio_beyond_r_sigma(const BatchView& rows, double r, const Execution& execution) {
  return extract_column(rows, fmt::format("ratio_beyond_r_sigma__r_{}", r), execution);
}

Values number_crossing_m(const BatchView& rows, double m, const Execution& execution) {
  return extract_column(rows, fmt::format("number_crossing_m__m_{}", m), execution);
}

Values number_peaks(const BatchView& rows, std::int64_t n, const Execution& execution) {
  return extract_column(rows, fmt::format("number_peaks__n_{}", n), execution);
}

Values longest_strike_above_mean(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "longest_strike_above_mean", execution);
}

Values longest_strike_below_mean(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "longest_strike_below_mean", execution);
}

Values has_duplicate(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "has_duplicate", execution);
}

Values has_duplicate_max(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "has_duplicate_max", execution);
}

Values has_duplicate_min(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "has_duplicate_min", execution);
}

Values ratio_value_number_to_time_series_length(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "ratio_value_number_to_time_series_length", execution);
}

Values percentage_of_reoccurring_values_to_all_values(const BatchView& rows,
                                                      const Execution& execution) {
  return extract_column(rows, "percentage_of_reoccurring_values_to_all_values", execution);
}

Values percentage_of_reoccurring_datapoints_to_all_datapoints(const BatchView& rows,
                                                              const Execution& execution) {
  return extract_column(rows, "percentage_of_reoccurring_datapoints_to_all_datapoints", execution);
}

Values sum_of_reoccurring_values(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "sum_of_reoccurring_values", execution);
}

Values sum_of_reoccurring_data_points(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "sum_of_reoccurring_data_points", execution);
}

Values first_location_of_maximum(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "first_location_of_maximum", execution);
}

Values first_location_of_minimum(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "first_location_of_minimum", execution);
}

Values last_location_of_maximum(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "last_location_of_maximum", execution);
}

Values last_location_of_minimum(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "last_location_of_minimum", execution);
}

Values index_mass_quantile(const BatchView& rows, double q, const Execution& execution) {
  return extract_column(rows, fmt::format("index_mass_quantile__q_{}", q), execution);
}

Values energy_ratio_by_chunks(const BatchView& rows, std::int64_t num_segments,
                              std::int64_t segment_focus, const Execution& execution) {
  return extract_column(rows,
                        fmt::format("energy_ratio_by_chunks__num_segments_{}__segment_focus_{}",
                                    num_segments, segment_focus),
                        execution);
}

Values absolute_sum_of_changes(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "absolute_sum_of_changes", execution);
}

Values mean_abs_change(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "mean_abs_change", execution);
}

Values mean_change(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "mean_change", execution);
}

Values mean_second_derivative_central(const BatchView& rows, const Execution& execution) {
  return extract_column(rows, "mean_second_derivative_central", execution);
}

Values cid_ce(const BatchView& rows, bool normalize, const Execution& execution) {
  return extract_column(rows, fmt::format("cid_ce__normalize_{}", normalize), execution);
}

Values linear_trend(const BatchView& rows, std::string_view attr, const Execution& execution) {
  return extract_column(rows, fmt::format("linear_trend__attr_{}", attr), execution);
}

Values agg_linear_trend(const BatchView& rows, std::string_view attr, std::int64_t chunk_len,
                        std::string_view f_agg, const Execution& execution) {
  return extract_column(
      rows,
      fmt::format("agg_linear_trend__attr_{}__chunk_len_{}__f_agg_{}", attr, chunk_len, f_agg),
      execution);
}

Values autocorrelation(const BatchView& rows, std::int64_t lag, const Execution& execution) {
  return extract_column(rows, fmt::format("autocorrelation__lag_{}", lag), execution);
}

Values agg_autocorrelation(const BatchView& rows, std::string_view f_agg, std::int64_t maxlag,
                           const Execution& execution) {
  return extract_column(
      rows, fmt::format("agg_autocorrelation__f_agg_{}__maxlag_{}", f_agg, maxlag), execution);
}

Values partial_autocorrelation(const BatchView& rows, std::int64_t lag,
                               const Execution& execution) {
  return extract_column(rows, fmt::format("partial_autocorrelation__lag_{}", lag), execution);
}

Values c3(const BatchView& rows, std::int64_t lag, const Execution& execution) {
  return extract_column(rows, fmt::format("c3__lag_{}", lag), execution);
}

Values time_reversal_asymmetry_statistic(const BatchView& rows, std::int64_t lag,
                                         const Execution& execution) {
  return extract_column(rows, fmt::format("time_reversal_asymmetry_statistic__lag_{}", lag),
                        execution);
}

Values approximate_entropy(const BatchView& rows, std::int64_t m, double r,
                           const Execution& execution) {
  return extract_column(rows, fmt::format("approximate_entropy__m_{}__r_{}", m, r), execution);
}

Values sample_entropy(const BatchView& rows, std::int64_t m, double r, const Execution& execution) {
  return extract_column(rows, fmt::format("sample_entropy__m_{}__r_{}", m, r), execution);
}

Values friedrich_coefficients(const BatchView& rows, std::int64_t coeff, std::int64_t m,
                              std::int64_t r, const Execution& execution) {
  return extract_column(
      rows, fmt::format("friedrich_coefficients__coeff_{}__m_{}__r_{}", coeff, m, r), execution);
}

Values max_langevin_fixed_point(const BatchView& rows, std::int64_t m, std::int64_t r,
                                const Execution& execution) {
  return extract_column(rows, fmt::format("max_langevin_fixed_point__m_{}__r_{}", m, r), execution);
}

Values fft_coefficient(const BatchView& rows, std::string_view attr, std::int64_t coeff,
                       const Execution& execution) {
  return extract_column(rows, fmt::format("fft_coefficient__attr_{}__coeff_{}", attr, coeff),
                        execution);
}

Values fft_aggregated(const BatchView& rows, std::string_view aggtype, const Execution& execution) {
  return extract_column(rows, fmt::format("fft_aggregated__aggtype_{}", aggtype), execution);
}

Values spkt_welch_density(const BatchView& rows, std::int64_t coeff, std::int64_t nperseg,
                          const Execution& execution) {
  return extract_column(
      rows, fmt::format("spkt_welch_density__coeff_{}__nperseg_{}", coeff, nperseg), execution);
}

Values cwt_coefficients(const BatchView& rows, std::int64_t coeff, double w,
                        std::string_view wavelet, const Execution& execution) {
  return extract_column(
      rows, fmt::format("cwt_coefficients__coeff_{}__w_{}__wavelet_{}", coeff, w, wavelet),
      execution);
}

Values number_cwt_peaks(const BatchView& rows, std::int64_t n, const Execution& execution) {
  return extract_column(rows, fmt::format("number_cwt_peaks__n_{}", n), execution);
}

}  // namespace kalta::features
