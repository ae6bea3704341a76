#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "table/delimited/layout.hpp"
#include "table/roles/roles.hpp"

namespace kalta::tables {

/// What the first lines of growing text settle for all that follow.
struct StreamHead {
  /// Where those lines end, or 0 if there are too few yet.
  static std::size_t end_in(std::string_view text);

  /// Garbled lines play no part. Throws InvalidArgument if the others do not settle it.
  StreamHead(std::string_view text, ReadOptions options, Notes& notes);

  Layout layout;
  Choices choices;
  /// Those of the readings.
  std::vector<std::string> names;
  std::optional<DateOrder> date_order;
};

}  // namespace kalta::tables
