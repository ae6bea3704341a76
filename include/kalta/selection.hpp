#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "kalta/export.hpp"
#include "kalta/table.hpp"

namespace kalta {

/// The rows in FROM..TO, rising. Both ends count, and one may be left out. They are written as
/// ReadOptions::from and to are, except that in a table with dates, or with neither times nor
/// steps, two whole numbers are rows. Throws InvalidArgument, which calls the range `name`, if it
/// cannot be read or holds no row.
KALTA_API std::vector<std::int64_t> rows_in_range(const Table& table, std::string_view range,
                                                  std::string_view name,
                                                  std::optional<DateOrder> date_order = {});

/// A copy of those rows, with the ids that they have and without notes. Throws InvalidArgument if
/// one is not there.
KALTA_API Table take_rows(const Table& table, std::span<const std::int64_t> rows);

}  // namespace kalta
