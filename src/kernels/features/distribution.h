#pragma once

// Features of a series' values, whatever their order in time.

#include "kernels/features/series.h"

KALTA_BEGIN

KALTA_FN double summary_of(Series s, i32 which, double argument) {
  const Moments moments = s.moments;
  const i64 n = s.size;
  switch (which) {
    case summary_sum:
      return moments.sum;
    case summary_mean:
      return mean_of(moments);
    case summary_minimum:
      return moments.low;
    case summary_maximum:
      return moments.high;
    case summary_absolute_maximum:
      return fmax(fabs(moments.low), fabs(moments.high));
    case summary_variance:
      return variance_of(moments);
    case summary_deviation:
      return deviation_of(moments);
    case summary_sample_deviation:
      return deviation_of(moments) * sqrt(moments.count / (moments.count - 1));
    case summary_variation:
      return mean_of(moments) == 0 ? (double)NAN : deviation_of(moments) / mean_of(moments);
    case summary_skewness:
      return skewness_of(moments);
    case summary_kurtosis:
      return kurtosis_of(moments);
    case summary_energy:
      return moments.energy;
    case summary_root_mean_square:
      return sqrt(moments.energy / moments.count);
    case summary_variance_is_larger:
      return variance_of(moments) > deviation_of(moments);
    case summary_deviation_is_large:
      return deviation_of(moments) > argument * (moments.high - moments.low);
    case summary_mean_change:
      return (s.values[n - 1] - s.values[0]) / (moments.count - 1);
    case summary_second_derivative:
      if (n < 3) return NAN;
      return ((s.values[n - 1] - s.values[n - 2]) - (s.values[1] - s.values[0])) /
             (2 * (moments.count - 2));
    default:
      return moments.count;
  }
}

KALTA_FN double looks_symmetric(Series s, double r) {
  return fabs(mean_of(s.moments) - quantile_of(s.sorted, s.size, 0.5)) <
         r * (s.moments.high - s.moments.low);
}

/// The edges are rounded as NumPy's are, so that a value on one falls on the same side.
KALTA_FN double binned_entropy_of(Team team, Series s, i64 bins) {
  const double width = (s.moments.high - s.moments.low) / (double)bins;
  double entropy = 0;
  KALTA_FOR_LANES(team, bin, bins) {
    const i64 begin = rank_of(s.sorted, s.size, (double)bin * width + s.moments.low, false);
    const double upper =
        bin + 1 == bins ? (double)INFINITY : (double)(bin + 1) * width + s.moments.low;
    const double share =
        (double)(rank_of(s.sorted, s.size, upper, false) - begin) / s.moments.count;
    if (share > 0) entropy -= share * log(share);
  }
  return team_sum(team, entropy);
}

KALTA_FN double raw_moment_of(Team team, Series s, i32 order) {
  double sum = 0;
  KALTA_FOR_LANES(team, i, s.size) {
    double power = 1;
    double base = order < 0 ? 1 / s.values[i] : s.values[i];
    for (i32 rest = order; rest != 0; rest /= 2, base *= base) {
      if (rest % 2 != 0) power *= base;
    }
    sum += power;
  }
  return team_sum(team, sum) / s.moments.count;
}

/// How many values have low <= x < high or, if `closed`, low <= x <= high.
KALTA_FN double count_between(Team team, KALTA_GLOBAL const double* values, i64 size, double low,
                              double high, bool closed) {
  const double left_out = closed ? (double)NAN : high;
  double count = 0;
  KALTA_FOR_VECTOR(team, i, size, reduction(+ : count)) {
    count += ((values[i] >= low) & (values[i] <= high) & (values[i] != left_out)) ? 1.0 : 0.0;
  }
  return team_sum(team, count);
}

KALTA_FN double count_of(Team team, Series s, i32 which, double a, double b) {
  const bool from_a = which == count_share_from || which == count_equal || which == count_in_range;
  double low = from_a ? a : (double)-INFINITY;
  double high = INFINITY;
  if (which == count_over_mean || which == count_under_mean) high = mean_of(s.moments);
  if (which == count_share_up_to || which == count_equal) high = a;
  if (which == count_in_range) high = b;
  if (which == count_share_beyond) {
    high = a * sqrt(s.moments.second);
    low = -high;
  }
  const double n = s.moments.count;
  const double count =
      count_between(team, which == count_share_beyond ? s.centred : s.values, s.size, low, high,
                    which != count_under_mean && which != count_in_range);
  if (which == count_over_mean) return n - count;
  if (which == count_share_beyond) return (n - count) / n;
  return which == count_share_from || which == count_share_up_to ? count / n : count;
}

KALTA_FN void find_repeats(Team team, Series s, double* results) {
  double repeats = 0;
  double repeat_sum = 0;
  double values = 0;
  double value_sum = 0;
  KALTA_FOR_LANES(team, i, s.size - 1) {
    if (s.sorted[i] != s.sorted[i + 1]) continue;
    repeats += 1;
    repeat_sum += s.sorted[i];
    if (i > 0 && s.sorted[i] == s.sorted[i - 1]) continue;
    values += 1;
    value_sum += s.sorted[i];
  }
  repeats = team_sum(team, repeats);
  values = team_sum(team, values);
  const double n = s.moments.count;
  results[repeats_any] = repeats > 0;
  results[repeats_distinct_share] = (n - repeats) / n;
  results[repeats_value_share] = values / (n - repeats);
  results[repeats_point_share] = (repeats + values) / n;
  results[repeats_value_sum] = team_sum(team, value_sum);
  results[repeats_point_sum] = results[repeats_value_sum] + team_sum(team, repeat_sum);
}

KALTA_END
