#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/array.hpp"
#include "table/cells/number.hpp"
#include "table/cells/tally.hpp"
#include "table/raw_table.hpp"

namespace kalta::tables {

/// Gathers a column's numbers, and settles its decimal mark once it has seen them all.
///
/// A word in place of a number, such as ERR, is a missing value. So are a few cells with digits
/// that cannot be read, but those count as lost readings, and many are a problem.
class NumberColumn {
 public:
  NumberColumn(std::optional<char> decimal, char separator)
      : decimal_(decimal.value_or(0)), separator_(separator) {}

  void add(std::string_view cell, std::int64_t line);
  /// Adds the rows of a later piece of the text.
  void append(const NumberColumn& later, std::int64_t lines_before);
  void reserve(std::int64_t rows) { runtime::reserve_large(values_, rows); }

  /// The decimal mark, once the column has shown it; or 0.
  [[nodiscard]] char decimal() const { return decimal_; }
  /// Takes the mark that other columns show, unless this one has shown its own.
  void assume_decimal(char mark) {
    if (decimal_ == 0) adopt_decimal(mark, {});
  }

  /// Gives the column its values, unless it holds text.
  void finish(RawColumn& column, Unit unit) &&;

 private:
  void add_number(const Number& number, std::string_view cell, std::int64_t line);
  void add_other(std::string_view cell, std::int64_t line);
  void adopt_decimal(char mark, const Tally& evidence);
  void keep_exact(std::string_view cell);
  void settle_doubts(RawColumn& column, Unit unit);
  void store(RawColumn& column);

  char decimal_;
  char separator_;
  std::vector<double> values_;
  std::int64_t numbers_ = 0;
  std::string unit_;
  /// While the decimal mark is unknown, that of each row such as 1,234, which was read as decimals.
  std::string doubtful_marks_;
  /// The row and the bits of each integer that is too large for float64.
  std::vector<std::pair<std::int64_t, std::uint64_t>> exact_;
  Tally first_number_;
  Tally first_with_decimal_;
  Tally doubtful_;
  Tally words_;
  Tally unreadable_;
  Tally other_unit_;
  Tally other_mark_;
};

}  // namespace kalta::tables
