#include "random/lane_seeding.hpp"

#include <array>

#include "kernels/random/lanes.h"

namespace kalta::random {
namespace {

/// k steps of XORWOW's shift register: X^k modulo its characteristic polynomial, lowest term first.
struct XorwowJump {
  static constexpr int lane_spacing_log2 = 67;
  /// X^160, and so the characteristic polynomial without its highest term.
  static constexpr std::array<u32, XORWOW_JUMP_WORDS> overflow = {0x60001, 0x8610030, 0x62121,
                                                                  0xf3c0035, 0xf0e};

  static XorwowJump none() { return {{1}}; }
  static XorwowJump step() { return {{2}}; }

  XorwowJump operator*(const XorwowJump& other) const {
    XorwowJump product{};
    for (int term = 32 * XORWOW_JUMP_WORDS - 1; term >= 0; --term) {
      const u32 overflows = 0 - (product.words.back() >> 31);
      const u32 adds = 0 - (other.words[term / 32] >> term % 32 & 1);
      for (int k = XORWOW_JUMP_WORDS - 1; k >= 0; --k) {
        const u32 shifted = product.words[k] << 1 | (k > 0 ? product.words[k - 1] >> 31 : 0);
        product.words[k] = shifted ^ (overflow[k] & overflows) ^ (words[k] & adds);
      }
    }
    return product;
  }

  std::array<u32, XORWOW_JUMP_WORDS> words;
};

/// k steps of MRG32K3A: the k-th power of each component's 3 by 3 matrix.
struct MrgJump {
  static constexpr int lane_spacing_log2 = 76;

  static MrgJump none() { return {{1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 0, 0, 0, 1, 0, 0, 0, 1}}; }
  static MrgJump step() {
    return {{0, 1, 0, 0, 0, 1, KALTA_MRG_M1 - 810728, 1403580, 0,  //
             0, 1, 0, 0, 0, 1, KALTA_MRG_M2 - 1370589, 0, 527612}};
  }

  /// Row `row` of the six, times a column whose entries lie `stride` apart.
  [[nodiscard]] u32 row_times(int row, const u32* column, int stride) const {
    const auto reduce = [row](u64 x) { return row < 3 ? x % KALTA_MRG_M1 : x % KALTA_MRG_M2; };
    u64 sum = 0;
    for (int k = 0; k < 3; ++k) sum += reduce(u64{words[3 * row + k]} * column[k * stride]);
    return static_cast<u32>(reduce(sum));
  }

  MrgJump operator*(const MrgJump& other) const {
    MrgJump product{};
    for (int i = 0; i < MRG_JUMP_WORDS; ++i) {
      product.words[i] = row_times(i / 3, &other.words[i / 9 * 9 + i % 3], 3);
    }
    return product;
  }

  std::array<u32, 6> operator*(const std::array<u32, 6>& state) const {
    std::array<u32, 6> jumped{};
    for (int row = 0; row < 6; ++row) jumped[row] = row_times(row, &state[row / 3 * 3], 1);
    return jumped;
  }

  std::array<u32, MRG_JUMP_WORDS> words;
};

template <class Jump>
Jump jump_by(u64 steps) {
  Jump jump = Jump::none();
  for (Jump power = Jump::step(); steps != 0; steps /= 2, power = power * power) {
    if (steps % 2 != 0) jump = jump * power;
  }
  return jump;
}

template <class Jump>
Jump lane_spacing() {
  Jump jump = Jump::step();
  for (int i = 0; i < Jump::lane_spacing_log2; ++i) jump = jump * jump;
  return jump;
}

template <class Jump>
std::vector<u32> make_jump_table() {
  const Jump stride = jump_by<Jump>(JUMP_STRIDE);
  std::vector<u32> table;
  Jump jump = Jump::none();
  for (u32 draws = 0; draws < max_lane_draws; draws += JUMP_STRIDE, jump = jump * stride) {
    table.insert(table.end(), jump.words.begin(), jump.words.end());
  }
  return table;
}

Lane seeded_xorwow(u64 seed) {
  const u32 a = 1099087573U * (static_cast<u32>(seed) ^ 0xaad26b49U);
  const u32 b = 2591861531U * (static_cast<u32>(seed >> 32) ^ 0xf7dcefddU);
  return {.shifts = {123456789 + a, 362436069 ^ a, 521288629 + b, 88675123 ^ b, 5783321 + a},
          .counter = 6615241 + a + b};
}

std::array<u32, 6> seeded_mrg(u64 seed) {
  const u64 x = seed == 0 ? 1 : static_cast<u32>(seed) ^ 0x55555555U;
  const u64 y = seed == 0 ? 1 : (seed >> 32) ^ 0xaaaaaaaaU;
  const auto first = [](u64 n) { return static_cast<u32>(12345 * n % KALTA_MRG_M1); };
  const auto second = [](u64 n) { return static_cast<u32>(12345 * n % KALTA_MRG_M2); };
  return {first(x), first(y), first(x), second(y), second(x), second(y)};
}

// Each of these calls `visit(index, lane)` with every lane in turn, `draws` from its start.

template <class Visit>
void visit_xorwow_lanes(const Settings& settings, u64 draws, Visit visit) {
  static const auto spacing = lane_spacing<XorwowJump>();
  const auto skip = jump_by<XorwowJump>(draws);
  Lane lane{};
  for (u32 index = 0; index < settings.lanes; ++index) {
    if (index == 0 || settings.options.ordering == Ordering::seeded) {
      lane = seeded_xorwow(settings.options.seed + u64{3133713} * index);
      if (draws != 0) jump_lane(XORWOW, skip.words.data(), draws, &lane);
    } else {
      xorwow_jump(spacing.words.data(), lane.shifts);  // The counter comes full circle.
    }
    visit(index, lane);
  }
}

template <class Visit>
void visit_mrg_lanes(const Settings& settings, u64 draws, Visit visit) {
  static const auto spacing = lane_spacing<MrgJump>();
  std::array<u32, 6> state = jump_by<MrgJump>(draws) * seeded_mrg(settings.options.seed);
  for (u32 index = 0; index < settings.lanes; ++index, state = spacing * state) {
    Lane lane{};
    for (int k = 0; k < 6; ++k) {
      const u32 modulus = k < 3 ? KALTA_MRG_M1 : KALTA_MRG_M2;
      lane.residues[k] =
          static_cast<std::int32_t>(state[k] - (state[k] > modulus / 2 ? modulus : 0));
    }
    visit(index, lane);
  }
}

}  // namespace

std::vector<u32> seed_lanes(const Settings& settings) {
  const Family family = settings.family;
  const u64 items = settings.options.offset / item_places(family, BITS);
  const u64 whole_rows = items / settings.lanes;
  const u64 lanes_ahead = items % settings.lanes;

  std::vector<u32> words(std::size_t{settings.lanes} * lane_words(family));
  const auto store = [&](u32 index, Lane lane) {
    if (index < lanes_ahead && family == PHILOX) ++lane.block;
    if (index < lanes_ahead && family != PHILOX) next_word(family, &lane);
    lane.saved = KALTA_NOTHING_SAVED;
    store_lane(family, &lane, &words[lane_address(family, index)]);
  };
  if (family == XORWOW) {
    visit_xorwow_lanes(settings, whole_rows, store);
  } else if (family == MRG32K3A) {
    visit_mrg_lanes(settings, whole_rows, store);
  } else {
    for (u32 index = 0; index < settings.lanes; ++index) store(index, {.block = whole_rows});
  }
  return words;
}

const std::vector<u32>& jump_table(Family family) {
  if (family == XORWOW) {
    static const std::vector<u32> table = make_jump_table<XorwowJump>();
    return table;
  }
  if (family == MRG32K3A) {
    static const std::vector<u32> table = make_jump_table<MrgJump>();
    return table;
  }
  static const std::vector<u32> none;
  return none;
}

}  // namespace kalta::random
