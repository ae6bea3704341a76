#include "table/roles/column_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "kalta/error.hpp"
#include "table/cells/time_units.hpp"
#include "table/text.hpp"

namespace kalta::tables {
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

// The first few columns, for a message.
std::string list_columns(const std::vector<std::string>& names) {
  constexpr std::size_t most = 12;
  std::string list;
  for (std::size_t i = 0; i < std::min(names.size(), most); ++i) {
    list += (i == 0 ? "" : ", ") + (names[i].empty() ? std::to_string(i) : excerpt(names[i]));
  }
  return names.size() > most ? list + ", ..." : list;
}

}  // namespace

bool names_date(std::string_view name) {
  return has_word(
      name,
      {"timestamp", "timestamps", "stamp",   "date",    "dates",  "datetime",    "epoch", "unix",
       "unixtime",  "created",    "updated", "changed", "logged", "at",          "when",  "ts",
       "ds",        "dt",         "utc",     "clock",   "datum",  "zeitstempel", "fecha"});
}

bool names_time(std::string_view name) {
  const auto words = words_of(name);
  if (words.empty()) return false;
  const bool is_t = words[0] == "t" && (name.size() == 1 || time_unit_of(name));
  return is_t || names_date(name) || has_word(name, {"time", "times", "elapsed", "zeit"}) ||
         (words.size() == 1 && words[0].size() > 1 && time_unit_of(name));
}

bool names_step(std::string_view name) {
  std::vector<std::string> words = words_of(name);
  if (words.size() > 1 &&
      (seconds_in(words.back()) ||
       is_one_of(words.back(), {"idx", "index", "no", "nr", "number", "step", "value"})))
    words.pop_back();
  return words.size() == 1 && std::ranges::none_of(name, is_digit) &&
         is_one_of(words[0], {"t", "ts", "ds", "time", "times", "timestamp", "timestep",
                              "timepoint", "elapsed", "zeit", "step", "tick", "cycle", "sample",
                              "frame", "period", "sequence", "epoch", "iteration"});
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

std::optional<DatePart> date_part_named(std::string_view name) {
  std::string word;
  for (const std::string& each : words_of(name)) {
    if (!is_one_of(each, {"utc", "gmt", "lst", "local", "ending", "of", "obs"})) word += each;
  }
  if (std::ranges::any_of(name, is_digit)) return std::nullopt;
  if (is_one_of(word, {"year", "yr", "yy", "yyyy", "y", "jahr"})) return DatePart::year;
  if (is_one_of(word, {"month", "mon", "mnth", "mth", "mo", "mm", "m", "monat"}))
    return DatePart::month;
  if (is_one_of(word, {"day", "daymonth", "dy", "dd", "da", "d", "tag"})) return DatePart::day;
  if (is_one_of(word, {"doy", "dayyear", "dayofyear", "yday", "jday", "julianday"}))
    return DatePart::day_of_year;
  if (is_one_of(word, {"hour", "hourday", "hr", "hh", "h", "he", "stunde"})) return DatePart::hour;
  if (is_one_of(word, {"minute", "min", "mn", "mi"})) return DatePart::minute;
  if (is_one_of(word, {"second", "sec", "ss", "s", "sekunde"})) return DatePart::second;
  if (is_one_of(word, {"hhmm", "hrmn", "hourminute", "time"})) return DatePart::hour_and_minute;
  return std::nullopt;
}

bool names_index(std::string_view name) {
  const auto words = words_of(name);
  return !words.empty() &&
         (words.back() == "id" ||
          is_one_of(words.front(), {"unnamed", "index", "idx", "row", "record"}) ||
          (words.size() == 1 && is_one_of(words[0], {"no", "nr"})));
}

bool names_key(std::string_view name) {
  const auto words = words_of(name);
  return !words.empty() && std::ranges::none_of(name, is_digit) &&
         (words.back() == "id" || (words.size() > 1 && is_one_of(words.back(), {"no", "nr"})));
}

bool names_label(std::string_view name) {
  const auto words = words_of(name);
  if (words.empty()) return false;
  return is_one_of(words.back(), {"label", "labels", "class", "flag", "anomaly"}) ||
         (words.size() > 1 ? words.front() == "is" && words[1].size() > 2
                           : is_one_of(words[0], {"status", "weekday"}));
}

bool names_series(std::string_view name) {
  const auto words = words_of(name);
  if (words.empty() || std::any_of(name.begin(), name.end(), is_digit)) return false;
  return words.back() == "id" ||
         ((words.size() == 1 || words.back() == "name") &&
          is_one_of(words[0], {"series", "sensor", "device", "channel", "tag", "station", "host",
                               "machine", "metric", "variable", "symbol", "ticker"}));
}

bool names_remark(std::string_view name) {
  return has_word(name,
                  {"comment", "comments", "note", "notes", "remark", "remarks", "description"});
}

bool names_percentage(std::string_view name) {
  return name.find('%') != std::string_view::npos ||
         has_word(name, {"percent", "pct", "cpu", "util", "utilization", "utilisation", "usage"});
}

bool may_mean_column(std::string_view wanted, std::string_view name, std::size_t position) {
  return lowercase(trimmed(wanted)) == lowercase(name) || wanted == std::to_string(position);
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

}  // namespace kalta::tables
