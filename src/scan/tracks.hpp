#pragma once

#include <memory>
#include <vector>

#include "detect/channel.hpp"
#include "kalta/scan.hpp"
#include "table/grid.hpp"

namespace kalta::scanning {

using tables::Grid;
using tables::Notes;

/// Where one channel of the detector came from.
struct Source {
  Channel channel;
  std::shared_ptr<const Grid> grid;
  /// The same in the baseline, if there is one.
  Channel baseline_channel;
  std::shared_ptr<const Grid> baseline_grid;
  Notes notes;
};

/// The channels of a table that can be examined. Both lists are in the same order.
struct Tracks {
  std::vector<Source> sources;
  std::vector<detect::Channel> channels;

  [[nodiscard]] std::int64_t size() const { return std::ssize(sources); }
};

/// Puts each channel, and its counterpart in the baseline, on a grid and a common scale. What
/// cannot be examined goes into `result.unexamined`. Throws InvalidArgument if that is everything.
Tracks make_tracks(const Table& table, const Table* baseline, bool by_id, ScanResult& result);

}  // namespace kalta::scanning
