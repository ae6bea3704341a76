#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "io/raw_table.hpp"

namespace kalta::io {

/// Numbers the distinct cells of the column that says which series a row belongs to.
class IdColumn {
 public:
  /// A guess is given up if the column has one value throughout, or numbers the rows.
  explicit IdColumn(bool is_guess) : is_guess_(is_guess) {}

  void add(std::string_view cell);
  /// Moves the ids into `table`, and returns whether there were any.
  bool finish(RawTable& table) &&;

 private:
  [[nodiscard]] bool seldom_recurs() const { return ids_.size() * 3 > id_of_row_.size(); }

  bool is_guess_;
  bool given_up_ = false;
  std::unordered_map<std::string, std::int64_t> places_;
  std::vector<std::string> ids_;
  std::vector<std::int64_t> id_of_row_;
};

}  // namespace kalta::io
