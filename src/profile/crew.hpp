#pragma once

#include <cstdint>
#include <vector>

#include "kalta/execution.hpp"
#include "profile/searcher.hpp"
#include "profile/tuning.hpp"

namespace kalta::profile {

/// One device's part in a job.
struct Crew {
  Device device;
  Settings settings;
  /// Threads that each search a tile at a time.
  int workers = 1;
  /// A first guess at one worker's cells a second.
  double speed = 0;
  /// A shorter tile would spend too much of its time on getting ready.
  double least_tile_seconds = 0;
  /// And a smaller one, on starting diagonals and measuring, which take longer with the window.
  double least_tile_cells = 0;
};

/// Resolves "auto" for a join of so many cells, on the threads of the current arena.
Device device_for(double cells, const Device& requested);

/// Resolves "auto", and sizes each device's tiles to fit its memory budget. Throws InvalidArgument
/// if a budget holds no tile.
std::vector<Crew> plan_crews(const Join& join, const Execution& execution, const Tuning& tuning);

}  // namespace kalta::profile
