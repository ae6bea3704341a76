#pragma once

// Wavelet coefficients, and peaks found as in Du, Kibbe and Lin, "Improved peak detection in mass
// spectrum by incorporating continuous wavelet transform-based pattern matching" (2006), with the
// settings of SciPy's find_peaks_cwt.

#include "kernels/features/series.h"
#include "kernels/poll.h"

KALTA_BEGIN

KALTA_FN i64 ricker_points(double width, i64 size) { return min((i64)ceil(10 * width), size); }

KALTA_FN double ricker_at(double width, i64 size, i64 point) {
  const double away = ((double)point - (fmin(10 * width, (double)size) - 1) / 2) / width;
  return 2 / sqrt(3 * width * sqrt(KALTA_PI)) * (1 - away * away) * exp(-away * away / 2);
}

/// Point `at` of the series' convolution with `taps`, where tap `middle` meets that point.
KALTA_FN double convolution_at(Series s, KALTA_GLOBAL const double* taps, i64 tap_count, i64 middle,
                               i64 at) {
  if (at >= s.size) return NAN;
  double sum = 0;
  for (i64 t = max(at + middle - tap_count + 1, (i64)0); t <= min(at + middle, s.size - 1); ++t) {
    sum += s.values[t] * taps[at + middle - t];
  }
  return sum;
}

/// Leaves the taps in the work. Work: n.
KALTA_FN void sample_ricker(Team team, Series s, double width) {
  KALTA_FOR_LANES(team, k, ricker_points(width, s.size)) s.work[k] = ricker_at(width, s.size, k);
  team_barrier();
}

/// A lane keeps this many sums in registers.
enum { sums_at_once = 8 };

/// `padded` is the series with zeros on both sides.
KALTA_FN void ricker_transform(Team team, Series s, KALTA_GLOBAL const double* padded, double width,
                               KALTA_GLOBAL double* out) {
  const i64 taps = ricker_points(width, s.size);
  sample_ricker(team, s, width);
  for (i64 first = team.lane; first < s.size; first += sums_at_once * team.size) {
    double sums[sums_at_once] = {0};
    KALTA_GLOBAL const double* values = padded + first + (taps - 1) / 2;
    for (i64 k = 0; k < taps; ++k, --values) {
      KALTA_FOR_EACH(u, sums_at_once) sums[u] += s.work[k] * values[u * team.size];
    }
    KALTA_FOR_EACH(u, sums_at_once) out[first + u * team.size] = sums[u];
  }
  team_barrier();
}

/// Whether the noise at `at`, the 10th percentile of the finest row around it, is at most `height`
/// in size. Counting settles that unless the two values that it lies between straddle a bound.
KALTA_FN bool stands_out(KALTA_GLOBAL const double* finest, i64 size, i64 at, double height) {
  const i64 window = (size + 19) / 20;
  const i64 begin = max(at - window / 2, (i64)0);
  const i64 count = min(at + (window + 1) / 2, size) - begin;
  const double position = 0.1 * (double)(count - 1);
  const i64 rank = (i64)position;
  i64 under = 0;
  i64 within = 0;
  for (i64 i = begin; i < begin + count; ++i) {
    under += finest[i] < -height;
    within += finest[i] <= height;
  }
  if (under > rank + 1 || within <= rank) return false;
  if (under <= rank && within > rank + 1) return true;
  double low = -INFINITY;
  double high = INFINITY;
  for (i64 i = begin; i < begin + count; ++i) {
    const bool is_low = under > rank ? finest[i] < -height : finest[i] <= height;
    low = is_low ? max(low, finest[i]) : low;
    high = is_low ? high : min(high, finest[i]);
  }
  const double share = position - (double)rank;
  return fabs(share == 0 ? low : low * (1 - share) + high * share) <= height;
}

/// The ridge lines that are still followed, each at the point where it last met a maximum; no two
/// can share one. `state` is 0 for none, or else twice the line's length plus the rows since then.
typedef struct Ridges {
  KALTA_GLOBAL double* state;
  /// Lower for an older line, which wins a tie.
  KALTA_GLOBAL double* age;
  KALTA_GLOBAL double* height;
} Ridges;

KALTA_FN Ridges ridges_at(KALTA_GLOBAL double* memory, i64 size) {
  const Ridges ridges = {memory, memory + size, memory + 2 * size};
  return ridges;
}

enum { no_maximum = -2, new_ridge = -1 };

/// The point of the line that a maximum at `at` continues, or new_ridge.
KALTA_FN i64 nearest_ridge(Ridges ridges, i64 size, i64 at, i64 reach) {
  for (i64 away = 0; away <= reach; ++away) {
    const bool left = at - away >= 0 && unboxed(ridges.state[at - away]) != 0;
    const bool right = at + away < size && unboxed(ridges.state[at + away]) != 0;
    if (left && (!right || ridges.age[at - away] <= ridges.age[at + away])) return at - away;
    if (right) return at + away;
  }
  return new_ridge;
}

/// Whether a line that has ended is a peak.
KALTA_FN bool is_peak(Ridges ridges, KALTA_GLOBAL const double* finest, i64 size, i64 at,
                      i64 widths) {
  return unboxed(ridges.state[at]) / 2 >= (widths + 3) / 4 &&
         stands_out(finest, size, at, ridges.height[at]);
}

/// Moves the lines on to `row`, and returns this lane's count of those that end as peaks.
KALTA_FN double extend_ridges(Team team, Pass pass, i64 size, KALTA_GLOBAL const double* row,
                              i64 width, i64 widths, KALTA_GLOBAL const double* finest, Ridges from,
                              Ridges to, KALTA_GLOBAL double* owners) {
  const i64 reach = width / 4;
  KALTA_FOR_LANES(team, at, size) {
    const bool is_maximum = at > 0 && at + 1 < size && row[at] > max(row[at - 1], row[at + 1]);
    owners[at] = boxed(is_maximum ? nearest_ridge(from, size, at, reach) : (i64)no_maximum);
  }
  team_barrier();
  double peaks = 0;
  KALTA_FOR_LANES(team, at, size) {
    const i64 owner = unboxed(owners[at]);
    const i64 line = owner == no_maximum ? at : owner;
    to.state[at] = boxed(0);
    if (owner == new_ridge) {
      to.state[at] = boxed(2);
      to.age[at] = (double)((widths - width) * size + at);
      to.height[at] = fabs(row[at]);
    } else if (unboxed(from.state[line]) != 0) {
      // A line takes every maximum that chose it, and goes on from the last of them.
      i64 met = 0;
      i64 last = at;
      for (i64 i = max(line - reach, (i64)0); i <= min(line + reach, size - 1); ++i) {
        if (unboxed(owners[i]) != line) continue;
        ++met;
        last = i;
      }
      const i64 state = unboxed(from.state[line]);
      if (met == 0 && state % 2 == 1) {
        peaks += is_in_part(pass, at, size) && is_peak(from, finest, size, at, widths);
      } else if (last == at) {
        to.state[at] = boxed(met == 0 ? state + 1 : 2 * (state / 2 + met));
        to.age[at] = from.age[line];
        to.height[at] = met == 0 ? from.height[at] : fabs(row[at]);
      }
    }
    if (at % 4096 == 4095) poll_job();
  }
  team_barrier();
  return peaks;
}

/// The sums that a team takes at once run past the end of a row by less than this.
enum { row_slack = (i32)sums_at_once * max_team_size };

KALTA_FN i64 wavelet_peak_work(i64 size) { return 12 * size + 3 * row_slack; }

KALTA_FN double wavelet_peaks_of(Team team, Series s, i64 widths) {
  const i64 n = s.size;
  KALTA_GLOBAL double* lines = s.work + n;  // The taps come first, and give way to the owners.
  KALTA_GLOBAL double* finest = lines + 6 * n;
  KALTA_GLOBAL double* row = finest + n + row_slack;
  const i64 margin = ricker_points((double)widths, n) / 2;
  KALTA_GLOBAL double* padded = row + n + row_slack + margin;
  KALTA_FOR_LANES(team, i, n + 2 * margin + sums_at_once * team.size) {
    padded[i - margin] = i >= margin && i < margin + n ? s.values[i - margin] : 0.0;
  }
  team_fill(team, lines + widths % 2 * 3 * n, n, boxed(0));

  double peaks = 0;
  // The first turn only finds the finest row, against which every line is judged.
  for (i64 width = widths + 1; width > 0; --width) {
    const bool is_first = width > widths;
    if (width > 1)
      ricker_transform(team, s, padded, is_first ? 1.0 : (double)width, is_first ? finest : row);
    if (is_first) continue;
    peaks += extend_ridges(team, s.pass, n, width == 1 ? finest : row, width, widths, finest,
                           ridges_at(lines + width % 2 * 3 * n, n),
                           ridges_at(lines + (width + 1) % 2 * 3 * n, n), s.work);
  }
  KALTA_FOR_LANES(team, at, n) {
    peaks += is_in_part(s.pass, at, n) && is_peak(ridges_at(lines, n), finest, n, at, widths);
    if (at % 4096 == 4095) poll_job();
  }
  return team_sum(team, peaks);
}

KALTA_END
