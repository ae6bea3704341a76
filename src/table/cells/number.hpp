#pragma once

#include <array>
#include <cmath>
#include <cstdint>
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

/// The same for what most cells hold, up to 15 digits with a sign and a decimal mark, several times
/// as fast. The digits and their power of ten are exact, so the quotient is correctly rounded.
/// Returns false for anything else.
inline bool parse_short_decimal(std::string_view text, Number& number) {
  constexpr std::size_t most_digits = 15;
  static constexpr std::array<double, most_digits + 1> powers{
      1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  const bool is_negative = !text.empty() && text.front() == '-';
  text.remove_prefix(is_negative ? 1 : 0);
  if (text.empty() || text.size() > most_digits) return false;
  std::int64_t digits = 0;
  std::size_t mark = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (const unsigned digit = text[i] - '0'; digit < 10) {
      digits = digits * 10 + digit;
    } else if ((text[i] == '.' || text[i] == ',') && mark == 0 && i > 0 && i + 1 < text.size()) {
      mark = i;
    } else {
      return false;
    }
  }
  const std::size_t decimals = mark == 0 ? 0 : text.size() - mark - 1;
  number.value = (is_negative ? -1.0 : 1.0) * (static_cast<double>(digits) / powers[decimals]);
  number.decimal = mark == 0 ? '\0' : text[mark];
  number.ambiguous = decimals == 3 && mark <= 3 && text.front() != '0';
  return true;
}

/// The value of an ambiguous number whose mark turns out to stand between thousands.
inline double as_thousands(double value) { return std::round(value * 1000); }

/// Whether a cell is empty, or says that there is no value: NA, null, #N/A and the like.
bool is_missing(std::string_view text);

}  // namespace kalta::tables
