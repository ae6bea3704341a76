#pragma once

// From a generator's words to outputs, each returned as its bits. `family` and `kind` are constants
// in every caller, so only one branch of each function is compiled into a loop.
//
// A word of MRG32K3A is its draw, from 1 to m1. Of a 64-bit Sobol value, `word` is the high half
// and `extra` the low. For a double from XORWOW or Philox, `extra` is the next word.

#include "kernels/random/elementary.h"
#include "kernels/random/job.h"

KALTA_RANDOM_BEGIN

#define KALTA_MRG_M1 4294967087U
#define KALTA_MRG_M2 4294944443U

typedef KALTA_GLOBAL const double* PoissonCells;

KALTA_FN u32 raw_word(Family family, u32 word) {
  if (family != MRG32K3A) return word;
  // m1 scales to 2^32, which wraps.
  return (u32)((double)(word == KALTA_MRG_M1 ? 0 : word) * 1.000000048662);
}

KALTA_FN float word_to_float(u32 word) { return fma((float)word, 0x1p-32f, 0x1p-33f); }

KALTA_FN double uniform_double(Family family, u32 word, u32 extra) {
  switch (family) {
    case MRG32K3A:
      return (double)word * 0x1.000000d10000bp-32;
    case MTGP32:
    case SOBOL32:
      return fma((double)word, 0x1p-32, 0x1p-32);
    case MT19937:
      return fma((double)word, 0x1p-32, 0x1p-33);
    // The last two have 53 bits. They convert them in two parts, of which only the sum rounds.
    case SOBOL64:
      return fma((double)word, 0x1p-32, fma((double)(i32)(extra >> 11), 0x1p-53, 0x1p-54));
    default:
      return fma((double)(i32)(extra >> 11), 0x1p-21,
                 fma((double)(word ^ extra << 21), 0x1p-53, 0x1p-54));
  }
}

KALTA_FN float uniform_float(Family family, u32 word) {
  if (family == MRG32K3A) return (float)uniform_double(family, word, 0);
  if (family != MT19937) return word_to_float(word);
  // The uniform double, narrowed, without a conversion: each half of the word is set exactly in a
  // float's fraction, and only their sum rounds.
  return (as_float(0x43000000U | word >> 16) - 0x1p7f) +
         (as_float(0x3b000000U | (word & 0xffff)) - 0x1.fffffep-10f);
}

KALTA_FN u32 poisson_from_table(const Job* job, PoissonCells cells, double u) {
  const u32 size = job->table_size;
  if (!job->table_is_cumulative) {
    const u32 cell = min((u32)(i32)(u * (double)size), size - 1);
    return job->table_first + (u < cells[cell] ? cell : (u32)(i32)cells[size + cell]);
  }
  u32 first = 0;
  for (u32 left = size; left > 1; left -= left / 2) {
    first += cells[first + left / 2 - 1] < u ? left / 2 : 0;
  }
  return job->table_first + first;
}

/// The kinds that need no normal.
KALTA_FN u64 flat_output(Family family, Kind kind, const Job* job, PoissonCells cells, u32 word,
                         u32 extra) {
  switch (kind) {
    case BITS:
      return family == SOBOL64 ? (u64)word << 32 | extra : raw_word(family, word);
    case UNIFORM_FLOAT:
      return as_uint(uniform_float(family, word));
    case UNIFORM_DOUBLE:
      return as_ulong(uniform_double(family, word, extra));
    default:
      return poisson_from_table(job, cells,
                                family == MT19937 || family == SOBOL64
                                    ? uniform_double(family, word, extra)
                                    : uniform_double(SOBOL32, raw_word(family, word), 0));
  }
}

KALTA_FN u64 output_of_double_normal(Kind kind, const Job* job, double normal) {
  const double value = normal * job->scale + job->shift;
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is how cuRAND rounds.
  if (kind == POISSON_NORMAL) return (u32)(i32)(value + 0.5);
  return as_ulong(kind == LOGNORMAL_DOUBLE ? exp_double(value) : value);
}

KALTA_FN u64 output_of_float_normal(Family family, Kind kind, const Job* job, float normal) {
  if (is_double(kind) || (kind == POISSON_NORMAL && family != MT19937)) {
    return output_of_double_normal(kind, job, (double)normal);
  }
  const float value = normal * job->scale_float + job->shift_float;
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is how cuRAND rounds.
  if (kind == POISSON_NORMAL) return (u32)(i32)(value + 0.5f);
  return as_uint(kind == LOGNORMAL_FLOAT ? exp_float(value) : value);
}

/// Box and Muller's pair of standard normals. The angle rounds as cuRAND's does.
KALTA_FN void normal_pair_float(Family family, u32 first, u32 second, float* sine, float* cosine) {
  const float angle = family == MRG32K3A ? uniform_float(family, second) * 0x1.921fb6p+2f
                                         : (float)second * 0x1.921fb6p-30f + 0x1.921fb6p-31f;
  polar_float(sqrt_float(minus_two_log_float(uniform_float(family, first))), angle, sine, cosine);
}

/// Two outputs from two words or, for doubles from XORWOW and Philox, from four.
KALTA_FN void pair_outputs(Family family, Kind kind, const Job* job, const u32* words,
                           u64* outputs) {
  if (is_double(kind)) {
    const double u = uniform_double(family, words[0], words[1]);
    const double turn = family == MRG32K3A ? uniform_double(family, words[1], 0)
                                           : uniform_double(family, words[2], words[3]);
    double sine, cosine;
    polar_double(sqrt(minus_two_log_double(u)), turn * 0x1.921fb54442d18p+2, &sine, &cosine);
    outputs[0] = output_of_double_normal(kind, job, sine);
    outputs[1] = output_of_double_normal(kind, job, cosine);
  } else {
    float sine, cosine;
    normal_pair_float(family, words[0], words[1], &sine, &cosine);
    outputs[0] = output_of_float_normal(family, kind, job, sine);
    outputs[1] = output_of_float_normal(family, kind, job, cosine);
  }
}

/// True of one word in 2048. Loops take every word as central, then redo these.
KALTA_FN bool is_in_tail(Kind kind, u32 word) {
  return needs_normal(kind) && word + (1U << 20) < 1U << 21;
}

/// The output of MTGP32, MT19937 or Sobol, whose normals invert the distribution function. The
/// upper half of the words is reflected, so that both tails keep their precision.
KALTA_FN u64 word_output(Family family, Kind kind, const Job* job, PoissonCells cells, u32 word,
                         u32 extra, bool in_tail) {
  if (!needs_normal(kind)) return flat_output(family, kind, job, cells, word, extra);
  if (!is_double(kind) || (family == MTGP32 && kind == NORMAL_DOUBLE)) {
    const bool is_upper = word > 1U << 31;
    const float q = fma((float)(is_upper ? ~word : word), 0x1p-31f, 0x1p-32f);
    // cuRAND's normal doubles from MTGP32 are floats, widened. To agree with them as doubles,
    // erfcinv must be rounded correctly before its product with the root of 2.
    const float size =
        is_double(kind)
            ? 0x1.6a09e6p+0f * (float)(quantile_double((double)q, in_tail) * 0x1.6a09e667f3bcdp-1)
            : quantile_float(q, in_tail);
    return output_of_float_normal(family, kind, job, is_upper ? size : -size);
  }
  const bool is_upper = (family == SOBOL64 && extra >> 11 != 0 ? word | 1 : word) > 1U << 31;
  const u32 flip = is_upper ? ~0U : 0;
  const double p = uniform_double(family == SOBOL64 ? SOBOL64 : MT19937, word ^ flip, extra ^ flip);
  const double size = quantile_double(2.0 * p, in_tail);
  return output_of_double_normal(kind, job, is_upper ? size : -size);
}

KALTA_RANDOM_END
