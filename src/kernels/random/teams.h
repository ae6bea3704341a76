#pragma once

// The kernels that CUDA and OpenCL share. Each is compiled for one family and one kind.

#include "kernels/random/grid.h"
#include "kernels/random/lanes.h"
#include "kernels/random/sobol.h"
#include "kernels/random/twisters.h"

KALTA_RANDOM_BEGIN

/// What one thread of a launch sees.
typedef struct {
  Job job;
  Grid grid;
  KALTA_GLOBAL const u32* state;
  /// The same as `state`, unless a lane has several stretches.
  KALTA_GLOBAL u32* next_state;
  /// Jumps, MTGP32 parameters or Sobol dimensions.
  KALTA_GLOBAL const u32* table;
  PoissonCells cells;
  KALTA_GLOBAL u8* out;
  KALTA_LOCAL u32* team_words;
  u32 team;
  u32 thread;
} Work;

KALTA_FN u32 output_bytes(Family family, Kind kind) { return is_wide(family, kind) ? 8 : 4; }

KALTA_FN void store_output(Family family, Kind kind, KALTA_GLOBAL u8* out, u64 index, u64 bits) {
  if (is_wide(family, kind)) {
    ((KALTA_GLOBAL u64*)out)[index] = bits;
  } else {
    ((KALTA_GLOBAL u32*)out)[index] = (u32)bits;
  }
}

KALTA_FN void store_aligned_item(Family family, Kind kind, KALTA_GLOBAL u8* out, const u64* bits) {
  const u32 places = item_places(family, kind);
  if (places == 1) {
    store_output(family, kind, out, 0, bits[0]);
  } else if (is_wide(family, kind)) {
    KALTA_UNROLL
    for (u32 k = 0; k < places / 2; ++k) {
      const ulong2 pair = {bits[2 * k], bits[2 * k + 1]};
      ((KALTA_GLOBAL ulong2*)out)[k] = pair;
    }
  } else if (places == 2) {
    const uint2 pair = {(u32)bits[0], (u32)bits[1]};
    *(KALTA_GLOBAL uint2*)out = pair;
  } else {
    const uint4 four = {(u32)bits[0], (u32)bits[1], (u32)bits[2], (u32)bits[3]};
    *(KALTA_GLOBAL uint4*)out = four;
  }
}

/// The commonest kinds have unrolled loops beside the general ones.
KALTA_FN bool has_fast_loop(Kind kind) {
#if defined(KALTA_ANY_KIND)
  return false;
#else
  return kind <= NORMAL_DOUBLE;
#endif
}

/// How many items a lane's fast loop makes at once: where items are cheap, enough to bring the
/// state back to the registers it started in.
KALTA_FN u32 items_at_once(Family family, Kind kind) {
  if (kind == NORMAL_DOUBLE || family == PHILOX) return 1;
  return family == XORWOW ? 5 : 3;
}

/// A thread makes one stretch of one lane's items. A row has an item of every lane.
KALTA_FN void run_lanes(Family family, Kind kind, const Work* work) {
  const Job* job = &work->job;
  const u32 column = work->team % work->grid.teams_across * KALTA_TEAM_SIZE(family) + work->thread;
  if (column >= job->count) return;
  const u32 index = ((u32)job->position + column) % job->lanes;
  Lane lane;
  load_lane(family, work->state + lane_address(family, index), index, &lane);

  const u32 rows = (job->count - column - 1) / job->lanes + 1;
  const u32 skipped = work->team / work->grid.teams_across * work->grid.stretch;
  // A saved normal fills the first row, which moves the start of every later stretch down by one.
  const u32 lead = saves_normals(family, kind) && lane.saved != KALTA_NOTHING_SAVED ? 1 : 0;
  const u32 end = min(skipped + work->grid.stretch + lead, rows);
  u32 row = skipped == 0 ? 0 : skipped + lead;
  if (row >= end) return;
  if (skipped != 0) {
    const u32 draws = skipped * item_draws(family, kind);
    const u32 jump_words = family == XORWOW ? XORWOW_JUMP_WORDS : MRG_JUMP_WORDS;
    jump_lane(family,
              family == PHILOX ? work->table : work->table + draws / JUMP_STRIDE * jump_words,
              draws, &lane);
    if (lead) lane.saved = KALTA_NOTHING_SAVED;
  }

  const u32 item_bytes = item_places(family, kind) * output_bytes(family, kind);
  const u64 row_bytes = (u64)job->lanes * item_bytes;
  KALTA_GLOBAL u8* out = work->out + row * row_bytes + column * item_bytes;
  u64 bits[4];
  const u32 at_once = items_at_once(family, kind);
  if (has_fast_loop(kind) && work->grid.is_aligned) {
    KALTA_KEEP_LOOP
    for (; row + at_once <= end; row += at_once) {
      KALTA_UNROLL
      for (u32 k = 0; k < at_once; ++k, out += row_bytes) {
        next_item(family, kind, job, work->cells, &lane, bits);
        store_aligned_item(family, kind, out, bits);
      }
    }
  }
  KALTA_KEEP_LOOP
  for (; row < end; ++row, out += row_bytes) {
    next_item(family, kind, job, work->cells, &lane, bits);
    if (work->grid.is_aligned) {
      store_aligned_item(family, kind, out, bits);
      continue;
    }
    KALTA_UNROLL
    for (u32 place = 0; place < item_places(family, kind); ++place) {
      if (place >= job->first_place && place < job->end_place) {
        store_output(family, kind, out, place - job->first_place, bits[place]);
      }
    }
  }
  if (end == rows && job->advances) {
    store_lane(family, &lane, work->next_state + lane_address(family, index));
  }
}

/// Stores the outputs of `count` values, whose words are their high halves, at `index` and every
/// `stride` after it. An index outside the job, which may have wrapped below zero, is skipped.
/// Clobbers `values`.
KALTA_FN void emit(Family family, Kind kind, const Work* work, KALTA_GLOBAL u8* out, u32 index,
                   u32 stride, u64* values, u32 count) {
  const Job* job = &work->job;
  // The common case has no branch, so that the outputs' long chains of arithmetic overlap.
  const bool is_whole =
      has_fast_loop(kind) && index < job->count && index + (count - 1) * stride < job->count;
  if (is_whole) {
    bool has_tail = false;
    KALTA_UNROLL
    for (u32 k = 0; k < count; ++k) {
      const u32 word = (u32)(values[k] >> 32);
      store_output(family, kind, out, (u64)index + (u64)k * stride,
                   word_output(family, kind, job, work->cells, word, (u32)values[k], false));
      has_tail |= is_in_tail(kind, word);
    }
    if (!has_tail) return;
  }
  KALTA_KEEP_LOOP
  for (u32 left = count; left != 0; --left, index += stride) {
    const u32 word = (u32)(values[0] >> 32);
    const bool in_tail = is_in_tail(kind, word);
    if (is_whole ? in_tail : index < job->count) {
      store_output(family, kind, out, index,
                   word_output(family, kind, job, work->cells, word, (u32)values[0], in_tail));
    }
    // Shifting, rather than indexing, keeps the values in registers.
    KALTA_UNROLL
    for (u32 k = 1; k < count; ++k) values[k - 1] = values[k];
  }
}

/// A team runs one lane, 256 words at a step.
KALTA_FN void run_mtgp32(Kind kind, const Work* work) {
  const u32 lanes = work->job.lanes, lane = work->team, thread = work->thread % MTGP_TURN;
  const u32 start = (u32)work->job.position;
  const u32 done = mtgp_share(lanes, lane, start);
  const u32 total = mtgp_share(lanes, lane, start + work->job.count) - done;

  KALTA_GLOBAL u32* state = work->next_state + lane * MTGP_STATE_WORDS;
  KALTA_LOCAL u32* ring = work->team_words;
  KALTA_LOCAL u32* parameters = ring + MTGP_RING;
  for (u32 i = thread; i < MTGP_RING; i += MTGP_TURN) ring[i] = i < MTGP_STATE_WORDS ? state[i] : 0;
  if (thread < MTGP_PARAMETER_WORDS) {
    parameters[thread] = work->table[lane * MTGP_PARAMETER_WORDS + thread];
  }
  KALTA_TEAM_BARRIER();

  const u32 position = parameters[MTGP_POSITION];
  const u32 left_shift = parameters[MTGP_LEFT_SHIFT], right_shift = parameters[MTGP_RIGHT_SHIFT];
  const u32 steps = MTGP_STEPS, stride = lanes * MTGP_TURN;
  u32 index = mtgp_place(lanes, lane, done + thread) - start;
  for (u32 made = 0; made < total; made += MTGP_RING, index += steps * stride) {
    u64 values[MTGP_STEPS];
    KALTA_UNROLL
    for (u32 step = 0; step < steps; ++step) {
      const u32 i = step * MTGP_TURN + thread;
      u32 word = mtgp_mix(ring[i], ring[(i + 1) % MTGP_RING], ring[(i + position) % MTGP_RING],
                          left_shift, right_shift);
      word ^= parameters[MTGP_RECURSION + word % 16];
      if (made + i < total) ring[(i + MTGP_STATE_WORDS) % MTGP_RING] = word;
      word ^= parameters[MTGP_TEMPERING + mtgp_fold(ring[(i + position - 1) % MTGP_RING]) % 16];
      values[step] = (u64)word << 32;
      KALTA_TEAM_BARRIER();
    }
    emit(MTGP32, kind, work, work->out, index, stride, values, steps);
  }
  for (u32 i = thread; i < MTGP_STATE_WORDS; i += MTGP_TURN)
    state[i] = ring[(total + i) % MTGP_RING];
}

/// Renews a quad's words in three parts, of which none needs a new word of its own.
KALTA_FN void twist_quad(KALTA_LOCAL u32* words, u32 thread) {
  enum { PART = MT_QUAD_WORDS / 3, SHARE = PART / 32 };
  KALTA_UNROLL
  for (u32 part = 0; part < 3; ++part) {
    u32 renewed[SHARE];
    KALTA_UNROLL
    for (u32 k = 0; k < SHARE; ++k) {
      const u32 i = part * PART + 32 * k + thread, next = i + 4, middle = i + 4 * MT_MIDDLE;
      renewed[k] = mt_twist(words[i], words[next < MT_QUAD_WORDS ? next : next - MT_QUAD_WORDS],
                            words[middle < MT_QUAD_WORDS ? middle : middle - MT_QUAD_WORDS]);
    }
    KALTA_TEAM_BARRIER();
    KALTA_UNROLL
    for (u32 k = 0; k < SHARE; ++k) words[part * PART + 32 * k + thread] = renewed[k];
    KALTA_TEAM_BARRIER();
  }
}

/// 32 threads run four lanes, which gives them 32 adjacent outputs of each row and reads team
/// memory without a bank conflict.
KALTA_FN void run_mt19937(Kind kind, const Work* work) {
  const u32 thread = work->thread % 32, quad = work->team * MT_TEAM_QUADS + work->thread / 32;
  KALTA_GLOBAL u32* state = work->next_state + quad * MT_QUAD_WORDS;
  KALTA_LOCAL u32* words = work->team_words + work->thread / 32 * MT_QUAD_WORDS;
  for (u32 i = thread; i < MT_QUAD_WORDS; i += 32) words[i] = state[i];
  KALTA_TEAM_BARRIER();

  KALTA_LOCAL const u32* lane = words + thread / 8;
  const u32 place = thread % 8, used = (u32)work->job.position, end = used + work->job.count;
  for (u32 round = used == MT_ROUND ? MT_ROUND : 0; round < end; round += MT_ROUND) {
    if (round != 0) twist_quad(words, thread);
    const u32 index = round - used + 32 * quad + thread;
    u64 values[MT_BAND_ROWS];
    values[0] = (u64)mt_temper(lane[4 * mt_first_row_word(place)]) << 32;
    emit(MT19937, kind, work, work->out, index, MT_ROW, values, 1);
    KALTA_KEEP_LOOP
    for (u32 band = 0; band < MT_BANDS; ++band) {
      KALTA_LOCAL const u32* run = lane + 4 * (mt_band_start(band) + MT_BAND_ROWS * place);
      KALTA_UNROLL
      for (u32 row = 0; row < MT_BAND_ROWS; ++row) values[row] = (u64)mt_temper(run[4 * row]) << 32;
      emit(MT19937, kind, work, work->out, index + (1 + MT_BAND_ROWS * band) * MT_ROW, MT_ROW,
           values, MT_BAND_ROWS);
    }
  }
  if (end > MT_ROUND) {
    for (u32 i = thread; i < MT_QUAD_WORDS; i += 32) state[i] = words[i];
  }
}

/// A team makes a stretch of one dimension's tiles. A value is linear in its point's bits, so the
/// eight that a thread makes in a tile always differ from the first by the same amounts.
KALTA_FN void run_sobol(Family family, Kind kind, const Work* work) {
  const Job* job = &work->job;
  const u32 tile = 1 << SOBOL_TILE_BITS, row = work->team / work->grid.teams_across;
  KALTA_GLOBAL const u32* dimension =
      work->table + (job->first_dimension + row) * SOBOL_DIMENSION_WORDS;
  KALTA_GLOBAL u8* out = work->out + (u64)row * job->count * output_bytes(family, kind);

  // Counted from the start of the job's first tile. The threads are rotated so that a warp's stores
  // are aligned.
  const u32 skew = (u32)job->position % tile, own = (skew + work->thread) % 256;
  const u32 begin = work->team % work->grid.teams_across * work->grid.stretch * tile;
  const u32 end = min(begin + work->grid.stretch * tile, skew + job->count);
  const u64 origin = job->position - skew;

  u64 offsets[8];
  offsets[0] = 0;
  KALTA_UNROLL
  for (u32 k = 1; k < 8; ++k) offsets[k] = offsets[k - 1] ^ sobol_change(dimension, 8, 256 * k);
  u64 value = sobol_value(dimension, origin + begin + own);
  KALTA_KEEP_LOOP
  for (u32 first = begin; first < end; first += tile) {
    const u64 change = sobol_change(dimension, SOBOL_TILE_BITS, origin + first + tile);
    u64 values[8];
    KALTA_UNROLL
    for (u32 k = 0; k < 8; ++k) values[k] = value ^ offsets[k];
    emit(family, kind, work, out, first + own - skew, 256, values, 8);
    value ^= change;
  }
}

KALTA_FN void run_team(Family family, Kind kind, const Work* work) {
  if (has_lanes(family)) {
    run_lanes(family, kind, work);
  } else if (family == MTGP32) {
    run_mtgp32(kind, work);
  } else if (family == MT19937) {
    run_mt19937(kind, work);
  } else {
    run_sobol(family, kind, work);
  }
}

KALTA_RANDOM_END
