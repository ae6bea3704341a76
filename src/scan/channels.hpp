#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "kalta/scan.hpp"
#include "kalta/table.hpp"
#include "table/grid.hpp"

namespace kalta::scanning {

using tables::Grid;
using tables::Notes;

/// A table taken apart into its series.
class Channels {
 public:
  /// Throws InvalidArgument if the parts of the table differ in length. It must outlive this.
  Channels(const Table& table, bool by_id, Notes& notes);

  [[nodiscard]] const std::vector<Channel>& all() const { return channels_; }
  [[nodiscard]] const Table& table() const { return table_; }
  /// For each channel of `others`, the one here with its name, or null. If no names are shared and
  /// the numbers agree, they are paired in order. One series may serve several ids, by its columns.
  [[nodiscard]] std::vector<const Channel*> counterparts(const Channels& others,
                                                         Notes& notes) const;

  [[nodiscard]] const std::shared_ptr<const Grid>& grid(const Channel& channel) const {
    return grids_[channel.id.value_or(0)];
  }
  /// What was found in making that grid.
  [[nodiscard]] const Notes& grid_notes(const Channel& channel) const {
    return grid_notes_[channel.id.value_or(0)];
  }

 private:
  [[nodiscard]] std::vector<const Channel*> counterparts_for_ids(const Channels& others,
                                                                 Notes& notes) const;

  const Table& table_;
  std::vector<Channel> channels_;
  /// By name in lower case.
  std::map<std::string, std::size_t> places_;
  /// One for each id if they are taken apart, and otherwise one in all.
  std::vector<std::shared_ptr<const Grid>> grids_;
  std::vector<Notes> grid_notes_;
};

}  // namespace kalta::scanning
