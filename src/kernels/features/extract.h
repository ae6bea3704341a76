#pragma once

// The kernel that carries out a plan (plan.h) on one series.

#include "kernels/features/correlation.h"
#include "kernels/features/distribution.h"
#include "kernels/features/entropy.h"
#include "kernels/features/langevin.h"
#include "kernels/features/sequence.h"
#include "kernels/features/spectrum.h"
#include "kernels/features/trend.h"
#include "kernels/features/wavelets.h"

KALTA_BEGIN

typedef struct Step {
  i32 calculator;
  double a;
  double b;
  double highest_argument;
  /// That of its first column.
  i32 selector;
} Step;

/// The team's part of a step. It fills `results`, or leaves them in the work.
KALTA_FN void calculate(Team team, Series s, Step step, double* results) {
  const i64 a = (i64)fmin(fmax(step.a, 0.0), 0x1p60);
  const i64 b = (i64)fmin(fmax(step.b, 0.0), 0x1p60);
  switch (step.calculator) {
    case calc_binned_entropy:
      results[0] = binned_entropy_of(team, s, a);
      break;
    case calc_raw_moment:
      results[0] = raw_moment_of(team, s, (i32)step.a);
      break;
    case calc_count:
      results[0] = count_of(team, s, step.selector, step.a, step.b);
      break;
    case calc_crossings:
      results[0] = crossings_of(team, s, step.a);
      break;
    case calc_peaks:
      results[0] = peaks_of(team, s, a);
      break;
    case calc_strike:
      results[0] = strike_of(team, s, step.selector == strike_above ? 1 : -1);
      break;
    case calc_repeats:
      find_repeats(team, s, results);
      break;
    case calc_extremes:
      find_extremes(team, s, results);
      break;
    case calc_mass:
      accumulate_mass(team, s);
      break;
    case calc_chunk_energy:
      results[0] = chunk_energy_of(team, s, a, b);
      break;
    case calc_changes:
      measure_changes(team, s, results);
      break;
    case calc_triples:
      measure_triples(team, s, a, results);
      break;
    case calc_trend:
      fit_trend(team, s, a, (i32)b, results);
      break;
    case calc_aggregate_autocorrelation:
      results[0] = aggregate_autocorrelation_of(team, s, a, (i32)b);
      break;
    case calc_partial_autocorrelation:
      find_partial_autocorrelations(team, s, (i64)step.highest_argument);
      break;
    case calc_ljung_box:
      results[0] = ljung_box_of(team, s, a);
      break;
    case calc_entropy:
      measure_entropies(team, s, a, step.b, results);
      break;
    case calc_friedrich:
      fit_drift(team, s, a, b);
      break;
    case calc_spectrum_shape:
      measure_spectrum(team, s, results);
      break;
    case calc_welch:
      results[0] = welch_density_of(team, s, a, b);
      break;
    case calc_wavelet:
      if (b == 0) sample_ricker(team, s, step.a);
      break;
    case calc_wavelet_peaks:
      results[0] = wavelet_peaks_of(team, s, a);
      break;
    default:
      break;
  }
}

/// A wavelet's table holds the number of taps, the middle one and the taps. Without one, they are
/// in the work.
KALTA_FN double wavelet_coefficient_of(Series s, Step step, KALTA_GLOBAL const double* plan,
                                       i64 at) {
  KALTA_GLOBAL const double* table = plan + (i64)step.b;
  const bool tabled = step.b > 0;
  const i64 taps = tabled ? (i64)table[0] : ricker_points(step.a, s.size);
  return convolution_at(s, tabled ? table + 2 : s.work, taps,
                        tabled ? (i64)table[1] : (taps - 1) / 2, at);
}

/// One lane's part: the value of one column.
KALTA_FN double pick(Series s, Step step, KALTA_GLOBAL const double* plan, const double* results,
                     i32 selector, double argument) {
  switch (step.calculator) {
    case calc_summary:
      return summary_of(s, selector, argument);
    case calc_median:
      return quantile_of(s.sorted, s.size, 0.5);
    case calc_quantile:
      return quantile_of(s.sorted, s.size, argument);
    case calc_symmetry:
      return looks_symmetric(s, argument);
    case calc_count:
    case calc_strike:
      return results[0];
    case calc_mass:
      return mass_quantile_of(s, argument);
    case calc_trend:
      return selector == trend_pvalue ? trend_p_value(results) : results[selector];
    case calc_autocorrelation:
      return autocorrelation_at(s, (i64)argument);
    case calc_partial_autocorrelation: {
      const i64 end = selector == partial_to_end ? s.size : s.size < 4 ? 0 : s.size / 2;
      return (i64)argument < end ? s.work[(i64)argument] : (double)NAN;
    }
    case calc_friedrich:
      if (selector == friedrich_fixed_point) return s.work[(i64)step.a + 1];
      return argument > step.a ? (double)NAN : s.work[(i64)(step.a - argument)];
    case calc_fourier_term:
      return fourier_term_of(s, selector, (i64)argument);
    case calc_wavelet:
      return wavelet_coefficient_of(s, step, plan, (i64)argument);
    default:
      return results[selector];
  }
}

KALTA_FN void extract_features(Team team, Task task) {
  KALTA_GLOBAL const double* plan = task.parameters;
  const Series s = prepare_series(team, task, (i32)plan[0], (i64)plan[1]);
  KALTA_GLOBAL const double* next = plan + plan_header_size;
  for (i32 number = 0; number < min((i32)plan[2], task.pass.end_step); ++number) {
    KALTA_GLOBAL const double* columns = next + step_header_size;
    const i64 column_count = (i64)next[1];
    const Step step = {(i32)next[0], next[2], next[3], next[4], (i32)columns[1]};
    next = columns + column_count * column_size;
    if (number < task.pass.first_step) continue;
    double results[max_results];
    if (s.moments.usable) calculate(team, s, step, results);
    const bool adds_up = step.calculator == calc_wavelet_peaks && task.pass.part > 0;
    KALTA_FOR_LANES(team, k, column_count) {
      KALTA_GLOBAL const double* column = columns + k * column_size;
      const i32 selector = (i32)column[1];
      const bool is_known =
          s.moments.usable || (step.calculator == calc_summary && selector == summary_length);
      const double value =
          is_known ? pick(s, step, plan, results, selector, column[2]) : (double)NAN;
      KALTA_GLOBAL double* out = task.out + (i64)column[0];
      *out = adds_up ? *out + value : value;
    }
    team_barrier();  // The next step may reuse the work.
  }
}

KALTA_END
