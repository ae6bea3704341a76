#pragma once

// Approximate and sample entropy, which count the templates that match each template.
//
// The points near one point lie in one stretch of the sorted order. So their set, as bits, is the
// difference of two entries in a table of the points below each rank, and the templates that match
// are the intersection of such sets, shifted. That compares 256 pairs in a few operations, with the
// very counts that comparing each pair would give.

#include "kernels/features/series.h"
#include "kernels/poll.h"

KALTA_BEGIN

enum { set_words = 4, set_points = 64 * set_words, longest_template = 64 };

/// Some of 256 consecutive points. Point j is bit j / 4 of word j % 4, so that a shift by one point
/// crosses no word's end.
typedef struct PointSet {
  u64 word[set_words];
} PointSet;

KALTA_FN PointSet set_at(KALTA_GLOBAL const double* sets, i64 i) {
  PointSet set;
  KALTA_FOR_EACH(w, set_words) set.word[w] = as_ulong(sets[set_words * i + w]);
  return set;
}

KALTA_FN void put_set(KALTA_GLOBAL double* sets, i64 i, PointSet set) {
  KALTA_FOR_EACH(w, set_words) sets[set_words * i + w] = as_double(set.word[w]);
}

/// The points of `set` whose next point is in `later`.
KALTA_FN PointSet followed_by(PointSet set, PointSet later) {
  KALTA_FOR_EACH(w, set_words)
  set.word[w] &= w + 1 < set_words ? later.word[(w + 1) % set_words] : later.word[0] >> 1;
  return set;
}

KALTA_FN u64 set_size(PointSet set) {
  u64 size = 0;
  KALTA_FOR_EACH(w, set_words) size += popcount(set.word[w]);
  return size;
}

// Two counts or ranks share a place in the work.
KALTA_FN double boxed_pair(u64 first, u64 second) { return as_double(first | second << 32); }
KALTA_FN i64 first_of(double pair) { return (i64)(as_ulong(pair) & 0xFFFFFFFFUL); }
KALTA_FN i64 second_of(double pair) { return (i64)(as_ulong(pair) >> 32); }

KALTA_FN i64 entropy_work(i64 size) { return (3 + 2 * set_words) * size + set_words; }

/// For each point, writes its rank and the ranks that bound the points within `tolerance` of it.
KALTA_FN void find_neighborhoods(Team team, Series s, double tolerance, KALTA_GLOBAL double* ranks,
                                 KALTA_GLOBAL double* bounds) {
  const Share share = lane_share(team, s.size);
  if (share.begin < share.end) {
    // The search is for a rounded value, so the walks below start a little short of it.
    const double start = s.sorted[share.begin];
    const double margin = (fabs(start) + tolerance) * 0x1p-50;
    i64 low = rank_of(s.sorted, s.size, start - tolerance - margin, false);
    i64 high = rank_of(s.sorted, s.size, start + tolerance - margin, false);
    for (i64 rank = share.begin; rank < share.end; ++rank) {
      const double value = s.sorted[rank];
      while (value - s.sorted[low] > tolerance) ++low;
      while (high < s.size && s.sorted[high] - value <= tolerance) ++high;
      ranks[unboxed(s.order[rank])] = boxed(rank);
      bounds[unboxed(s.order[rank])] = boxed_pair(low, high);
    }
  }
  team_barrier();
}

/// For each rank from 0 to n, writes which of the 256 points from `first` lie below it.
KALTA_FN void tabulate_ranks(Team team, Series s, KALTA_GLOBAL const double* ranks, i64 first,
                             KALTA_GLOBAL double* below) {
  const Share share = lane_share(team, s.size);
  PointSet set = {{0, 0, 0, 0}};
  if (team.lane == 0) put_set(below, 0, set);
  for (i32 bit = 0; team.lane > 0 && bit < 64; ++bit) {
    KALTA_FOR_EACH(w, set_words) {
      const i64 point = first + set_words * bit + w;
      set.word[w] |= (u64)(point < s.size && unboxed(ranks[point]) < share.begin) << bit;
    }
  }
  for (i64 rank = share.begin; rank < share.end; ++rank) {
    const u64 point = (u64)(unboxed(s.order[rank]) - first);
    const u64 bit = (u64)(point < set_points) << (point / set_words % 64);
    KALTA_FOR_EACH(w, set_words) set.word[w] |= bit & -(u64)(point % set_words == (u64)w);
    put_set(below, rank + 1, set);
  }
  team_barrier();
}

/// Leaves in the work, for each start, how many templates of `m` points and of m + 1 match the one
/// there, itself included.
KALTA_FN void count_matches(Team team, Series s, i64 m, double tolerance) {
  const i64 n = s.size;
  KALTA_GLOBAL double* counts = s.work;
  KALTA_GLOBAL double* ranks = counts + n;
  KALTA_GLOBAL double* bounds = ranks + n;
  KALTA_GLOBAL double* near = bounds + n;
  KALTA_GLOBAL double* below = near + set_words * n;
  if (s.pass.part == 0) {
    team_fill(team, counts, n, boxed_pair(0, 0));
    find_neighborhoods(team, s, tolerance, ranks, bounds);
  }

  // Blocks of points overlap by m. The last template of m points in one is the first in the next.
  const i64 stride = set_points - m;
  PointSet owned;
  KALTA_FOR_EACH(w, set_words)
  owned.word[w] = ~((u64)(stride % set_words == w) << stride / set_words);
  for (i64 first = 0; first <= n - m; first += stride) {
    if (!is_in_part(s.pass, first, n)) continue;
    tabulate_ranks(team, s, ranks, first, below);
    KALTA_FOR_LANES(team, i, n) {
      PointSet set = set_at(below, second_of(bounds[i]));
      const PointSet lower = set_at(below, first_of(bounds[i]));
      KALTA_FOR_EACH(w, set_words) set.word[w] ^= lower.word[w];
      put_set(near, i, set);
    }
    team_barrier();
    KALTA_FOR_LANES(team, i, n - m + 1) {
      PointSet shorter = set_at(near, i + m - 1);
      for (i64 k = m - 2; k >= 0; --k) shorter = followed_by(set_at(near, i + k), shorter);
      // The longer template that ends with this one; its count is kept at this start.
      const u64 longer = i > 0 ? set_size(followed_by(set_at(near, i - 1), shorter)) : 0;
      KALTA_FOR_EACH(w, set_words) shorter.word[w] &= owned.word[w];
      counts[i] = as_double(as_ulong(counts[i]) + as_ulong(boxed_pair(set_size(shorter), longer)));
    }
    team_barrier();
    poll_job();
  }
}

KALTA_FN void measure_entropies(Team team, Series s, i64 m, double r, double* results) {
  results[entropy_approximate] = 0;
  results[entropy_sample] = NAN;
  if (s.size <= m) return;
  // Empty templates all match, so for m = 0 only single points are compared.
  const i64 counted = max(m, (i64)1);
  count_matches(team, s, counted, r * deviation_of(s.moments));

  const double templates = (double)(s.size - counted + 1);
  double pairs[2] = {0, 0};
  double logarithms[2] = {0, 0};
  KALTA_FOR_EACH(longer, 2) {
    // One logarithm serves many factors.
    double product = 1;
    KALTA_FOR_LANES(team, i, s.size - counted + 1 - longer) {
      const double count = (double)(longer ? second_of(s.work[i + 1]) : first_of(s.work[i]));
      pairs[longer] += count - 1;
      product *= count / (templates - longer);
      if (product > 1e-280) continue;
      logarithms[longer] += log(product);
      product = 1;
    }
    pairs[longer] = team_sum(team, pairs[longer]);
    logarithms[longer] = team_sum(team, logarithms[longer] + log(product)) / (templates - longer);
  }
  if (s.size > m + 1) results[entropy_approximate] = fabs(logarithms[0] - logarithms[1]);
  results[entropy_sample] =
      log(m == 0 ? templates * (templates - 1) / pairs[0] : pairs[0] / pairs[1]);
}

KALTA_END
