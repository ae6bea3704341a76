#pragma once

#include <vector>

#include "kalta/table.hpp"
#include "table/raw_table.hpp"
#include "table/roles/time_recipe.hpp"

namespace kalta::tables {

/// What was decided about a table, for reading more of its rows.
struct Choices {
  TimeRecipe times;
  std::vector<std::size_t> key;
  std::vector<std::size_t> readings;
  /// For each column of the source, its codes for a missing value.
  std::vector<std::vector<double>> codes;
};

/// Gives each column its role, and returns the readings with their times and ids. Throws
/// InvalidArgument if there are no readings, or if a column that was asked for cannot be used.
Table assign_roles(RawTable raw, const ReadOptions& options, const Execution& execution,
                   Choices* choices = nullptr);

}  // namespace kalta::tables
