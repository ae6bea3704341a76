#pragma once

// Where the lanes of MTGP32 and MT19937 start.

#include <array>
#include <vector>

#include "random/settings.hpp"

namespace kalta::random {

/// MTGP_PARAMETER_WORDS for each lane.
std::vector<u32> mtgp32_parameters(u32 lanes);

/// MTGP_STATE_WORDS for each lane.
std::vector<u32> seed_mtgp32(u64 seed, u32 lanes);

/// MT19937's lanes start 2^2048 outputs apart. All those jumps take a large part of a second, so
/// the lanes come in groups, which can be seeded side by side or when first needed.
class Mt19937Seeder {
 public:
  static constexpr u32 group_lanes = 64;
  static constexpr u32 groups = MT_LANES / group_lanes;
  static constexpr u32 group_words = group_lanes * MT_STATE_WORDS;

  explicit Mt19937Seeder(u64 seed);

  /// Writes a group's group_words. Its lanes lie in runs of `interleaved`, each word of a run's
  /// lanes together.
  void seed_group(u32 group, u32 interleaved, u32* words) const;

 private:
  using State = std::array<u32, MT_STATE_WORDS>;
  std::vector<State> first_lanes_;
};

}  // namespace kalta::random
