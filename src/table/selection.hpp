#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kalta/table.hpp"

namespace kalta::tables {

/// The values of those rows, in their own type.
Column take(const Column& column, std::span<const std::int64_t> rows);

/// Keeps those rows, and the ids that they have.
void keep_rows(Table& table, std::span<const std::int64_t> rows);

/// Keeps the rows of the range of time and the ids that the options ask for. Throws InvalidArgument
/// if there are none.
void select_rows(Table& table, const ReadOptions& options);

}  // namespace kalta::tables
