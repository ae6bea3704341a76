#pragma once

#include <cstdint>

#include "kalta/random.hpp"
#include "kernels/random/job.h"

namespace kalta::random {

using namespace kernels::random;  // NOLINT(google-build-using-namespace)
using kernels::u32, kernels::u64;

/// An algorithm and options that have been checked against each other: all that decides a stream.
struct Settings {
  /// Throws StatusError.
  Settings(Algorithm algorithm, const GeneratorOptions& options);

  [[nodiscard]] bool is_scrambled() const;
  /// Each throws StatusError unless the algorithm has that setting.
  void require_seed() const;
  void require_offset() const;
  void require_dimensions() const;

  Algorithm algorithm;
  /// With the ordering filled in.
  GeneratorOptions options;
  Family family;
  /// The subsequences that the ordering interleaves.
  u32 lanes;
};

}  // namespace kalta::random
