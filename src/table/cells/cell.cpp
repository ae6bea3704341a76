#include "table/cells/cell.hpp"

#include <algorithm>

#include "table/cells/number.hpp"
#include "table/cells/timestamp.hpp"

namespace kalta::tables {

CellKind kind_of(std::string_view cell) {
  const auto number = parse_number(cell);
  if (number && number->unit.empty()) return CellKind::number;
  if (const auto stamp = parse_timestamp(cell)) {
    const bool lacks_month =
        stamp->date && (stamp->date->fields[1] < 1 || stamp->date->fields[1] > 12);
    return !stamp->date || (lacks_month && as_clock(*stamp)) ? CellKind::clock : CellKind::date;
  }
  if (number) return CellKind::quantity;
  return is_missing(cell) ? CellKind::missing : CellKind::text;
}

// Readings may be fewer than the words among them, such as "unavailable", but they vary more.
CellKind KindVote::winner() const {
  const auto* most = std::max_element(counts_.begin() + 1, counts_.end());
  const auto kind = *most == 0 ? CellKind::missing : static_cast<CellKind>(most - counts_.begin());
  return kind == CellKind::text && numbers_.size() > 3 * words_.size() ? CellKind::number : kind;
}

void KindVote::add(std::string_view cell, CellKind kind) {
  ++counts_.at(static_cast<int>(kind));
  if (kind == CellKind::number) numbers_.insert(std::hash<std::string_view>()(cell));
  if (kind == CellKind::text) words_.insert(std::hash<std::string_view>()(cell));
}

}  // namespace kalta::tables
