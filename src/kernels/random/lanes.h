#pragma once

// One lane of XORWOW (Marsaglia, 2003), MRG32K3A (L'Ecuyer, 1999) or Philox4x32-10 (Salmon et al.,
// 2011): its steps, its jumps and its items.

#include "kernels/random/distributions.h"

KALTA_RANDOM_BEGIN

#define KALTA_XORWOW_INCREMENT 362437U
#define KALTA_PHILOX_FACTOR_0 0xD2511F53U
#define KALTA_PHILOX_FACTOR_2 0xCD9E8D57U
/// A NaN, which no normal is.
#define KALTA_NOTHING_SAVED 0xffffffffU

/// A lane's state while it is in registers. Each family uses its own fields.
typedef struct {
  u32 shifts[5];
  u32 counter;
  /// MRG32K3A's two components, oldest first. A residue lies within half its modulus of zero, so
  /// that a step is exact in doubles and a stored residue fits an i32.
  double residues[6];
  /// The bits of the second normal of a pair, which Poisson keeps for the lane's next item.
  u32 saved;
  u64 block;
  u32 index;
} Lane;

KALTA_FN void load_lane(Family family, KALTA_GLOBAL const u32* words, u32 index, Lane* lane) {
  if (family == PHILOX) {
    lane->block = (u64)words[LANE_TILE] << 32 | words[0];
    lane->index = index;
    return;
  }
  if (family == XORWOW) {
    KALTA_UNROLL
    for (int k = 0; k < 5; ++k) lane->shifts[k] = words[k * LANE_TILE];
    lane->counter = words[5 * LANE_TILE];
  } else {
    KALTA_UNROLL
    for (int k = 0; k < 6; ++k) lane->residues[k] = (double)(i32)words[k * LANE_TILE];
  }
  lane->saved = words[6 * LANE_TILE];
}

KALTA_FN void store_lane(Family family, const Lane* lane, KALTA_GLOBAL u32* words) {
  if (family == PHILOX) {
    words[0] = (u32)lane->block;
    words[LANE_TILE] = (u32)(lane->block >> 32);
    return;
  }
  if (family == XORWOW) {
    KALTA_UNROLL
    for (int k = 0; k < 5; ++k) words[k * LANE_TILE] = lane->shifts[k];
    words[5 * LANE_TILE] = lane->counter;
  } else {
    KALTA_UNROLL
    for (int k = 0; k < 6; ++k) words[k * LANE_TILE] = (u32)(i32)lane->residues[k];
  }
  words[6 * LANE_TILE] = lane->saved;
}

KALTA_FN void xorwow_shift(u32* v) {
  const u32 t = v[0] ^ v[0] >> 2;
  const u32 next = v[4] ^ v[4] << 4 ^ t ^ t << 1;
  KALTA_UNROLL
  for (int k = 0; k < 4; ++k) v[k] = v[k + 1];
  v[4] = next;
}

/// The residue nearest zero of a whole number under 2^53.
KALTA_FN double mrg_reduce(double x, double modulus) {
  return fma(fma(x, 1.0 / modulus, KALTA_DOUBLE_ROUNDER) - KALTA_DOUBLE_ROUNDER, -modulus, x);
}

/// The same residue, from 0 up.
KALTA_FN u32 mrg_positive(double residue, u32 modulus) {
  const i32 whole = (i32)residue;
  return whole < 0 ? (u32)whole + modulus : (u32)whole;
}

KALTA_FN u32 next_word(Family family, Lane* lane) {
  if (family == XORWOW) {
    xorwow_shift(lane->shifts);
    lane->counter += KALTA_XORWOW_INCREMENT;
    return lane->shifts[4] + lane->counter;
  }
  double* r = lane->residues;
  const double first = mrg_reduce(fma(r[1], 1403580.0, r[0] * -810728.0), KALTA_MRG_M1);
  const double second = mrg_reduce(fma(r[5], 527612.0, r[3] * -1370589.0), KALTA_MRG_M2);
  r[0] = r[1];
  r[1] = r[2];
  r[2] = first;
  r[3] = r[4];
  r[4] = r[5];
  r[5] = second;
  const u32 p = mrg_positive(first, KALTA_MRG_M1);
  const u32 q = mrg_positive(second, KALTA_MRG_M2);
  return p > q ? p - q : p - q + KALTA_MRG_M1;
}

/// The four words of the counter (block, lane, 0).
KALTA_FN void philox_block(const PhiloxKeys* keys, u64 block, u32 lane, u32* words) {
  u32 c0 = (u32)block, c1 = (u32)(block >> 32), c2 = lane, c3 = 0;
  KALTA_UNROLL
  for (u32 round = 0; round < PHILOX_ROUNDS; ++round) {
    const u64 p = (u64)KALTA_PHILOX_FACTOR_0 * c0;
    const u64 q = (u64)KALTA_PHILOX_FACTOR_2 * c2;
    c0 = (u32)(q >> 32) ^ c1 ^ keys->low[round];
    c1 = (u32)q;
    c2 = (u32)(p >> 32) ^ c3 ^ keys->high[round];
    c3 = (u32)p;
  }
  words[0] = c0;
  words[1] = c1;
  words[2] = c2;
  words[3] = c3;
}

/// Jumps XORWOW's shift register by k steps, given X^k modulo its characteristic polynomial.
KALTA_FN void xorwow_jump(KALTA_GLOBAL const u32* polynomial, u32* shifts) {
  u32 sum[5] = {0, 0, 0, 0, 0};
  KALTA_KEEP_LOOP
  for (int word = 0; word < XORWOW_JUMP_WORDS; ++word) {
    u32 terms = polynomial[word];
    KALTA_KEEP_LOOP
    for (int bit = 0; bit < 32; bit += 4) {
      KALTA_UNROLL
      for (int i = 0; i < 4; ++i, terms >>= 1) {
        const u32 mask = 0 - (terms & 1);
        KALTA_UNROLL
        for (int k = 0; k < 5; ++k) sum[k] ^= shifts[k] & mask;
        xorwow_shift(shifts);
      }
    }
  }
  KALTA_UNROLL
  for (int k = 0; k < 5; ++k) shifts[k] = sum[k];
}

/// Jumps one component of MRG32K3A by k steps, given the k-th power of its matrix, row by row.
KALTA_FN void mrg_jump(KALTA_GLOBAL const u32* matrix, double modulus, double* residues) {
  double sums[3];
  KALTA_UNROLL
  for (int row = 0; row < 3; ++row) {
    // Entries are split in two, to keep the products exact.
    double high = 0, low = 0;
    KALTA_UNROLL
    for (int k = 0; k < 3; ++k) {
      high = fma((double)(matrix[3 * row + k] >> 16), residues[k], high);
      low = fma((double)(matrix[3 * row + k] & 0xffff), residues[k], low);
    }
    sums[row] = mrg_reduce(fma(mrg_reduce(high, modulus), 65536.0, low), modulus);
  }
  KALTA_UNROLL
  for (int k = 0; k < 3; ++k) residues[k] = sums[k];
}

/// Moves a lane on by `draws`. `jump` is their polynomial or their two matrices; Philox needs none.
KALTA_FN void jump_lane(Family family, KALTA_GLOBAL const u32* jump, u64 draws, Lane* lane) {
  if (family == PHILOX) {
    lane->block += draws;
  } else if (family == XORWOW) {
    xorwow_jump(jump, lane->shifts);
    lane->counter += (u32)draws * KALTA_XORWOW_INCREMENT;
  } else {
    mrg_jump(jump, KALTA_MRG_M1, lane->residues);
    mrg_jump(jump + 9, KALTA_MRG_M2, lane->residues + 3);
  }
}

/// Whether items alternate between drawing a pair of normals and using the one saved.
KALTA_FN bool saves_normals(Family family, Kind kind) {
  return kind == POISSON_NORMAL && family != PHILOX;
}

KALTA_FN float next_single_normal(Family family, Lane* lane) {
  float sine = as_float(lane->saved);
  if (lane->saved == KALTA_NOTHING_SAVED) {
    const u32 first = next_word(family, lane);
    float cosine;
    normal_pair_float(family, first, next_word(family, lane), &sine, &cosine);
    lane->saved = as_uint(cosine);
  } else {
    lane->saved = KALTA_NOTHING_SAVED;
  }
  return sine;
}

/// Makes the item_places outputs of an item from its words, of which there is room for 8.
KALTA_FN void item_outputs(Family family, Kind kind, const Job* job, PoissonCells cells,
                           const u32* words, u64* outputs) {
  const u32 step = is_double(kind) ? 2 : 1;
  KALTA_UNROLL
  for (u32 place = 0; place < item_places(family, kind); ++place) {
    const u32* first = words + step * place;
    if (!needs_normal(kind)) {
      outputs[place] = flat_output(family, kind, job, cells, first[0], first[1]);
    } else if (place % 2 == 0) {
      pair_outputs(family, kind, job, first, outputs + place);
    }
  }
}

KALTA_FN void next_item(Family family, Kind kind, const Job* job, PoissonCells cells, Lane* lane,
                        u64* outputs) {
  if (saves_normals(family, kind)) {
    outputs[0] = output_of_float_normal(family, kind, job, next_single_normal(family, lane));
    return;
  }
  u32 words[8] = {0, 0, 0, 0, 0, 0, 0, 0};
  KALTA_UNROLL
  for (u32 k = 0; k < item_draws(family, kind); ++k) {
    if (family == PHILOX) {
      philox_block(&job->keys, lane->block++, lane->index, words + 4 * k);
    } else {
      words[k] = next_word(family, lane);
    }
  }
  item_outputs(family, kind, job, cells, words, outputs);
}

KALTA_RANDOM_END
