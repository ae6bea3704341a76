#pragma once

// The steps and layouts of MT19937 (Matsumoto and Nishimura, 1998) and MTGP32 (Saito and Matsumoto,
// 2013).

#include "kernels/random/job.h"

KALTA_RANDOM_BEGIN

/// Word i + 624 of the sequence, from words i, i + 1 and i + MT_MIDDLE.
KALTA_FN u32 mt_twist(u32 oldest, u32 next, u32 middle) {
  const u32 joined = (oldest & 0x80000000U) | (next & 0x7fffffffU);
  return middle ^ joined >> 1 ^ (next & 1 ? 0x9908b0dfU : 0);
}

KALTA_FN u32 mt_temper(u32 x) {
  x ^= x >> 11;
  x ^= x << 7 & 0x9d2c5680U;
  x ^= x << 15 & 0xefc60000U;
  return x ^ x >> 18;
}

// A round's first row takes these 8 words of each lane: 0, 113, 170, 283, 340, 397, 510 and 567.
KALTA_FN u32 mt_first_row_word(u32 place) {
  return 57 * (0xa9765320U >> 4 * place & 15) - (0x33222110U >> 4 * place & 15);
}

// The other 77 rows come in 11 bands of 7. A band takes 56 words in a run, and its row r has word
// r + 7 * place of the run. The runs start at 1, 57, 114, 171, 227, 284, 341, 398, 454, 511 and
// 568.
enum { MT_BANDS = 11, MT_BAND_ROWS = 7 };

KALTA_FN u32 mt_band_start(u32 band) { return 56 * band + (u32)(0x87665433211UL >> 4 * band & 15); }

/// Word i + 351 of the sequence is this, XOR the recursion table's entry for its last four bits.
/// `middle` is word i + position.
KALTA_FN u32 mtgp_mix(u32 oldest, u32 next, u32 middle, u32 left_shift, u32 right_shift) {
  const u32 joined = (oldest & 0xfff80000U) ^ next;
  return joined ^ joined << left_shift ^ middle >> right_shift;
}

/// Output i is word i + 351, XOR the tempering table's entry for the last four bits of this.
/// `before_middle` is word i + position - 1.
KALTA_FN u32 mtgp_fold(u32 before_middle) {
  const u32 t = before_middle ^ before_middle >> 16;
  return t ^ t >> 8;
}

/// How many of the stream's first `outputs` a lane makes.
KALTA_FN u32 mtgp_share(u32 lanes, u32 lane, u32 outputs) {
  const u32 rest = outputs % (lanes * MTGP_TURN);
  return outputs / (lanes * MTGP_TURN) * MTGP_TURN +
         min(rest - min(rest, lane * MTGP_TURN), (u32)MTGP_TURN);
}

/// Where in the stream a lane's output `n` lies.
KALTA_FN u32 mtgp_place(u32 lanes, u32 lane, u32 n) {
  return (n / MTGP_TURN * lanes + lane) * MTGP_TURN + n % MTGP_TURN;
}

KALTA_RANDOM_END
