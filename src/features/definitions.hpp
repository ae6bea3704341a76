#pragma once

// Each feature's name, parameters and usual values, which are those of tsfresh 0.21 (MIT licence).

#include <array>
#include <string_view>

#include "features/plan.hpp"

namespace kalta::features {

/// Which field of a Request a parameter sets. One that sets `nothing` only belongs in the name.
enum class Slot { nothing, selector, argument, a, b };

/// In a list, | separates the items, and a..b stands for the whole numbers from a to b.
struct Domain {
  bool is_whole = false;
  double lowest = 0;
  double highest = 0;
  /// If not empty, the value is one of these words and stands for its place among them.
  std::string_view words;
};

struct Parameter {
  std::string_view name;
  Slot slot = Slot::nothing;
  Domain domain;
  /// The list of values that the sets use.
  std::string_view usual;
  /// If not empty, the parameter may be left out and then has this value.
  std::string_view fallback;
};

enum class Set { minimal, efficient, comprehensive };

struct Definition {
  std::string_view name;
  kernels::Calculator calculator;
  int selector = 0;
  /// In the order of a column's name.
  std::array<Parameter, 4> parameters;
  /// The smallest set that holds it.
  Set set = Set::efficient;
  /// Whether the usual values go together in order, and not in every combination.
  bool is_zipped = false;
};

namespace definition {

using namespace kernels;
using enum Slot;

constexpr Domain whole(double lowest, double highest = 1e9) { return {true, lowest, highest}; }
constexpr Domain number(double lowest = -INFINITY, double highest = INFINITY) {
  return {false, lowest, highest};
}
constexpr Domain one_of(std::string_view words) { return {.words = words}; }

// The words are in the order of the enumerations in kernels/features/plan.h.
constexpr Domain aggregates = one_of("mean|median|min|max|std|var");
constexpr Domain trends = one_of("slope|intercept|rvalue|pvalue|stderr");
constexpr Parameter deciles = {"q", argument, number(0, 1), "0.1|0.2|0.3|0.4|0.6|0.7|0.8|0.9"};
constexpr Parameter degree = {"m", a, whole(1, highest_degree), "3"};
constexpr Parameter bins = {"r", b, whole(1, most_bins), "30"};
constexpr Parameter short_lags = {"lag", a, whole(0), "1..3"};
constexpr Parameter first_lags = {"lag", argument, whole(0), "0..9"};
/// The multiples of 0.05, as Python prints them.
constexpr std::string_view twentieths =
    "0.0|0.05|0.1|0.15000000000000002|0.2|0.25|0.30000000000000004|0.35000000000000003|0.4|0.45|"
    "0.5|0.55|0.6000000000000001|0.65|0.7000000000000001|0.75|0.8|0.8500000000000001|0.9|"
    "0.9500000000000001";

// clang-format off
constexpr Definition all[] = {
    {"length", calc_summary, summary_length, {}, Set::minimal},
    {"sum_values", calc_summary, summary_sum, {}, Set::minimal},
    {"mean", calc_summary, summary_mean, {}, Set::minimal},
    {"median", calc_median, 0, {}, Set::minimal},
    {"minimum", calc_summary, summary_minimum, {}, Set::minimal},
    {"maximum", calc_summary, summary_maximum, {}, Set::minimal},
    {"absolute_maximum", calc_summary, summary_absolute_maximum, {}, Set::minimal},
    {"variance", calc_summary, summary_variance, {}, Set::minimal},
    {"standard_deviation", calc_summary, summary_deviation, {}, Set::minimal},
    {"root_mean_square", calc_summary, summary_root_mean_square, {}, Set::minimal},
    {"quantile", calc_quantile, 0, {deciles}},
    {"variation_coefficient", calc_summary, summary_variation},
    {"skewness", calc_summary, summary_skewness},
    {"kurtosis", calc_summary, summary_kurtosis},
    {"abs_energy", calc_summary, summary_energy},
    {"variance_larger_than_standard_deviation", calc_summary, summary_variance_is_larger},
    {"large_standard_deviation", calc_summary, summary_deviation_is_large,
     {{{"r", argument, number(), twentieths.substr(4)}}}},
    {"symmetry_looking", calc_symmetry, 0, {{{"r", argument, number(), twentieths}}}},
    {"binned_entropy", calc_binned_entropy, 0, {{{"max_bins", a, whole(1, most_bins), "10"}}}},

    {"count_above_mean", calc_count, count_over_mean},
    {"count_below_mean", calc_count, count_under_mean},
    {"count_above", calc_count, count_share_from, {{{"t", a, number(), "0"}}}},
    {"count_below", calc_count, count_share_up_to, {{{"t", a, number(), "0"}}}},
    {"value_count", calc_count, count_equal, {{{"value", a, number(), "0|1|-1"}}}},
    {"range_count", calc_count, count_in_range,
     {{{"max", b, number(), "1|0|1000000000000.0"}, {"min", a, number(), "-1|-1000000000000.0|0"}}},
     Set::efficient, true},
    {"ratio_beyond_r_sigma", calc_count, count_share_beyond,
     {{{"r", a, number(0, 1e300), "0.5|1|1.5|2|2.5|3|5|6|7|10"}}}},
    {"number_crossing_m", calc_crossings, 0, {{{"m", a, number(), "0|-1|1"}}}},
    {"number_peaks", calc_peaks, 0, {{{"n", a, whole(1), "1|3|5|10|50"}}}},
    {"longest_strike_above_mean", calc_strike, strike_above},
    {"longest_strike_below_mean", calc_strike, strike_below},

    {"has_duplicate", calc_repeats, repeats_any},
    {"has_duplicate_max", calc_extremes, extremes_high_repeats},
    {"has_duplicate_min", calc_extremes, extremes_low_repeats},
    {"ratio_value_number_to_time_series_length", calc_repeats, repeats_distinct_share},
    {"percentage_of_reoccurring_values_to_all_values", calc_repeats, repeats_value_share},
    {"percentage_of_reoccurring_datapoints_to_all_datapoints", calc_repeats, repeats_point_share},
    {"sum_of_reoccurring_values", calc_repeats, repeats_value_sum},
    {"sum_of_reoccurring_data_points", calc_repeats, repeats_point_sum},

    {"first_location_of_maximum", calc_extremes, extremes_first_high},
    {"first_location_of_minimum", calc_extremes, extremes_first_low},
    {"last_location_of_maximum", calc_extremes, extremes_last_high},
    {"last_location_of_minimum", calc_extremes, extremes_last_low},
    {"index_mass_quantile", calc_mass, 0, {deciles}},
    {"energy_ratio_by_chunks", calc_chunk_energy, 0,
     {{{"num_segments", a, whole(1), "10"}, {"segment_focus", b, whole(0), "0..9"}}}},

    {"absolute_sum_of_changes", calc_changes, changes_sum},
    {"mean_abs_change", calc_changes, changes_mean},
    {"mean_change", calc_summary, summary_mean_change},
    {"mean_second_derivative_central", calc_summary, summary_second_derivative},
    {"cid_ce", calc_changes, 0, {{{"normalize", selector, one_of("False|True"), "True|False"}}}},
    {"linear_trend", calc_trend, 0,
     {{{"attr", selector, trends, R"("pvalue"|"rvalue"|"intercept"|"slope"|"stderr")"}}}},
    {"agg_linear_trend", calc_trend, 0,
     {{{"attr", selector, trends, R"("rvalue"|"intercept"|"slope"|"stderr")"},
       {"chunk_len", a, whole(1), "5|10|50"},
       {"f_agg", b, aggregates, R"("max"|"min"|"mean"|"var")"}}}},

    {"autocorrelation", calc_autocorrelation, 0, {first_lags}},
    {"agg_autocorrelation", calc_aggregate_autocorrelation, 0,
     {{{"f_agg", b, aggregates, R"("mean"|"median"|"var")"}, {"maxlag", a, whole(1), "40"}}}},
    {"partial_autocorrelation", calc_partial_autocorrelation, partial_to_half, {first_lags}},
    {"c3", calc_triples, triples_product, {short_lags}},
    {"time_reversal_asymmetry_statistic", calc_triples, triples_asymmetry, {short_lags}},
    {"approximate_entropy", calc_entropy, entropy_approximate,
     {{{"m", a, whole(1, longest_template), "2"}, {"r", b, number(0, 1e300), "0.1|0.3|0.5|0.7|0.9"}}},
     Set::comprehensive},
    {"sample_entropy", calc_entropy, entropy_sample,
     {{{"m", a, whole(0, longest_template), "", "2"}, {"r", b, number(0, 1e300), "", "0.2"}}},
     Set::comprehensive},
    {"friedrich_coefficients", calc_friedrich, friedrich_coefficient,
     {{{"coeff", argument, whole(0), "0..3"}, degree, bins}}},
    {"max_langevin_fixed_point", calc_friedrich, friedrich_fixed_point, {degree, bins}},

    {"fft_coefficient", calc_fourier_term, 0,
     {{{"attr", selector, one_of("real|imag|abs|angle"), R"("real"|"imag"|"abs"|"angle")"},
       {"coeff", argument, whole(0), "0..99"}}}},
    {"fft_aggregated", calc_spectrum_shape, 0,
     {{{"aggtype", selector, one_of("centroid|variance|skew|kurtosis"),
        R"("centroid"|"variance"|"skew"|"kurtosis")"}}}},
    {"spkt_welch_density", calc_welch, 0,
     {{{"coeff", a, whole(0), "2|5|8"}, {"nperseg", b, whole(1), "", "256"}}}},
    {"cwt_coefficients", calc_wavelet, 0,
     {{{"coeff", argument, whole(0), "0..14"},
       {"w", a, number(0.1, most_bins), "2|5|10|20"},
       {"wavelet", b, one_of("ricker|mexh"), "", "mexh"},
       {"widths", nothing, {}, "(2, 5, 10, 20)", "any"}}}},
    {"number_cwt_peaks", calc_wavelet_peaks, 0, {{{"n", a, whole(1, 10'000), "1|5"}}}},
};
// clang-format on

}  // namespace definition
}  // namespace kalta::features
