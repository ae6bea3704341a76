// Loops over the scalar code that all devices share, written so that the compiler vectorises them.
// Highway compiles them once for each instruction set and picks among those. Its own MulAdd would
// not do, as it is not fused on every target.

#include "backend/cpu/random/kernels.hpp"

#include <array>
#include <cstring>
#include <type_traits>
#include <utility>

#include "kernels/random/lanes.h"
#include "kernels/random/sobol.h"
#include "kernels/random/twisters.h"

// Without a fused multiply-add, these would be little faster than the baseline.
#undef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/random/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if defined(__clang__)
#define KALTA_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define KALTA_INDEPENDENT _Pragma("GCC ivdep")
#endif

HWY_BEFORE_NAMESPACE();
namespace kalta::random::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using kernels::min, kernels::u8;
using std::size_t;

template <Family family, Kind kind>
using OutputBits = std::conditional_t<is_wide(family, kind), u64, u32>;

/// Asks early for output that the processor would not foresee, such as a lane's next row.
HWY_INLINE void prefetch(const void* first, size_t bytes) {
  for (size_t i = 0; i < bytes; i += 64) __builtin_prefetch(static_cast<const char*>(first) + i, 1);
}

/// Makes the next block of each lane. This one loop is written with vectors, as the compiler does
/// not see that the words can stay in 64-bit lanes, whose high halves the multiply ignores.
HWY_NOINLINE void philox_blocks(const PhiloxKeys& keys, u32* state, u32 first_lane, size_t width,
                                u32 (*words)[LANE_TILE]) {
  size_t i = 0;
#if HWY_TARGET != HWY_SCALAR && !HWY_HAVE_SCALABLE
  const hn::ScalableTag<u64> wide;
  const hn::Repartition<u32, decltype(wide)> halves;
  const hn::Rebind<u32, decltype(wide)> narrow;
  constexpr size_t chains = HWY_CAP_GE512 ? 4 : 2, size = hn::MaxLanes(wide);
  for (; i + chains * size <= width; i += chains * size) {
    hn::Vec<decltype(wide)> c[chains][4];
    for (size_t chain = 0, at = i; chain < chains; ++chain, at += size) {
      c[chain][0] = hn::PromoteTo(wide, hn::LoadU(narrow, state + at));
      c[chain][1] = hn::PromoteTo(wide, hn::LoadU(narrow, state + LANE_TILE + at));
      c[chain][2] = hn::Iota(wide, 0) + hn::Set(wide, first_lane + at);
      c[chain][3] = hn::Zero(wide);
    }
    KALTA_UNROLL
    for (u32 round = 0; round < PHILOX_ROUNDS; ++round) {
      for (auto& [c0, c1, c2, c3] : c) {
        const auto p = hn::MulEven(hn::BitCast(halves, c0), hn::Set(halves, KALTA_PHILOX_FACTOR_0));
        const auto q = hn::MulEven(hn::BitCast(halves, c2), hn::Set(halves, KALTA_PHILOX_FACTOR_2));
        c0 = hn::Xor3(hn::ShiftRight<32>(q), c1, hn::Set(wide, keys.low[round]));
        c1 = q;
        c2 = hn::Xor3(hn::ShiftRight<32>(p), c3, hn::Set(wide, keys.high[round]));
        c3 = p;
      }
    }
    for (size_t chain = 0, at = i; chain < chains; ++chain, at += size) {
      for (size_t k = 0; k < 4; ++k)
        hn::StoreU(hn::TruncateTo(narrow, c[chain][k]), narrow, words[k] + at);
    }
  }
#endif
  Lane lane;
  for (; i < width; ++i) {
    u32 block[4];
    load_lane(PHILOX, state + i, first_lane + i, &lane);
    philox_block(&keys, lane.block, lane.index, block);
    for (size_t k = 0; k < 4; ++k) words[k][i] = block[k];
  }
  KALTA_INDEPENDENT
  for (i = 0; i < width; ++i) {
    load_lane(PHILOX, state + i, 0, &lane);
    ++lane.block;
    store_lane(PHILOX, &lane, state + i);
  }
}

/// Makes `rows` items of each lane while its state is in registers.
template <Family family, Kind kind, u32 rows>
HWY_INLINE void make_rows(const Job& job, const double* cells, u32* state, u32 width,
                          OutputBits<family, kind>* out) {
  constexpr size_t places = item_places(family, kind);
  const size_t row_size = job.lanes * places;
  KALTA_INDEPENDENT
  for (size_t i = 0; i < width; ++i) {
    Lane lane;
    load_lane(family, state + i, 0, &lane);
    KALTA_UNROLL
    for (u32 row = 0; row < rows; ++row) {
      u64 bits[places];
      next_item(family, kind, &job, cells, &lane, bits);
      KALTA_UNROLL
      for (size_t place = 0; place < places; ++place)
        out[row * row_size + i * places + place] = bits[place];
    }
    store_lane(family, &lane, state + i);
  }
}

template <Kind kind>
HWY_INLINE void make_philox_row(const Job& job, const double* cells, u32* state, u32 first_lane,
                                u32 width, OutputBits<PHILOX, kind>* out) {
  constexpr size_t count = 4 * item_draws(PHILOX, kind);
  HWY_ALIGN u32 words[count][LANE_TILE];
  for (size_t k = 0; k < count; k += 4)
    philox_blocks(job.keys, state, first_lane, width, words + k);
  KALTA_INDEPENDENT
  for (size_t i = 0; i < width; ++i) {
    u32 item[8] = {};
    KALTA_UNROLL
    for (size_t k = 0; k < count; ++k) item[k] = words[k][i];
    u64 bits[4];
    item_outputs(PHILOX, kind, &job, cells, item, bits);
    KALTA_UNROLL
    for (size_t place = 0; place < 4; ++place) out[4 * i + place] = bits[place];
  }
}

template <Family family, Kind kind>
struct LaneLoop {
  static void run(const Work& work, u32 column, u32 width) {
    constexpr u32 at_once = family != PHILOX && kind <= UNIFORM_DOUBLE ? 4 : 1;
    const Job job = work.job;
    const u32 lane = (job.position + column) % job.lanes;
    u32* state = work.state + lane_address(family, lane);
    const size_t row_size = job.lanes * item_places(family, kind);
    auto* out = reinterpret_cast<OutputBits<family, kind>*>(work.out) +
                size_t{column} * item_places(family, kind);
    const u32 rows = (job.count - column - 1) / job.lanes + 1;
    for (u32 row = 0; row < rows;) {
      const u32 next = row + (row + at_once <= rows ? at_once : 1);
      for (u32 ahead = next; ahead < min(next + at_once, rows); ++ahead) {
        prefetch(out + ahead * row_size, width * item_places(family, kind) * sizeof(*out));
      }
      if constexpr (family == PHILOX) {
        make_philox_row<kind>(job, work.cells, state, lane, width, out + row * row_size);
      } else if (at_once > 1 && next == row + at_once) {
        make_rows<family, kind, at_once>(job, work.cells, state, width, out + row * row_size);
      } else {
        make_rows<family, kind, 1>(job, work.cells, state, width, out + row * row_size);
      }
      row = next;
    }
  }
};

/// Turns words into the outputs from `first` on. Only 64-bit Sobol has `extras`.
template <Family family, Kind kind>
struct WordLoop {
  static void run(const Work& work, const u32* words, const u32* extras, u32 first, size_t count) {
    const Job job = work.job;
    const double* cells = work.cells;
    auto* out = reinterpret_cast<OutputBits<family, kind>*>(work.out) + first;
    // Having bytes in the loop makes the compiler work on four vectors of words at once, which
    // hides the latency of the polynomials.
    HWY_ALIGN u8 in_tail[sobol_turn];
    KALTA_INDEPENDENT
    for (size_t i = 0; i < count; ++i) {
      const u32 word = words[i], extra = family == SOBOL64 ? extras[i] : 0;
      out[i] = word_output(family, kind, &job, cells, word, extra, false);
      if constexpr (needs_normal(kind)) in_tail[i] = is_in_tail(kind, word);
    }
    for (size_t i = 0; needs_normal(kind) && i < count; ++i) {
      const auto* found = static_cast<const u8*>(std::memchr(in_tail + i, 1, count - i));
      if (found == nullptr) break;
      i = found - in_tail;
      out[i] =
          word_output(family, kind, &job, cells, words[i], family == SOBOL64 ? extras[i] : 0, true);
    }
  }
};

/// A loop for each kind, of each of the families.
template <template <Family, Kind> class Loop, Family first, size_t... i>
constexpr auto loop_table(std::index_sequence<i...> /*entries*/) {
  return std::array{&Loop<Family(first + i / KIND_COUNT), Kind(i % KIND_COUNT)>::run...};
}

void run_lanes(const Work& work, u32 column, u32 width) {
  static constexpr auto loops =
      loop_table<LaneLoop, XORWOW>(std::make_index_sequence<size_t{MTGP32} * KIND_COUNT>());
  loops[static_cast<u32>(work.family) * KIND_COUNT + work.kind](work, column, width);
}

void convert(const Work& work, const u32* words, const u32* extras, u32 first, u32 count) {
  static constexpr auto loops = loop_table<WordLoop, MTGP32>(
      std::make_index_sequence<size_t{FAMILY_COUNT - MTGP32} * KIND_COUNT>());
  loops[(work.family - MTGP32) * KIND_COUNT + work.kind](work, words, extras, first, count);
}

/// The entry of a linear table of 16 for the last four bits of `index`, given its entries for each
/// of those bits.
HWY_INLINE u32 linear_entry(const u32 (&basis)[4], u32 index) {
  u32 entry = 0;
  KALTA_UNROLL
  for (u32 bit = 0; bit < 4; ++bit) entry ^= (index & 1U << bit) != 0 ? basis[bit] : 0;
  return entry;
}

void run_mtgp32(const Work& work, u32 first, u32 count) {
  const u32 lane = (work.job.position + first) / MTGP_TURN % work.job.lanes;
  const u32* parameters = work.table + lane * MTGP_PARAMETER_WORDS;
  const u32 left_shift = parameters[MTGP_LEFT_SHIFT], right_shift = parameters[MTGP_RIGHT_SHIFT];
  const u32 *r = parameters + MTGP_RECURSION, *t = parameters + MTGP_TEMPERING;
  const u32 recursion[] = {r[1], r[2], r[4], r[8]}, tempering[] = {t[1], t[2], t[4], t[8]};
  u32* state = work.state + lane * MTGP_STATE_WORDS;
  const u32* middle = state + parameters[MTGP_POSITION];

  if (first + 2 * MTGP_TURN <= work.job.count) {
    const size_t size = is_wide(MTGP32, work.kind) ? sizeof(u64) : sizeof(u32);
    prefetch(work.out + (first + MTGP_TURN) * size, MTGP_TURN * size);
  }
  HWY_ALIGN u32 renewed[MTGP_TURN];
  HWY_ALIGN u32 words[MTGP_TURN];
  for (size_t i = 0; i < count; ++i) {
    const u32 mixed = mtgp_mix(state[i], state[i + 1], middle[i], left_shift, right_shift);
    renewed[i] = mixed ^ linear_entry(recursion, mixed);
    words[i] = renewed[i] ^ linear_entry(tempering, mtgp_fold((middle - 1)[i]));
  }
  std::memmove(state, state + count, (MTGP_STATE_WORDS - count) * sizeof(u32));
  std::memcpy(state + MTGP_STATE_WORDS - count, renewed, count * sizeof(u32));
  convert(work, words, nullptr, first, count);
}

void twist_tile(u32* tile) {
  for (size_t i = 0; i < MT_STATE_WORDS; ++i) {
    u32* oldest = tile + i * mt_tile_lanes;
    const u32* next = tile + (i + 1) % MT_STATE_WORDS * mt_tile_lanes;
    const u32* middle = tile + (i + MT_MIDDLE) % MT_STATE_WORDS * mt_tile_lanes;
    KALTA_INDEPENDENT
    for (size_t k = 0; k < mt_tile_lanes; ++k) oldest[k] = mt_twist(oldest[k], next[k], middle[k]);
  }
}

void run_mt19937(const Work& work, u32 first, u32 count) {
  const u32 start = (work.job.position + first) % MT_ROUND, row = start / MT_ROW;
  const u32* tile = work.state + start % MT_ROW / mt_tile_turn * mt_tile_words;
  if (first + MT_ROW + count <= work.job.count) {
    const size_t size = is_wide(MT19937, work.kind) ? sizeof(u64) : sizeof(u32);
    prefetch(work.out + (first + MT_ROW) * size, count * size);
  }
  const u32* sources[8];
  for (u32 place = 0; place < 8; ++place) {
    const u32 word = row == 0 ? mt_first_row_word(place)
                              : mt_band_start((row - 1) / MT_BAND_ROWS) + (row - 1) % MT_BAND_ROWS +
                                    MT_BAND_ROWS * place;
    sources[place] = tile + word * mt_tile_lanes;
  }
  HWY_ALIGN u32 words[mt_tile_turn];
  KALTA_INDEPENDENT
  for (size_t lane = 0; lane < mt_tile_lanes; ++lane) {
    KALTA_UNROLL
    for (size_t place = 0; place < 8; ++place)
      words[8 * lane + place] = mt_temper(sources[place][lane]);
  }
  convert(work, words + start % mt_tile_turn, nullptr, first, count);
}

void jump_mt19937(const u32* terms, size_t count, u32* sums, u32* state) {
  constexpr size_t length = Mt19937Jump::sequence_words;
  std::memcpy(sums, state, MT_STATE_WORDS * sizeof(u32));
  for (size_t i = 0; i + MT_STATE_WORDS < length; ++i) {
    sums[i + MT_STATE_WORDS] = mt_twist(sums[i], sums[i + 1], sums[i + MT_MIDDLE]);
  }
  KALTA_INDEPENDENT
  for (size_t i = 0; i + 2 < length; ++i) {
    sums[length + i] = sums[i] ^ sums[i + 1];
    sums[2 * length + i] = sums[i] ^ sums[i + 2];
    sums[3 * length + i] = sums[i] ^ sums[i + 1] ^ sums[i + 2];
  }

  // The state is summed 13 vectors at a time, which divides its 624 words and fits in registers.
  constexpr size_t vector_bytes = HWY_CAP_GE512 ? 64 : HWY_CAP_GE256 ? 32 : 16;
  using Vector __attribute__((vector_size(vector_bytes))) = u32;
  constexpr size_t vectors = 13, width = vector_bytes / sizeof(u32);
  for (size_t part = 0; part < MT_STATE_WORDS; part += vectors * width) {
    Vector total[vectors] = {};
    for (size_t term = 0; term < count; ++term) {
      const u32* source = sums + terms[term] + part;
      KALTA_UNROLL
      for (size_t k = 0; k < vectors; ++k) {
        Vector words;
        std::memcpy(&words, source + k * width, sizeof(words));
        total[k] ^= words;
      }
    }
    KALTA_UNROLL
    for (size_t k = 0; k < vectors; ++k) {
      const Vector words = total[k];
      std::memcpy(state + part + k * width, &words, sizeof(words));
    }
  }
}

/// One half of the values of `count` points: the half that `shift` brings to the low word.
void sobol_words(const u32* dimension, u64 point, size_t count, int shift, u32* words) {
  constexpr u32 bits = 6, run = 1U << bits;
  u64 value = sobol_value(dimension, point);
  size_t done = 0;
  while (done < min<size_t>(count, run)) {
    words[done++] = static_cast<u32>(value >> shift);
    value ^= sobol_change(dimension, 0, point + done);
  }
  while (done < count) {
    const u64 skew = (point + done) % run;
    const auto change =
        static_cast<u32>(sobol_change(dimension, bits, point + done - skew) >> shift);
    const size_t end = min<size_t>(count, done + run - skew);
    for (; done < end; ++done) words[done] = words[done - run] ^ change;
  }
}

void run_sobol(const Work& work, u32 first, u32 count) {
  const Job& job = work.job;
  HWY_ALIGN u32 words[sobol_turn];
  HWY_ALIGN u32 extras[sobol_turn];
  for (u32 done = 0; done < count;) {
    const u32 row = (first + done) / job.count, point = (first + done) % job.count;
    const u32* dimension = work.table + (job.first_dimension + row) * SOBOL_DIMENSION_WORDS;
    const u32 size = min(count - done, job.count - point);
    sobol_words(dimension, job.position + point, size, 32, words + done);
    if (work.family == SOBOL64)
      sobol_words(dimension, job.position + point, size, 0, extras + done);
    done += size;
  }
  convert(work, words, extras, first, count);
}

}  // namespace

const Kernels* target_kernels() {
  static constexpr Kernels table{run_lanes, run_mtgp32, run_mt19937,
                                 run_sobol, twist_tile, jump_mt19937};
  return &table;
}

}  // namespace kalta::random::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kalta::random::cpu {

HWY_EXPORT(target_kernels);

const Kernels& best_kernels() { return *HWY_DYNAMIC_DISPATCH(target_kernels)(); }

}  // namespace kalta::random::cpu
#endif
