#pragma once

#include <string_view>

namespace kalta::io {

/// What a cell holds, or most cells of a column.
enum class CellKind {
  missing,
  number,
  quantity,  ///< A number with a unit.
  date,      ///< With or without a time of day.
  clock,
  text,
};

CellKind kind_of(std::string_view cell);

constexpr bool is_numeric(CellKind kind) {
  return kind == CellKind::number || kind == CellKind::quantity;
}
constexpr bool is_time(CellKind kind) { return kind == CellKind::date || kind == CellKind::clock; }

}  // namespace kalta::io
