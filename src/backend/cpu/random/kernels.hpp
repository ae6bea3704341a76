#pragma once

#include <cstddef>
#include <vector>

#include "kernels/random/job.h"

namespace kalta::random::cpu {

using namespace kernels::random;  // NOLINT(google-build-using-namespace)
using kernels::u32, kernels::u64;

/// MT19937's lanes lie in tiles, each word of a tile's lanes together.
inline constexpr u32 mt_tile_lanes = 64;
inline constexpr u32 mt_tile_words = mt_tile_lanes * MT_STATE_WORDS;
/// A tile's part of each row.
inline constexpr u32 mt_tile_turn = 8 * mt_tile_lanes;
/// How many Sobol outputs are made at once.
inline constexpr u32 sobol_turn = 4096;

/// A job of whole items, and its memory.
struct Work {
  Family family;
  Kind kind;
  Job job;
  u32* state;
  /// MTGP32 parameters or Sobol dimensions.
  const u32* table;
  const double* cells;
  std::byte* out;
};

/// The loops, compiled for the best instruction set that the processor has.
struct Kernels {
  /// Makes every item of `width` lanes of one tile, which all have as many. `column` is the first
  /// of those items.
  void (*run_lanes)(const Work& work, u32 column, u32 width);
  /// Makes the `count` outputs from `first` on, which belong to one turn of a lane.
  void (*run_mtgp32)(const Work& work, u32 first, u32 count);
  /// The same for one turn of a tile, whose state must be at that round.
  void (*run_mt19937)(const Work& work, u32 first, u32 count);
  /// The same for at most sobol_turn outputs.
  void (*run_sobol)(const Work& work, u32 first, u32 count);
  void (*twist_tile)(u32* tile);
  /// See Mt19937Jump.
  void (*jump_mt19937)(const u32* terms, std::size_t count, u32* sums, u32* state);
};

const Kernels& best_kernels();

/// Moves MT19937 on by k outputs, given X^k modulo its characteristic polynomial. The new state is
/// the XOR of the states that lie as far ahead as each of the polynomial's terms (Haramoto et al.,
/// 2008). Terms are taken three places at a time, from four sequences of ready sums.
class Mt19937Jump {
 public:
  static constexpr u32 polynomial_words = 312;
  static constexpr u32 sequence_words = 64 * polynomial_words + MT_STATE_WORDS + 16;

  explicit Mt19937Jump(const u64 (&polynomial)[polynomial_words]) : sums_(4 * sequence_words) {
    const auto has_term = [&](u32 i) -> u32 {
      return i < 64 * polynomial_words ? polynomial[i / 64] >> i % 64 & 1 : 0;
    };
    for (u32 i = 0; i < 64 * polynomial_words; i += has_term(i) ? 3 : 1) {
      if (has_term(i))
        terms_.push_back((has_term(i + 1) + 2 * has_term(i + 2)) * sequence_words + i);
    }
  }

  void apply(u32* state) {
    best_kernels().jump_mt19937(terms_.data(), terms_.size(), sums_.data(), state);
  }

 private:
  /// Places in sums_.
  std::vector<u32> terms_;
  std::vector<u32> sums_;
};

}  // namespace kalta::random::cpu
