#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "io/number.hpp"
#include "io/raw_table.hpp"

namespace kalta::io {

/// Gathers a column's numbers, and settles its decimal mark once it has seen them all.
///
/// A word in place of a number, such as ERR, is a missing value. A cell with digits that cannot be
/// read is a problem, since skipping it would lose a reading.
class NumberColumn {
 public:
  NumberColumn(std::optional<char> decimal, char separator)
      : decimal_(decimal.value_or(0)), separator_(separator) {}

  void add(std::string_view cell, std::int64_t line);
  RawColumn finish() &&;

 private:
  /// How often something happened, and where it first did.
  struct Tally {
    std::int64_t count = 0;
    std::int64_t line = 0;
    std::string cell;

    void add(std::string_view text, std::int64_t at) {
      if (count++ == 0) std::tie(line, cell) = std::pair(at, text);
    }
  };

  struct Doubt {
    std::int64_t row;
    char mark;
  };

  void add_other(std::string_view cell, std::int64_t line);
  void check_spelling(const Number& number, std::string_view cell, std::int64_t line);
  void keep_exact(std::string_view cell);
  void settle_doubts(RawColumn& column);
  void store(RawColumn& column);

  char decimal_;
  char separator_;
  std::vector<double> values_;
  std::int64_t numbers_ = 0;
  std::string unit_;
  /// Cells such as 1,234, which were read as decimals until the column says otherwise.
  std::vector<Doubt> doubts_;
  /// The row and the bits of each integer that is too large for float64.
  std::vector<std::pair<std::int64_t, std::uint64_t>> exact_;
  Tally doubtful_;
  Tally words_;
  Tally unreadable_;
  std::string problem_;
};

}  // namespace kalta::io
