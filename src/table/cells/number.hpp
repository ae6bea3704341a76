#pragma once

#include <cmath>
#include <optional>
#include <string_view>

namespace kalta::tables {

struct Number {
  double value = 0;
  /// The decimal mark that the spelling implies, '.' or ',', or 0 if it implies none.
  char decimal = 0;
  /// Whether that mark could as well stand between thousands, as in 1,234.
  bool ambiguous = false;
  /// What stands beside the digits, such as "%" or "kW". It points into the text.
  std::string_view unit;
};

/// Reads a number as programs and spreadsheets write it: with either decimal mark, marks between
/// thousands, a sign or brackets, and a unit or currency. The value is correctly rounded.
std::optional<Number> parse_number(std::string_view text);

/// The value of an ambiguous number whose mark turns out to stand between thousands.
inline double as_thousands(double value) { return std::round(value * 1000); }

/// Whether a cell is empty, or says that there is no value: NA, null, #N/A and the like.
bool is_missing(std::string_view text);

}  // namespace kalta::tables
