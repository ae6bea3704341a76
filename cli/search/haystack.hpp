#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kalta/report.hpp"

namespace kalta::cli {

/// Some columns of a table, made ready for searching: its series end to end, with a gap after each.
/// The table and the series must outlive it.
class Haystack {
 public:
  Haystack(const Table& table, const std::vector<TimeOrder>& series,
           std::vector<std::int64_t> columns);

  [[nodiscard]] const std::vector<std::int64_t>& columns() const { return columns_; }

  /// `query` has values for each of the columns.
  [[nodiscard]] Resemblances find(std::vector<std::vector<double>> query,
                                  const SearchOptions& options, const Execution& execution) const;
  [[nodiscard]] Resemblances find(const Passage& source, const SearchOptions& options,
                                  const Execution& execution) const;

  /// Throws InvalidArgument if the passage is unfit as a query: too short, with a gap, or constant
  /// where shapes are compared.
  [[nodiscard]] std::vector<std::vector<double>> query_at(const Passage& source,
                                                          bool normalize) const;

 private:
  const Table& table_;
  const std::vector<TimeOrder>& series_;
  std::vector<std::int64_t> columns_;
  std::vector<Column> values_;
  /// Where each series begins in those.
  std::vector<std::int64_t> starts_;
};

}  // namespace kalta::cli
