#pragma once

#include <cstdint>
#include <vector>

#include "kalta/batch.hpp"
#include "kalta/execution.hpp"
#include "kalta/export.hpp"
#include "kalta/search.hpp"

namespace kalta {

struct ConsensusOptions {
  /// As in MatrixProfileOptions.
  bool normalize = true;
};

/// A pattern that occurs in every one of several series.
struct ConsensusMotif {
  /// Which series holds the window that is central to the others, and where.
  std::int64_t series = 0;
  std::int64_t start = 0;
  /// Every series has a window this near to it.
  double radius = 0;
  /// The nearest window of each series; that of its own series is itself.
  std::vector<Match> matches;
};

/// The window, of any of the series, with the least radius (Kamgar et al., "Matrix Profile XV",
/// 2019: Ostinato). Of those that tie within 1e-6, it is the one whose matches are nearest on
/// average. The series may differ in length.
///
/// It joins each series with the next, and with others where that leaves many candidates. The joins
/// run on any device, and the last candidates are checked on the CPU. Throws InvalidArgument if
/// there are fewer than two series, or one has no window without a gap.
KALTA_API ConsensusMotif consensus_motif(const BatchView& series, std::int64_t window,
                                         const ConsensusOptions& options = {},
                                         const Execution& execution = {});

}  // namespace kalta
