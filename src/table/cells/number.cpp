#include "table/cells/number.hpp"

#include <array>
#include <charconv>
#include <string>

#include "table/text.hpp"

namespace kalta::tables {
namespace {

constexpr std::size_t group_size = 3;

bool read_whole(std::string_view text, double& value) {
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  return error == std::errc{} && stop == end;
}

bool read_with_decimal_comma(std::string_view text, double& value) {
  std::array<char, 32> copy{};
  if (text.size() > copy.size() || text.ends_with(',')) return false;
  std::replace_copy(text.begin(), text.end(), copy.begin(), ',', '.');
  return read_whole({copy.data(), text.size()}, value);
}

bool could_lead_groups(std::string_view digits) {
  return digits.size() <= group_size && all_digits(digits) && digits.front() != '0';
}

// Only 1.234 and its like are in doubt: 0.234, 1234.567 and 1.23 are not.
bool could_be_thousands(std::string_view text, std::size_t mark) {
  return mark + 1 + group_size == text.size() && could_lead_groups(text.substr(0, mark)) &&
         all_digits(text.substr(mark + 1));
}

bool consume_space(std::string_view& text) {
  return consume(text, " ") || consume(text, "\u00a0") || consume(text, "\u202f") ||
         consume(text, "\u2009");
}

std::string_view consume_currency(std::string_view& text) {
  for (const std::string_view symbol : {"$", "€", "£", "¥", "₹"}) {
    if (consume(text, symbol)) {
      consume_space(text);
      return symbol;
    }
  }
  return {};
}

bool consume_minus(std::string_view& text) {
  const std::size_t size = text.size();
  const bool is_minus = !consume(text, "+") && (consume(text, "-") || consume(text, "\u2212"));
  // Loggers align the digits after the sign.
  if (text.size() < size) text = trimmed(text);
  return is_minus;
}

// Takes the digits and their marks, with a space for each mark that can only stand between groups.
std::string consume_digits(std::string_view& text) {
  std::string digits;
  while (!text.empty()) {
    std::string_view rest = text;
    if (is_digit(text.front()) || text.front() == '.' || text.front() == ',') {
      digits += text.front();
      text.remove_prefix(1);
    } else if ((consume_space(rest) || consume(rest, "'") || consume(rest, "\u2019")) &&
               all_digits(rest.substr(0, 1))) {
      digits += ' ';
      text = rest;
    } else {
      break;
    }
  }
  return digits;
}

std::string_view consume_exponent(std::string_view& text) {
  std::string_view rest = text;
  if (!consume(rest, "e") && !consume(rest, "E")) return {};
  if (!consume(rest, "+")) consume(rest, "-");
  if (!all_digits(rest.substr(0, 1))) return {};
  while (!rest.empty() && is_digit(rest.front())) rest.remove_prefix(1);
  const std::string_view exponent = text.substr(0, text.size() - rest.size());
  text = rest;
  return exponent;
}

// Groups have three digits, though in India all but the last have two.
bool is_grouped(std::string_view whole, char mark) {
  auto next = whole.find(mark);
  if (!could_lead_groups(whole.substr(0, next))) return false;
  while (next != std::string_view::npos) {
    whole.remove_prefix(next + 1);
    next = whole.find(mark);
    const std::string_view group = whole.substr(0, next);
    const bool indian = mark == ',' && group.size() == 2 && next != std::string_view::npos;
    if (!all_digits(group) || (group.size() != group_size && !indian)) return false;
  }
  return true;
}

// Rewrites `digits` as from_chars wants them, and notes in `number` what their marks imply.
bool remove_marks(std::string& digits, Number& number) {
  auto point = digits.find_last_of(".,");
  if (point != std::string::npos) {
    const char mark = digits[point];
    if (point + 1 == digits.size()) return false;
    if (digits.find(mark) == point) {
      number.decimal = mark;
      number.ambiguous = could_be_thousands(digits, point);
    } else {
      number.decimal = mark == '.' ? ',' : '.';
      point = std::string::npos;
    }
  }
  std::string whole = digits.substr(0, point);
  if (const auto first = whole.find_first_of("., "); first != std::string::npos) {
    const char mark = whole[first];
    if (!is_grouped(whole, mark)) return false;
    std::erase(whole, mark);
  }
  digits = point == std::string::npos ? whole : whole + '.' + digits.substr(point + 1);
  return true;
}

// As in m3/h, a unit may hold one digit.
bool is_unit(std::string_view text) {
  constexpr std::size_t longest_unit = 8;
  return text.size() <= longest_unit && text.find_first_of(",;|\t ") == std::string_view::npos &&
         (is_letter(text.front()) || text.front() == '%' || !is_ascii(text.front())) &&
         std::count_if(text.begin(), text.end(), is_digit) <= 1;
}

std::optional<Number> parse_decorated(std::string_view text) {
  Number number;
  const bool bracketed = text.ends_with(')') && consume(text, "(");
  if (bracketed) text.remove_suffix(1);
  bool negative = bracketed || consume_minus(text);
  number.unit = consume_currency(text);
  if (!number.unit.empty() && !negative) negative = consume_minus(text);

  std::string digits = consume_digits(text);
  const std::string_view exponent = consume_exponent(text);
  if (text == "-" && !negative) negative = consume(text, "-");
  consume_space(text);
  if (!text.empty()) {
    if (!number.unit.empty() || !is_unit(text)) return std::nullopt;
    number.unit = text;
  }
  if (!remove_marks(digits, number) || !read_whole(digits.append(exponent), number.value)) {
    return std::nullopt;
  }
  if (!exponent.empty()) number.ambiguous = false;
  if (negative) number.value = -number.value;
  return number;
}

}  // namespace

std::optional<Number> parse_number(std::string_view text) {
  Number number;
  if (!read_whole(text, number.value) && !read_with_decimal_comma(text, number.value)) {
    return parse_decorated(text);
  }
  consume(text, "-");
  const auto* mark = std::find_if_not(text.begin(), text.end(), is_digit);
  if (mark != text.end() && (*mark == '.' || *mark == ',')) {
    number.decimal = *mark;
    number.ambiguous = could_be_thousands(text, mark - text.begin());
  }
  return number;
}

bool is_missing(std::string_view text) {
  const bool spreadsheet_error = text.starts_with('#') &&
                                 (text.ends_with('!') || text.ends_with('?')) &&
                                 text.find(' ') == std::string_view::npos;
  return spreadsheet_error ||
         is_one_of(lowercase(text), {"",    "na",   "n/a",  "n.a.", "#n/a",    "#nv",   "<na>",
                                     "nat", "null", "none", "nil",  "missing", "\\n",   "?",
                                     ".",   "-",    "--",   "---",  "\u2013",  "\u2014"});
}

}  // namespace kalta::tables
