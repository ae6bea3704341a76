#pragma once

#include <array>
#include <set>
#include <string_view>

namespace kalta::tables {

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
constexpr bool is_typed(CellKind kind) { return is_numeric(kind) || is_time(kind); }

/// Finds the kind of a column from some of its cells.
class KindVote {
 public:
  void add(std::string_view cell, CellKind kind);
  [[nodiscard]] CellKind winner() const;

 private:
  std::array<int, static_cast<int>(CellKind::text) + 1> counts_{};
  /// The hashes of the distinct cells.
  std::set<std::size_t> numbers_;
  std::set<std::size_t> words_;
};

}  // namespace kalta::tables
