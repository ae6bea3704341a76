#include "table/cells/timestamp.hpp"

#include <string>
#include <utility>

#include "table/cells/calendar.hpp"
#include "table/text.hpp"

namespace kalta::tables {
namespace {

struct Digits {
  std::int64_t value = 0;
  int count = 0;
};

// The position, from 1, of the name that `word` abbreviates, or 0.
int find_name(std::string_view word, std::initializer_list<std::string_view> names) {
  if (word.size() < 3) return 0;
  const auto* found = std::find_if(names.begin(), names.end(),
                                   [&](std::string_view name) { return name.starts_with(word); });
  return found == names.end() ? 0 : static_cast<int>(found - names.begin()) + 1;
}

class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) {}

  std::optional<Timestamp> scan() {
    scan_common_start();
    while (!text_.empty()) {
      if (!scan_piece()) return std::nullopt;
    }
    if (field_count_ == 0 && month_ == 0)
      return stamp_.clock ? std::optional(stamp_) : std::nullopt;
    if (stamp_.clock >= nanoseconds_per_day + nanoseconds_per_hour) return std::nullopt;
    stamp_.date = month_ == 0 ? numeric_date() : date_with_month_name();
    return stamp_.date ? std::optional(stamp_) : std::nullopt;
  }

 private:
  // Most large files start each time as 2024-01-31 08:00:00 or 31.01.2024 08:00:00 do, which needs
  // no search for the fields.
  void scan_common_start() {
    constexpr std::size_t length = 19;
    if (text_.size() < length || text_[13] != ':' || text_[16] != ':' ||
        (text_[10] != ' ' && text_[10] != 'T') || next_is_digit(length))
      return;
    const bool is_year_first = is_digit(text_[2]);
    const char mark = text_[is_year_first ? 4 : 2];
    if ((mark != '-' && mark != '/' && mark != '.') || text_[is_year_first ? 7 : 5] != mark) return;
    constexpr std::array<std::array<int, 7>, 2> starts{
        {{0, 3, 6, 8, 11, 14, 17}, {0, 2, 5, 8, 11, 14, 17}}};
    std::array<int, 7> pairs{};
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      const unsigned tens = text_[starts[is_year_first][i]] - '0';
      const unsigned ones = text_[starts[is_year_first][i] + 1] - '0';
      if (tens > 9 || ones > 9) return;
      pairs[i] = static_cast<int>(tens * 10 + ones);
    }
    if (pairs[5] > 59 || pairs[6] > 60) return;
    if (is_year_first) {
      fields_ = {{{pairs[0] * 100 + pairs[1], 4}, {pairs[2], 2}, {pairs[3], 2}}};
    } else {
      fields_ = {{{pairs[0], 2}, {pairs[1], 2}, {pairs[2] * 100 + pairs[3], 4}}};
    }
    field_count_ = 3;
    dotted_ = mark == '.';
    text_.remove_prefix(length);
    set_clock(pairs[4], pairs[5], pairs[6], nanoseconds_per_second);
  }

  bool scan_piece() {
    const char next = text_.front();
    if (is_digit(next)) return scan_number();
    if (is_letter(next)) return scan_word();
    if (stamp_.clock && next == '-' && ends_interval()) {
      text_ = {};
      return true;
    }
    if (stamp_.clock && (next == '+' || next == '-')) return scan_offset();
    if (stamp_.utc_offset != Timeline::no_zone && (next == '[' || next == '(')) {
      text_ = {};  // The name of the zone adds nothing to its offset.
      return true;
    }
    if (next == '.' && field_count_ == 1) dotted_ = true;
    if (next == '-' && field_count_ == 0 && month_ == 0) return false;
    if (next == ' ' || next == '-' || next == '/' || next == '.' || next == ',' ||
        (field_count_ > 1 && (next == ':' || next == '_'))) {
      text_.remove_prefix(1);
      return true;
    }
    return consume(text_, "\u00a0") || consume(text_, "\u202f");
  }

  // An interval such as 08:00-08:15, or 31.01.2024 08:00 - 31.01.2024 09:00, stands for its start.
  [[nodiscard]] bool ends_interval() const {
    const bool is_spaced = text_.starts_with("- ");
    if (!is_spaced && (field_count_ > 0 || !stamp_.has_two_fields)) return false;
    const std::string_view end = text_.substr(1);
    return end.find("- ") == std::string_view::npos && end.size() < 40 && Scanner(end).scan();
  }

  Digits read_digits(int most = 14) {
    Digits digits;
    for (; digits.count < most && next_is_digit(0); ++digits.count) {
      digits.value = digits.value * 10 + (text_.front() - '0');
      text_.remove_prefix(1);
    }
    return digits;
  }

  [[nodiscard]] bool next_is_digit(std::size_t ahead) const {
    return ahead < text_.size() && is_digit(text_[ahead]);
  }

  // Whether the text goes on as in 20-05-09 or 20.05.09.
  [[nodiscard]] bool has_two_more_fields(char mark) const {
    return text_.size() >= 6 && text_[0] == mark && text_[3] == mark && next_is_digit(4);
  }

  // After ISO 8601's T, the 08-05 is an hour and its offset, and 08.25 an hour and its fraction.
  [[nodiscard]] bool starts_minutes(bool follows_date) const {
    const char mark = text_.empty() ? ' ' : text_.front();
    if (mark == ':') return true;
    if (!follows_date || (mark != '.' && mark != '-')) return false;
    if (has_two_more_fields(mark)) return true;
    return !follows_t_ &&
           (mark == '.' || text_.size() == 3 || (text_.size() > 3 && text_[3] == ' '));
  }

  bool scan_clock(std::int64_t hour) {
    const std::string_view mark = text_.substr(0, 1);
    text_.remove_prefix(1);
    const Digits minute = read_digits();
    if (minute.count != 2) return false;
    if (!consume(text_, mark)) return set_clock(hour, minute.value, 0, nanoseconds_per_minute);
    const Digits second = read_digits();
    return second.count == 2 && set_clock(hour, minute.value, second.value, nanoseconds_per_second);
  }

  bool scan_number() {
    const auto [value, count] = read_digits();
    const bool follows_date = field_count_ + (month_ == 0 ? 0 : 1) >= 3;
    const bool is_first = field_count_ == 0 && month_ == 0;
    if (count <= (is_first ? 3 : 2) && starts_minutes(follows_date)) return scan_clock(value);
    if (follows_date) {  // 20240131T083000, 20240131T0830 or 1/31/2024 8 AM
      if (count == 6)
        return set_clock(value / 10000, value / 100 % 100, value % 100, nanoseconds_per_second);
      if (count == 4) return set_clock(value / 100, value % 100, 0, nanoseconds_per_minute);
      return count <= 2 && set_clock(value, 0, 0, nanoseconds_per_hour);
    }
    if (count == 8 && field_count_ == 0) {
      return set_date(std::array<int, 3>{static_cast<int>(value / 10000),
                                         static_cast<int>(value / 100 % 100),
                                         static_cast<int>(value % 100)});
    }
    if (count == 7 && is_first && text_.starts_with('T'))
      return set_date(ordinal_date(value / 1000, value % 1000));
    if (count == 3 && follows_year() && !dotted_) return set_date(ordinal_date(field(0), value));
    fields_[field_count_++] = {value, count};
    return count <= 2 || count == 4;
  }

  [[nodiscard]] bool follows_year() const { return field_count_ == 1 && month_ == 0 && is_year(0); }

  bool set_date(const std::optional<std::array<int, 3>>& date) {
    if (!date) return false;
    fields_ = {{{(*date)[0], 4}, {(*date)[1], 2}, {(*date)[2], 2}}};
    field_count_ = 3;
    return true;
  }

  // 2024-W05-3, 2024W053 or 2024-W05
  bool scan_week() {
    const Digits week = read_digits(2);
    consume(text_, "-");
    const Digits day = read_digits(1);
    return week.count == 2 &&
           set_date(week_date(field(0), week.value, day.count == 0 ? 1 : day.value));
  }

  bool scan_quarter() {
    const auto quarter = static_cast<int>(read_digits(1).value);
    return quarter >= 1 && quarter <= 4 && set_date(std::array{field(0), 3 * quarter - 2, 1});
  }

  // A fraction is of the last field, whose length is `unit`.
  bool set_clock(std::int64_t hour, std::int64_t minute, std::int64_t second, std::int64_t unit) {
    if (stamp_.clock || minute > 59 || second > 60) return false;
    std::int64_t billionths = 0;
    if (next_is_digit(1) && (text_[0] == '.' || text_[0] == ',' || text_[0] == ':')) {
      text_.remove_prefix(1);
      auto [value, count] = read_digits(9);
      for (billionths = value; count < 9; ++count) billionths *= 10;
      read_digits();
      stamp_.has_fraction = true;
    }
    stamp_.has_two_fields = unit == nanoseconds_per_minute;
    stamp_.clock = ((hour * 60 + minute) * 60 + second) * nanoseconds_per_second +
                   billionths * (unit / nanoseconds_per_second);
    return true;
  }

  bool scan_offset() {
    const int sign = text_.front() == '-' ? -1 : 1;
    text_.remove_prefix(1);
    const Digits hours = read_digits(2);
    consume(text_, ":");
    const Digits minutes = read_digits(2);
    stamp_.utc_offset = static_cast<std::int16_t>(sign * (hours.value * 60 + minutes.value));
    return hours.count > 0 && hours.value <= 14 && minutes.value <= 59;
  }

  bool scan_word() {
    if (next_is_digit(1)) {
      const char letter = lowercase(text_.front());
      const bool is_t = letter == 't' && field_count_ == 3;
      if (is_t || (follows_year() && (letter == 'w' || letter == 'q'))) {
        text_.remove_prefix(1);
        follows_t_ = is_t;
        return is_t || (letter == 'w' ? scan_week() : scan_quarter());
      }
    }
    if (stamp_.clock && text_ == "Z") {
      stamp_.utc_offset = 0;
      return consume(text_, "Z");
    }
    if (consume(text_, "a.m.")) return set_half_of_day(false);
    if (consume(text_, "p.m.")) return set_half_of_day(true);
    const std::string_view written(text_.begin(),
                                   std::find_if_not(text_.begin(), text_.end(), is_letter));
    text_.remove_prefix(written.size());
    const std::string word = lowercase(written);

    if (word == "am" || word == "pm") return set_half_of_day(word == "pm");
    if (stamp_.clock && is_one_of(word, {"z", "utc", "gmt"})) {
      if (stamp_.utc_offset == Timeline::no_zone) stamp_.utc_offset = 0;
      return true;
    }
    if (const int month =
            find_name(word, {"january", "february", "march", "april", "may", "june", "july",
                             "august", "september", "october", "november", "december"})) {
      return std::exchange(month_, month) == 0;
    }
    const bool names_zone =
        stamp_.clock && word.size() >= 3 && word.size() <= 4 && word.ends_with('t');
    return names_zone ||
           (field_count_ > 0 && is_one_of(word, {"t", "at", "st", "nd", "rd", "th"})) ||
           find_name(word, {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday",
                            "sunday"}) > 0;
  }

  bool set_half_of_day(bool afternoon) {
    constexpr std::int64_t half = nanoseconds_per_day / 2;
    if (!stamp_.clock) return false;
    stamp_.clock = *stamp_.clock % half + (afternoon ? half : 0);
    return true;
  }

  [[nodiscard]] int field(int i) const { return static_cast<int>(fields_[i].value); }
  [[nodiscard]] bool is_year(int i) const { return fields_[i].count == 4; }

  [[nodiscard]] std::optional<WrittenDate> numeric_date() const {
    if (field_count_ == 2 && !dotted_ && !stamp_.clock && is_year(0) != is_year(1)) {
      return WrittenDate{{field(is_year(0) ? 0 : 1), field(is_year(0) ? 1 : 0), 1}};
    }
    if (field_count_ != 3 || is_year(1)) return std::nullopt;
    const std::array fields{field(0), field(1), field(2)};
    if (is_year(0)) return WrittenDate{fields};
    if (fields_[2].count == 1) return std::nullopt;  // A version, such as 1.2.3.
    return WrittenDate{
        fields, is_year(2) ? WrittenDate::Form::year_last : WrittenDate::Form::unsettled, dotted_};
  }

  [[nodiscard]] std::optional<WrittenDate> date_with_month_name() const {
    if (field_count_ == 1 && is_year(0)) return WrittenDate{{field(0), month_, 1}};
    if (field_count_ != 2) return std::nullopt;
    if (is_year(0)) return WrittenDate{{field(0), month_, field(1)}};
    return WrittenDate{{full_year(field(1)), month_, field(0)}};
  }

  std::string_view text_;
  Timestamp stamp_;
  std::array<Digits, 3> fields_{};
  int field_count_ = 0;
  int month_ = 0;
  bool dotted_ = false;
  bool follows_t_ = false;
};

}  // namespace

std::optional<Timestamp> parse_timestamp(std::string_view text) { return Scanner(text).scan(); }

std::optional<Timestamp> as_clock(const Timestamp& stamp) {
  if (!stamp.date) return stamp;
  const auto [hour, minute, second] = stamp.date->fields;
  const bool is_short = stamp.date->dotted && stamp.date->form == WrittenDate::Form::unsettled;
  if (stamp.clock || !is_short || hour > 24 || minute > 59 || second > 59) return std::nullopt;
  return Timestamp{.clock = ((hour * 60 + minute) * 60 + second) * nanoseconds_per_second};
}

}  // namespace kalta::tables
