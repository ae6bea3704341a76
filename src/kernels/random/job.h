#pragma once

// What the host asks of a back end, and the layouts that they agree on.

#include "kernels/random/dialect.h"

KALTA_RANDOM_BEGIN

/// Generators that share their kernels. Scrambled Sobol differs from plain only in its table.
typedef enum { XORWOW, MRG32K3A, PHILOX, MTGP32, MT19937, SOBOL32, SOBOL64, FAMILY_COUNT } Family;

/// What a call makes.
typedef enum {
  BITS,
  UNIFORM_FLOAT,
  UNIFORM_DOUBLE,
  NORMAL_FLOAT,
  NORMAL_DOUBLE,
  LOGNORMAL_FLOAT,
  LOGNORMAL_DOUBLE,
  POISSON_TABLE,
  POISSON_NORMAL,
  KIND_COUNT
} Kind;

enum {
  /// The lanes of XORWOW, MRG32K3A and Philox lie in tiles, each word of a tile's lanes together.
  LANE_TILE = 256,
  /// Their jump table has an entry for every JUMP_STRIDE draws.
  JUMP_STRIDE = 256,
  XORWOW_JUMP_WORDS = 5,
  MRG_JUMP_WORDS = 18,
  PHILOX_ROUNDS = 10,

  MTGP_STATE_WORDS = 351,
  /// A lane's turn in the stream, in outputs.
  MTGP_TURN = 256,
  /// A lane's parameters: three numbers, then two tables of 16.
  MTGP_POSITION = 0,
  MTGP_LEFT_SHIFT = 1,
  MTGP_RIGHT_SHIFT = 2,
  MTGP_RECURSION = 3,
  MTGP_TEMPERING = 19,
  MTGP_PARAMETER_WORDS = 35,

  MT_STATE_WORDS = 624,
  MT_MIDDLE = 397,
  MT_LANES = 8192,
  /// A row has 8 outputs of each lane, and a round has every word of every lane.
  MT_ROW = 8 * MT_LANES,
  MT_ROUND = MT_STATE_WORDS * MT_LANES,

  /// A dimension has 64 direction numbers and a constant, each as a high and then a low word.
  SOBOL_CONSTANT = 64,
  SOBOL_DIMENSION_WORDS = 130
};

/// Philox's key in each round. A GPU would otherwise work them out again for every block.
typedef struct PhiloxKeys {
  u32 low[PHILOX_ROUNDS];
  u32 high[PHILOX_ROUNDS];
} PhiloxKeys;

KALTA_FN PhiloxKeys philox_keys(u64 seed) {
  PhiloxKeys keys;
  for (u32 round = 0; round < PHILOX_ROUNDS; ++round) {
    keys.low[round] = (u32)seed + round * 0x9E3779B9U;
    keys.high[round] = (u32)(seed >> 32) + round * 0xBB67AE85U;
  }
  return keys;
}

/// One contiguous piece of a call. An item is what a lane makes in one turn: a Box-Muller pair, the
/// four outputs of a Philox block, or one output.
typedef struct {
  /// A standard normal g becomes g * scale + shift.
  double scale;
  double shift;
  float scale_float;
  float shift_float;
  PhiloxKeys keys;
  /// Where the piece starts. For XORWOW, MRG32K3A and Philox, the first item's lane. For MTGP32,
  /// the output within a turn of all lanes. For MT19937, how many outputs of the round that the
  /// state holds are used up. For Sobol, the first point.
  u64 position;
  /// The number of items; for Sobol, of points in each dimension.
  u32 count;
  u32 lanes;
  /// Only these places of each item are stored. A piece with a part of an item has no other item.
  u32 first_place;
  u32 end_place;
  /// Zero when the lane must keep its state, as the rest of the item is still to come.
  u32 advances;
  u32 first_dimension;
  u32 dimensions;
  /// The Poisson table's cells, the value of the first, and whether it holds running sums rather
  /// than thresholds followed by aliases.
  u32 table_size;
  u32 table_first;
  u32 table_is_cumulative;
} Job;

/// Whether lanes take turns item by item.
KALTA_CONSTANT_FN bool has_lanes(Family family) {
  return family == XORWOW || family == MRG32K3A || family == PHILOX;
}

KALTA_CONSTANT_FN bool is_sobol(Family family) { return family == SOBOL32 || family == SOBOL64; }

KALTA_CONSTANT_FN bool is_double(Kind kind) {
  return kind == UNIFORM_DOUBLE || kind == NORMAL_DOUBLE || kind == LOGNORMAL_DOUBLE;
}

/// Normal or log-normal.
KALTA_CONSTANT_FN bool is_gaussian(Kind kind) {
  return kind >= NORMAL_FLOAT && kind <= LOGNORMAL_DOUBLE;
}

KALTA_CONSTANT_FN bool needs_normal(Kind kind) {
  return is_gaussian(kind) || kind == POISSON_NORMAL;
}

/// Whether an output has 8 bytes, not 4.
KALTA_CONSTANT_FN bool is_wide(Family family, Kind kind) {
  return is_double(kind) || (family == SOBOL64 && kind == BITS);
}

KALTA_CONSTANT_FN u32 item_places(Family family, Kind kind) {
  if (family == PHILOX) return 4;
  return has_lanes(family) && is_gaussian(kind) ? 2 : 1;
}

/// How far an item moves its lane: in draws or, for Philox, in blocks.
KALTA_CONSTANT_FN u32 item_draws(Family family, Kind kind) {
  const u32 per_output = is_double(kind) && family != MRG32K3A ? 2 : 1;
  return family == PHILOX ? per_output : per_output * item_places(family, kind);
}

KALTA_CONSTANT_FN u32 lane_words(Family family) { return family == PHILOX ? 2 : 7; }

/// Where a lane's first word lies. Its others follow LANE_TILE apart.
KALTA_CONSTANT_FN u32 lane_address(Family family, u32 lane) {
  return lane / LANE_TILE * LANE_TILE * lane_words(family) + lane % LANE_TILE;
}

KALTA_RANDOM_END
