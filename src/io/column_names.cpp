#include "io/column_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "io/text.hpp"
#include "io/time_units.hpp"
#include "kalta/error.hpp"

namespace kalta::io {
namespace {

// "sensorId" and "Sensor ID" are both {"sensor", "id"}.
std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words;
  char last = ' ';
  const auto in_word = [](char c) { return is_letter(c) || !is_ascii(c); };
  for (const char c : name) {
    const bool rises = last >= 'a' && last <= 'z' && c >= 'A' && c <= 'Z';
    if (in_word(c) && (!in_word(last) || rises)) words.emplace_back();
    if (in_word(c)) words.back() += lowercase({&c, 1});
    last = c;
  }
  return words;
}

bool has_word(std::string_view name, std::initializer_list<std::string_view> choices) {
  const auto words = words_of(name);
  return std::any_of(words.begin(), words.end(),
                     [&](const std::string& word) { return is_one_of(word, choices); });
}

}  // namespace

bool names_date(std::string_view name) {
  return has_word(name, {"timestamp", "stamp", "date", "datetime", "epoch", "unix", "unixtime",
                         "created", "when", "ts", "datum", "zeitstempel", "fecha"});
}

bool names_time(std::string_view name) {
  const auto words = words_of(name);
  if (words.empty()) return false;
  const bool is_t = words[0] == "t" && (name.size() == 1 || time_unit_of(name));
  return is_t || names_date(name) || has_word(name, {"time", "elapsed", "zeit"}) ||
         (words.size() == 1 && words[0].size() > 1 && time_unit_of(name));
}

std::optional<double> time_unit_of(std::string_view name) {
  const auto words = words_of(name);
  // "hour" and "day" are parts of a date, and "min" is as often a minimum.
  if (words.empty() ||
      (words.size() == 1 && is_one_of(words[0], {"min", "minute", "hour", "day", "week"}))) {
    return std::nullopt;
  }
  return seconds_in(words.back());
}

bool names_label(std::string_view name) {
  const auto words = words_of(name);
  if (words.empty()) return false;
  return is_one_of(words.front(), {"is", "unnamed"}) ||
         is_one_of(words.back(), {"id", "label", "labels", "class", "flag", "anomaly"}) ||
         (words.size() == 1 &&
          is_one_of(words[0], {"index", "idx", "row", "no", "nr", "status", "year", "month", "week",
                               "day", "weekday", "hour", "minute"}));
}

bool names_series(std::string_view name) {
  const auto words = words_of(name);
  if (words.empty() || std::any_of(name.begin(), name.end(), is_digit)) return false;
  return words.back() == "id" ||
         ((words.size() == 1 || words.back() == "name") &&
          is_one_of(words[0], {"series", "sensor", "device", "channel", "tag", "station", "host",
                               "machine", "metric", "variable", "symbol", "ticker"}));
}

std::size_t find_column(const std::vector<std::string>& names, std::string_view wanted) {
  for (const bool exact : {true, false}) {
    const auto matches = [&](const std::string& name) {
      return exact ? name == wanted : lowercase(name) == lowercase(trimmed(wanted));
    };
    const auto count = std::count_if(names.begin(), names.end(), matches);
    if (count == 1) return std::find_if(names.begin(), names.end(), matches) - names.begin();
    if (count > 1) {
      throw InvalidArgument(
          fmt::format("{} columns are named {}; give a position, from 0", count, excerpt(wanted)));
    }
  }
  std::size_t position = names.size();
  if (all_digits(wanted)) std::from_chars(wanted.data(), wanted.data() + wanted.size(), position);
  if (position < names.size()) return position;
  throw InvalidArgument(fmt::format("there is no column {}; use one of {}, or a position from 0",
                                    excerpt(wanted), list_columns(names)));
}

std::string list_columns(const std::vector<std::string>& names) {
  constexpr std::size_t most = 12;
  std::string list;
  for (std::size_t i = 0; i < std::min(names.size(), most); ++i) {
    list += (i == 0 ? "" : ", ") + (names[i].empty() ? std::to_string(i) : excerpt(names[i]));
  }
  return names.size() > most ? list + ", ..." : list;
}

}  // namespace kalta::io
