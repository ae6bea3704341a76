#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kalta/execution.hpp"
#include "kalta/export.hpp"
#include "kalta/series.hpp"

namespace kalta {

/// What a surrogate keeps of its series, and so the null hypothesis that it stands for.
enum class SurrogateMethod {
  /// The values: independent noise.
  shuffle,
  /// The values, and their order within each block: noise with a short memory.
  block_shuffle,
  /// The values and, nearly, the power spectrum: linear Gaussian noise seen through a monotonic
  /// sensor (Schreiber and Schmitz, "Improved surrogate data for nonlinearity tests", 1996).
  iaaft,
  /// The same of the steps between values, summed from the first value: a walk with such steps.
  iaaft_differences,
};

struct SurrogateOptions {
  SurrogateMethod method = SurrogateMethod::iaaft;
  std::uint64_t seed = 0;
  /// For block_shuffle. The default is the square root of the length, rounded up. The last block
  /// may be shorter.
  std::optional<std::int64_t> block_length;
  /// IAAFT stops here, or when an iteration changes nothing.
  int max_iterations = 100;
};

/// `count` random series of the same length as `series`. Each depends on the seed and its place in
/// the list, not on `count` or the number of threads. NaN and infinity stay where they are, and the
/// values on either side of such a gap count as neighbors.
///
/// An IAAFT iteration takes O(n log n) time for any length n. Surrogates are made on the CPU, so a
/// device that has no part of it is refused. Throws InvalidArgument if there is no finite value, or
/// for a negative count or an option out of range.
KALTA_API std::vector<std::vector<double>> surrogates(SeriesView series, std::int64_t count,
                                                      const SurrogateOptions& options = {},
                                                      const Execution& execution = {});

/// The first of them.
KALTA_API std::vector<double> surrogate(SeriesView series, const SurrogateOptions& options = {},
                                        const Execution& execution = {});

}  // namespace kalta
