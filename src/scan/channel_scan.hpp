#pragma once

#include <cstdint>
#include <optional>

#include "kalta/scan.hpp"
#include "scan/grid.hpp"

namespace kalta::scanning {

/// What to look for in one channel.
struct Search {
  std::int64_t window = 0;
  std::int64_t top = 0;
  std::int64_t motifs = 0;
  std::int64_t surrogates = 0;
  /// This channel's shares of the whole scan's.
  double false_alarm_rate = 0;
  std::optional<double> time_budget;
};

/// Fills the lists and the notes of a result, and leaves their channels at 0. `baseline` may be
/// null. Throws InvalidArgument if it is too short.
ScanResult scan_channel(const Grid& grid, const Grid* baseline, const Search& search,
                        const Execution& execution);

}  // namespace kalta::scanning
