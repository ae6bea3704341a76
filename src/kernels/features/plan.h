#pragma once

// How the host tells the kernel which features to compute. A step is one calculation by the whole
// team, from which any number of columns are then picked. The kernel's parameters are:
//
//   the shared stages, the highest lag of autocovariance, the number of steps
//   for each step: its calculator, number of columns, a, b and the highest argument of a column
//     for each of its columns: the place in the row, the selector and the argument
//   tables, which a step finds through b

#include "kernels/prelude.h"

KALTA_BEGIN

enum { plan_header_size = 3, step_header_size = 5, column_size = 3 };

/// What is worked out once for all the steps. The moments always are.
enum Stage {
  stage_centred = 1,
  stage_sorted = 2,
  stage_order = 4,
  stage_spectrum = 8,
  stage_lags = 16
};

enum Calculator {
  calc_summary,
  calc_median,
  calc_quantile,
  calc_symmetry,
  calc_binned_entropy,
  calc_raw_moment,
  calc_count,
  calc_crossings,
  calc_peaks,
  calc_strike,
  calc_repeats,
  calc_extremes,
  calc_mass,
  calc_chunk_energy,
  calc_changes,
  calc_triples,
  calc_trend,
  calc_autocorrelation,
  calc_aggregate_autocorrelation,
  calc_partial_autocorrelation,
  calc_ljung_box,
  calc_entropy,
  calc_friedrich,
  calc_fourier_term,
  calc_spectrum_shape,
  calc_welch,
  calc_wavelet,
  calc_wavelet_peaks
};

// The selectors of each calculator that has several.
enum Summary {
  summary_length,
  summary_sum,
  summary_mean,
  summary_minimum,
  summary_maximum,
  summary_absolute_maximum,
  summary_variance,
  summary_deviation,
  summary_sample_deviation,
  summary_variation,
  summary_skewness,
  summary_kurtosis,
  summary_energy,
  summary_root_mean_square,
  summary_variance_is_larger,
  summary_deviation_is_large,
  summary_mean_change,
  summary_second_derivative
};
enum Count {
  count_over_mean,
  count_under_mean,
  count_share_from,
  count_share_up_to,
  count_equal,
  count_in_range,
  count_share_beyond
};
enum Strike { strike_above, strike_below };
enum Repeats {
  repeats_any,
  repeats_distinct_share,
  repeats_value_share,
  repeats_point_share,
  repeats_value_sum,
  repeats_point_sum
};
enum Extremes {
  extremes_first_high,
  extremes_first_low,
  extremes_last_high,
  extremes_last_low,
  extremes_high_repeats,
  extremes_low_repeats
};
enum Changes { changes_norm, changes_normalized_norm, changes_sum, changes_mean };
enum Triples { triples_product, triples_asymmetry };
enum Trend { trend_slope, trend_intercept, trend_rvalue, trend_pvalue, trend_stderr };
enum Partial { partial_to_half, partial_to_end };
enum Entropy { entropy_approximate, entropy_sample };
enum Friedrich { friedrich_coefficient, friedrich_fixed_point };
enum Term { term_real, term_imaginary, term_magnitude, term_angle };
enum Shape { shape_centroid, shape_variance, shape_skew, shape_kurtosis };

enum Aggregate {
  aggregate_mean,
  aggregate_median,
  aggregate_minimum,
  aggregate_maximum,
  aggregate_deviation,
  aggregate_variance
};

/// The most results that a step hands to its columns without using memory.
enum { max_results = 6 };

KALTA_END
