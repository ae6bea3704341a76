#pragma once

#include <span>
#include <vector>

#include "kalta/scan.hpp"
#include "kalta/table.hpp"
#include "scan/grid.hpp"

namespace kalta::scanning {

/// A table taken apart into its series.
class Channels {
 public:
  /// Throws InvalidArgument if the parts of the table differ in length. It must outlive this.
  Channels(const Table& table, bool by_id, Notes& notes);

  [[nodiscard]] const std::vector<Channel>& all() const { return channels_; }
  /// The one that matches the channel at `place` of `others`: by name, or else by position. Throws
  /// InvalidArgument if there is none.
  [[nodiscard]] const Channel& counterpart(const Channels& others, std::size_t place) const;

  /// Its readings in the order of time, out of those of its `column`. Throws InvalidArgument if
  /// they are too few or constant.
  [[nodiscard]] Grid grid(const Channel& channel, std::span<const double> column,
                          Notes& notes) const;

 private:
  const Table& table_;
  std::vector<Channel> channels_;
  /// For each id, if they are taken apart.
  std::vector<std::vector<std::int64_t>> rows_;
};

}  // namespace kalta::scanning
