#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Small helpers for ASCII text. Unlike <cctype>, they ignore the locale.
namespace kalta::tables {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }

inline bool all_digits(std::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), is_digit);
}

/// The integer that is all of `text`, if it is one.
inline std::optional<std::int64_t> whole_number(std::string_view text) {
  std::int64_t value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  return error == std::errc{} && stop == end ? std::optional(value) : std::nullopt;
}

constexpr char lowercase(char c) { return c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c; }

inline std::string lowercase(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = lowercase(c);
  return result;
}

inline bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), text) != choices.end();
}

/// Removes `prefix` from the front of `text`, if it is there.
constexpr bool consume(std::string_view& text, std::string_view prefix) {
  if (text.size() < prefix.size()) return false;
  for (std::size_t i = 0; i < prefix.size(); ++i) {
    if (text[i] != prefix[i]) return false;
  }
  text.remove_prefix(prefix.size());
  return true;
}

constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) text.remove_prefix(1);
  while (!text.empty() && (text.back() == ' ' || text.back() == '\t')) text.remove_suffix(1);
  return text;
}

/// Removes the first line and its ending from `text`, and returns the line.
inline std::string_view take_line(std::string_view& text) {
  const std::string_view line(text.begin(), std::find_if(text.begin(), text.end(), [](char c) {
                                return c == '\n' || c == '\r';
                              }));
  text.remove_prefix(line.size());
  if (!consume(text, "\r\r\n") && !consume(text, "\r\n") && !consume(text, "\r"))
    consume(text, "\n");
  return line;
}

/// A user's text, in quotes and short enough for a message.
inline std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 64;
  std::string result = std::string(1, '\'').append(text.substr(0, longest));
  std::replace_if(
      result.begin(), result.end(), [](char c) { return is_ascii(c) && c < ' '; }, ' ');
  return result + (text.size() > longest ? "...'" : "'");
}

/// "'a', 'b' and 'c'".
inline std::string excerpts(const std::vector<std::string>& texts) {
  std::string list;
  for (std::size_t i = 0; i < texts.size(); ++i)
    list += (i == 0 ? "" : i + 1 == texts.size() ? " and " : ", ") + excerpt(texts[i]);
  return list;
}

/// "1 row" or "2 rows".
inline std::string counted(std::int64_t count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

}  // namespace kalta::tables
