#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "table/raw_table.hpp"
#include "table/roles/summary.hpp"

namespace kalta::tables {

/// Whole numbers under any name are tried as ids in so many first columns, even if no times repeat.
inline constexpr std::size_t leading_key_columns = 4;

/// The columns that together say which series a row belongs to.
struct Key {
  /// In the table's order.
  std::vector<std::size_t> columns;
  /// Why, as a phrase about one of them.
  std::string reason;
  /// The share of the rows that repeat the time of another in their series.
  double repeats = 0;
};

/// `times` may be empty. `is_free` says which columns have no other role, and `given` are those
/// that the user named, which are then the key.
Key find_key(const RawTable& table, std::span<const Summary> summaries,
             std::span<const std::int64_t> times, const std::vector<bool>& is_free,
             const std::vector<std::size_t>& given);

/// Sets the ids of `result`. Throws InvalidArgument for a column that cannot name series.
void name_series(const RawTable& table, const Key& key, Table& result);

/// Notes two ids that differ only in letter case or a final mark, as a slip of the hand makes them.
void note_similar_ids(Table& table);

}  // namespace kalta::tables
