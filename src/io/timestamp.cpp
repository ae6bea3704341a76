#include "io/timestamp.hpp"

#include <string>
#include <utility>

#include "io/calendar.hpp"
#include "io/text.hpp"

namespace kalta::io {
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
    while (!text_.empty()) {
      if (!scan_piece()) return std::nullopt;
    }
    if (field_count_ == 0 && month_ == 0)
      return stamp_.clock ? std::optional(stamp_) : std::nullopt;
    stamp_.date = month_ == 0 ? numeric_date() : date_with_month_name();
    return stamp_.date ? std::optional(stamp_) : std::nullopt;
  }

 private:
  bool scan_piece() {
    const char next = text_.front();
    if (is_digit(next)) return scan_number();
    if (is_letter(next)) return scan_word();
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

  bool scan_number() {
    const auto [value, count] = read_digits();
    const bool follows_date = field_count_ + (month_ == 0 ? 0 : 1) >= 3;
    const std::string_view mark = text_.substr(0, 1);
    if (count <= 2 && (mark == ":" || (follows_date && (mark == "." || mark == "-")))) {
      text_.remove_prefix(1);
      const Digits minute = read_digits();
      const Digits second = consume(text_, mark) ? read_digits() : Digits{0, 2};
      return minute.count == 2 && second.count == 2 && set_clock(value, minute.value, second.value);
    }
    if (follows_date) {  // 20240131T083000, 20240131T0830 or 1/31/2024 8 AM
      if (count == 6) return set_clock(value / 10000, value / 100 % 100, value % 100);
      if (count == 4) return set_clock(value / 100, value % 100, 0);
      return count <= 2 && set_clock(value, 0, 0);
    }
    if (count == 8 && field_count_ == 0) {
      fields_ = {{{value / 10000, 4}, {value / 100 % 100, 2}, {value % 100, 2}}};
      field_count_ = 3;
      return true;
    }
    fields_[field_count_++] = {value, count};
    return count <= 2 || count == 4;
  }

  bool set_clock(std::int64_t hour, std::int64_t minute, std::int64_t second) {
    if (stamp_.clock || hour > 24 || minute > 59 || second > 60) return false;
    std::int64_t fraction = 0;
    if (next_is_digit(1) && (consume(text_, ".") || consume(text_, ",") || consume(text_, ":"))) {
      auto [value, count] = read_digits(9);
      for (fraction = value; count < 9; ++count) fraction *= 10;
      read_digits();
    }
    stamp_.clock = ((hour * 60 + minute) * 60 + second) * nanoseconds_per_second + fraction;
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
    if (field_count_ == 3 && next_is_digit(1) && consume(text_, "T")) return true;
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
};

}  // namespace

std::optional<Timestamp> parse_timestamp(std::string_view text) { return Scanner(text).scan(); }

}  // namespace kalta::io
