#pragma once

// Features of where values lie and how neighbors differ.

#include "kernels/features/series.h"

KALTA_BEGIN

KALTA_FN double crossings_of(Team team, Series s, double level) {
  double count = 0;
  KALTA_FOR_VECTOR(team, i, s.size - 1, reduction(+ : count)) {
    count += fabs((s.values[i] > level ? 1.0 : 0.0) - (s.values[i + 1] > level ? 1.0 : 0.0));
  }
  return team_sum(team, count);
}

/// The highest of the `support` values on each side comes from a table of maxima, whose span
/// doubles in each round. Work: 2n.
KALTA_FN double peaks_of(Team team, Series s, i64 support) {
  if (2 * support >= s.size) return 0;
  KALTA_GLOBAL const double* highest = s.values;
  for (i64 span = 1, round = 0; span < support; ++round) {
    const i64 added = min(span, support - span);
    KALTA_GLOBAL double* next = s.work + round % 2 * s.size;
    span += added;
    KALTA_FOR_LANES(team, i, s.size - span + 1) next[i] = max(highest[i], highest[i + added]);
    team_barrier();
    highest = next;
  }
  double count = 0;
  KALTA_FOR_VECTOR(team, i, s.size - 2 * support, reduction(+ : count)) {
    count += s.values[i + support] > max(highest[i], highest[i + support + 1]) ? 1.0 : 0.0;
  }
  return team_sum(team, count);
}

/// The longest run above the mean if `side` is 1, and below it if -1. A lane follows each run that
/// begins in its share to the end.
KALTA_FN double strike_of(Team team, Series s, double side) {
  const double mean = side * mean_of(s.moments);
  const Share share = lane_share(team, s.size);
  i64 i = share.begin;
  while (i > 0 && i < share.end && side * s.values[i - 1] > mean) ++i;
  i64 run = 0;
  i64 longest = 0;
  for (; i < share.end || (run > 0 && i < s.size); ++i) {
    run = (run + 1) & -(i64)(side * s.values[i] > mean);
    longest = max(longest, run);
  }
  return team_max(team, (double)longest);
}

KALTA_FN void find_extremes(Team team, Series s, double* results) {
  const double n = s.moments.count;
  KALTA_FOR_EACH(low, 2) {
    const double extreme = low ? s.moments.low : s.moments.high;
    i64 first = s.size;
    i64 last = 0;
    KALTA_FOR_VECTOR(team, i, s.size, reduction(min : first) reduction(max : last)) {
      const bool found = s.values[i] == extreme;
      first = min(first, found ? i : s.size);
      last = max(last, found ? i : (i64)0);
    }
    const double from = team_min(team, (double)first);
    const double to = team_max(team, (double)last);
    results[extremes_first_high + low] = from / n;
    results[extremes_last_high + low] = (to + 1) / n;
    results[extremes_high_repeats + low] = from < to;
  }
}

/// Leaves the running sums of the absolute values in the work. Work: n.
KALTA_FN void accumulate_mass(Team team, Series s) {
  const Share share = lane_share(team, s.size);
  double sum = 0;
  for (i64 i = share.begin; i < share.end; ++i) {
    sum += fabs(s.values[i]);
    s.work[i] = sum;
  }
  const double before = team_sum_before(team, sum);
  for (i64 i = share.begin; team.lane > 0 && i < share.end; ++i) s.work[i] += before;
  team_barrier();
}

KALTA_FN double mass_quantile_of(Series s, double q) {
  const double total = s.work[s.size - 1];
  if (total == 0) return NAN;
  i64 low = 0;
  for (i64 high = s.size - 1; low < high;) {
    const i64 middle = (low + high) / 2;
    if (s.work[middle] / total >= q) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return (double)(low + 1) / s.moments.count;
}

KALTA_FN double chunk_energy_of(Team team, Series s, i64 segments, i64 focus) {
  const i64 longer = s.size % segments;
  KALTA_GLOBAL const double* first = s.values + focus * (s.size / segments) + min(focus, longer);
  return team_dot(team, first, first, s.size / segments + (focus < longer)) / s.moments.energy;
}

KALTA_FN void measure_changes(Team team, Series s, double* results) {
  const double per_unit = s.moments.per_unit;
  double sum = 0;
  double squares = 0;
  KALTA_FOR_VECTOR(team, i, s.size - 1, reduction(+ : sum, squares)) {
    const double change = (s.values[i + 1] - s.values[i]) * per_unit;
    sum += fabs(change);
    squares += change * change;
  }
  squares = team_sum(team, squares);
  results[changes_norm] = sqrt(squares) * s.moments.unit;
  results[changes_normalized_norm] = squares == 0 ? 0.0 : sqrt(squares / s.moments.second);
  results[changes_sum] = team_sum(team, sum) * s.moments.unit;
  results[changes_mean] = results[changes_sum] / (s.moments.count - 1);
}

KALTA_FN void measure_triples(Team team, Series s, i64 lag, double* results) {
  const i64 terms = s.size - 2 * lag;
  double product = 0;
  double asymmetry = 0;
  KALTA_FOR_VECTOR(team, i, terms, reduction(+ : product, asymmetry)) {
    const double a = s.values[i];
    const double b = s.values[i + lag];
    const double c = s.values[i + 2 * lag];
    product += a * b * c;
    asymmetry += b * (c - a) * (c + a);
  }
  results[triples_product] = team_sum(team, product) / (double)max(terms, (i64)1);
  results[triples_asymmetry] = team_sum(team, asymmetry) / (double)max(terms, (i64)1);
}

KALTA_FN void mark_local_maxima(Team team, Task task) {
  const bool usable = team_moments(team, task.values, task.size).usable;
  KALTA_FOR_LANES(team, i, task.size) {
    const bool is_peak =
        i > 0 && i + 1 < task.size && task.values[i] > max(task.values[i - 1], task.values[i + 1]);
    task.out[i] = usable ? (double)is_peak : (double)NAN;
  }
}

KALTA_END
