#pragma once

#include <cstdint>

namespace kalta::random {

/// cuRAND's 64-bit scramble, of which its 32-bit one is the high halves. Nothing public yields
/// these numbers, so they are read from the user's own libcurand.
struct CurandScramble {
  /// 64 for each dimension.
  const std::uint64_t* directions;
  const std::uint64_t* constants;
};

/// Loads the library on first use, and keeps it. Throws StatusError if there is none.
const CurandScramble& curand_scramble();

}  // namespace kalta::random
