#include "io/cell.hpp"

#include "io/number.hpp"
#include "io/timestamp.hpp"

namespace kalta::io {

CellKind kind_of(std::string_view cell) {
  if (const auto number = parse_number(cell)) {
    return number->unit.empty() ? CellKind::number : CellKind::quantity;
  }
  if (const auto stamp = parse_timestamp(cell)) {
    return stamp->date ? CellKind::date : CellKind::clock;
  }
  return is_missing(cell) ? CellKind::missing : CellKind::text;
}

}  // namespace kalta::io
