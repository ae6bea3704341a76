#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "backend/choose.hpp"
#include "backend/join/searcher.hpp"
#include "backend/join/tuning.hpp"
#include "join/windows.hpp"

namespace kalta::join {

/// What a reduction asks of devices.
struct Demands {
  /// Those of Settings.
  std::int64_t k = 1;
  kernels::Tally tally{};
  std::int64_t cells = 0;
  kernels::ChannelRule channels{};
  /// The time for a pair, beside that for the nearest neighbor.
  double cost = 1;
};

/// One device's part in a job.
struct DeviceShare {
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
  /// What those two take for each row and column of a tile, where it counts.
  double window_seconds = 0;
  /// Set if the workers take turns to search. Those that shared a GPU would finish together, and
  /// leave it idle while they copy and merge.
  std::shared_ptr<std::mutex> turn;
};

/// For a join of so many cells, on the threads of the current arena.
backend::JobCost cost_of(double cells, const Demands& demands = {});

/// Sizes each device's tiles to fit its memory. Throws DeviceUnavailable if that holds no tile.
std::vector<DeviceShare> plan_shares(std::string_view operation, const Join& join,
                                     const Demands& demands, double cells, const Execution& placed,
                                     const Tuning& tuning);

}  // namespace kalta::join
