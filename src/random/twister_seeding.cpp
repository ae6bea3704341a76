#include "random/twister_seeding.hpp"

#include <algorithm>
#include <iterator>

#include "backend/cpu/random/kernels.hpp"

namespace kalta::random {
namespace {

struct MtgpSet {
  u32 position;
  u32 left_shift;
  u32 right_shift;
  u32 recursion[4];
  u32 tempering[4];
};

constexpr MtgpSet mtgp_sets[] = {
#include "random/tables/mtgp32.inc"
};

/// From one lane to the next, and from one group to the next.
constexpr u64 mt19937_jumps[2][312] = {
#include "random/tables/mt19937_jumps.inc"
};

const MtgpSet& mtgp_set(u32 lane) { return mtgp_sets[lane % std::size(mtgp_sets)]; }

u32 seed_step(u32 previous, u32 i) { return 1812433253U * (previous ^ previous >> 30) + i; }

}  // namespace

std::vector<u32> mtgp32_parameters(u32 lanes) {
  std::vector<u32> table(std::size_t{lanes} * MTGP_PARAMETER_WORDS);
  for (u32 lane = 0; lane < lanes; ++lane) {
    const MtgpSet& set = mtgp_set(lane);
    u32* row = &table[lane * MTGP_PARAMETER_WORDS];
    row[MTGP_POSITION] = set.position;
    row[MTGP_LEFT_SHIFT] = set.left_shift;
    row[MTGP_RIGHT_SHIFT] = set.right_shift;
    for (u32 entry = 0; entry < 16; ++entry) {
      for (u32 bit = 0; bit < 4; ++bit) {
        if ((entry >> bit & 1) == 0) continue;
        row[MTGP_RECURSION + entry] ^= set.recursion[bit];
        row[MTGP_TEMPERING + entry] ^= set.tempering[bit];
      }
    }
  }
  return table;
}

std::vector<u32> seed_mtgp32(u64 seed, u32 lanes) {
  std::vector<u32> words(std::size_t{lanes} * MTGP_STATE_WORDS);
  for (u32 lane = 0; lane < lanes; ++lane) {
    const MtgpSet& set = mtgp_set(lane);
    const u32 hidden = set.recursion[2] ^ set.recursion[3] << 16;
    u32 filler = hidden + (hidden >> 16);
    filler += filler >> 8;
    // The dynamic ordering uses each set several times. Had its lanes only further seeds, nearby
    // seeds would share lanes, so the set's reuse changes the filler of the third word instead.
    const u32 reuse = lane / std::size(mtgp_sets);

    u32* state = &words[lane * MTGP_STATE_WORDS];
    std::fill_n(state, MTGP_STATE_WORDS, (filler & 0xff) * 0x01010101U);
    state[0] = static_cast<u32>(seed ^ seed >> 32) + lane + 1;
    state[1] = hidden;
    state[2] += reuse;
    for (u32 i = 1; i < MTGP_STATE_WORDS; ++i) state[i] ^= seed_step(state[i - 1], i);
  }
  return words;
}

Mt19937Seeder::Mt19937Seeder(u64 seed) : first_lanes_(groups) {
  State& first = first_lanes_.front();
  first[0] = static_cast<u32>(seed);
  for (u32 i = 1; i < MT_STATE_WORDS; ++i) first[i] = seed_step(first[i - 1], i);

  cpu::Mt19937Jump jump(mt19937_jumps[1]);
  for (u32 group = 1; group < groups; ++group) {
    first_lanes_[group] = first_lanes_[group - 1];
    jump.apply(first_lanes_[group].data());
  }
}

void Mt19937Seeder::seed_group(u32 group, u32 interleaved, u32* words) const {
  cpu::Mt19937Jump jump(mt19937_jumps[0]);
  State state = first_lanes_[group];
  for (u32 lane = 0; lane < group_lanes; ++lane) {
    if (lane != 0) jump.apply(state.data());
    u32* first = words + (lane - lane % interleaved) * MT_STATE_WORDS + lane % interleaved;
    for (u32 i = 0; i < MT_STATE_WORDS; ++i) first[i * interleaved] = state[i];
  }
}

}  // namespace kalta::random
