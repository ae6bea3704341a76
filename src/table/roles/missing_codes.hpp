#pragma once

#include <span>
#include <vector>

#include "table/raw_table.hpp"
#include "table/roles/summary.hpp"

namespace kalta::tables {

/// Whether the column's extremes leave room for a conventional code.
bool may_hold_codes(const Summary& summary);

/// For each column, the conventional codes for a missing value that it holds: those that recur in
/// the table, and lie far outside the column's other values. A null column holds none.
std::vector<std::vector<double>> find_missing_codes(std::span<const RawColumn* const> columns);

/// Makes the values that equal one of the codes NaN, with a note. Returns whether there were any.
bool blank_codes(RawColumn& column, std::span<const double> codes);

}  // namespace kalta::tables
