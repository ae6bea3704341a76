#include "table/cells/time_column.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "kalta/error.hpp"
#include "runtime/array.hpp"
#include "table/cells/calendar.hpp"
#include "table/text.hpp"

namespace kalta::tables {
namespace {

using Form = WrittenDate::Form;

std::optional<std::int64_t> midnight_of(const WrittenDate& date, DateOrder order) {
  const auto [first, second, third] = date.fields;
  if (date.form == Form::settled) return midnight(first, second, third);
  if (order == DateOrder::year_first) return midnight(full_year(first), second, third);
  if (order == DateOrder::day_first) return midnight(full_year(third), second, first);
  return midnight(full_year(third), first, second);
}

std::string spelling(const WrittenDate& date) {
  const char mark = date.form == Form::settled ? '-' : date.dotted ? '.' : '/';
  return fmt::format("{1:02}{0}{2:02}{0}{3:02}", mark, date.fields[0], date.fields[1],
                     date.fields[2]);
}

std::string names_of(const std::vector<DateOrder>& orders) {
  std::string text;
  for (const DateOrder order : orders) text += (text.empty() ? "" : " or ") + name_of(order);
  return text;
}

// A clock that jumps by over half its period has wrapped around. One that passes it never does.
void count_turns(std::vector<std::int64_t>& times, std::int64_t period) {
  if (times.empty() || std::ranges::max(times) > period + period / 24) return;
  std::int64_t shift = 0;
  std::int64_t least_shift = 0;
  std::int64_t last = no_time;
  for (std::int64_t& time : times) {
    if (time == no_time) continue;
    const std::int64_t step = last == no_time ? 0 : time - last;
    last = time;
    if (step < -period / 2) shift += period;
    if (step > period / 2) shift -= period;
    if (std::abs(shift) > 100 * 365 * nanoseconds_per_day) {
      throw InvalidArgument("the times of day pass too many midnights; add their dates");
    }
    least_shift = std::min(least_shift, shift);
    time += shift;
  }
  for (std::int64_t& time : times) time = time == no_time ? no_time : time - least_shift;
}

}  // namespace

std::optional<Timestamp> TimeColumn::parse(std::string_view cell) const {
  std::optional<Timestamp> stamp = parse_timestamp(cell);
  if (stamp && !times_.has_dates) return as_clock(*stamp);
  if (stamp && !stamp->date) stamp.reset();
  return stamp;
}

// A date in an unknown order starts at 0 for now.
std::optional<std::int64_t> TimeColumn::start_of(const WrittenDate& date, std::int64_t line) {
  if (date.form == Form::settled) {
    if (date != last_date_) last_midnight_ = midnight_of(last_date_ = date, DateOrder::year_first);
    return last_midnight_;
  }
  const auto row = std::ssize(times_.nanoseconds);
  if (days_.empty() || days_.back().date != date || days_.back().end_row != row) {
    constexpr std::array orders{DateOrder::day_first, DateOrder::month_first,
                                DateOrder::year_first};
    if (std::ranges::none_of(orders,
                             [&](DateOrder order) { return midnight_of(date, order).has_value(); }))
      return std::nullopt;
    days_.push_back({date, row, row, line});
  }
  ++days_.back().end_row;
  return 0;
}

void TimeColumn::add(const std::optional<Timestamp>& stamp, std::string_view cell,
                     std::int64_t line) {
  std::optional<std::int64_t> start;
  if (stamp) start = stamp->date ? start_of(*stamp->date, line) : 0;
  if (!start) {
    faults_.add(cell, line);
    return times_.nanoseconds.push_back(no_time);
  }
  std::int64_t time = *start + stamp->clock.value_or(0);
  if (stamp->utc_offset != Timeline::no_zone) {
    time -= stamp->utc_offset * nanoseconds_per_minute;
    times_.utc_offsets.resize(times_.nanoseconds.size(), Timeline::no_zone);
    times_.utc_offsets.push_back(stamp->utc_offset);
  }
  if (!stamp->date) {
    if (stamp->has_two_fields) two_fields_.add(cell, line);
    has_fraction_ |= stamp->has_fraction;
    has_three_fields_ |= !stamp->has_two_fields;
  }
  times_.nanoseconds.push_back(time);
}

void TimeColumn::append(const TimeColumn& later, std::int64_t lines_before) {
  const auto rows = std::ssize(times_.nanoseconds);
  for (const Day& day : later.days_)
    days_.push_back({day.date, day.first_row + rows, day.end_row + rows, day.line + lines_before});
  if (const auto& offsets = later.times_.utc_offsets; !offsets.empty()) {
    times_.utc_offsets.resize(rows, Timeline::no_zone);
    times_.utc_offsets.insert(times_.utc_offsets.end(), offsets.begin(), offsets.end());
  }
  const auto& more = later.times_.nanoseconds;
  times_.nanoseconds.insert(times_.nanoseconds.end(), more.begin(), more.end());
  faults_.append(later.faults_, lines_before);
  two_fields_.append(later.two_fields_, lines_before);
  has_fraction_ |= later.has_fraction_;
  has_three_fields_ |= later.has_three_fields_;
}

void TimeColumn::reserve(std::int64_t rows) {
  runtime::reserve_large(times_.nanoseconds, rows);
  if (!times_.utc_offsets.empty()) times_.utc_offsets.reserve(rows);
}

bool TimeColumn::has_clock() const {
  for (std::size_t row = 0; row < times_.nanoseconds.size(); ++row) {
    const std::int64_t time = times_.nanoseconds[row];
    if (time != no_time && local_time(times_, row) % nanoseconds_per_day != 0) return true;
  }
  return false;
}

bool TimeColumn::is_within_a_day() const {
  return std::ranges::all_of(times_.nanoseconds,
                             [](std::int64_t time) { return time < 2 * nanoseconds_per_day; });
}

// What tells a row's time from others before the order of the date is known.
std::pair<std::int64_t, std::array<int, 3>> TimeColumn::written(std::int64_t row) const {
  const auto day = std::ranges::upper_bound(days_, row, {}, &Day::end_row);
  return {times_.nanoseconds[row], day == days_.end() ? std::array<int, 3>{} : day->date.fields};
}

bool TimeColumn::repeats_first_rows() const {
  const std::int64_t rows = std::min<std::int64_t>(std::ssize(times_.nanoseconds), 1000);
  std::int64_t repeats = 0;
  for (std::int64_t row = 1; row < rows; ++row) repeats += written(row) == written(row - 1) ? 1 : 0;
  return 3 * repeats > rows;
}

std::int64_t TimeColumn::untimed_rows() const {
  return is_typed_ ? std::ranges::count(times_.nanoseconds, no_time) : faults_.count;
}

std::int64_t TimeColumn::distinct_among(std::int64_t count) const {
  const auto rows = std::ssize(times_.nanoseconds);
  count = std::min(count, rows);
  std::set<std::pair<std::int64_t, std::array<int, 3>>> seen;
  for (std::int64_t i = 0; i < count; ++i) seen.insert(written(i * rows / count));
  return std::ssize(seen);
}

std::string TimeColumn::first_fault() const {
  if (faults_.count == 0) return {};
  const auto stamp = parse(faults_.text);
  return fmt::format(
      "{}: {} is not a {}", place(unit_, faults_.line), excerpt(faults_.text),
      stamp ? fmt::format("date in the years {} to {}", first_year, last_year) : "time");
}

// With two-digit years, the year is at whichever end changes less often than the other.
std::vector<DateOrder> TimeColumn::plausible_orders() const {
  std::array<std::int64_t, 3> changes{};
  bool short_years = false;
  bool dotted = false;
  for (std::size_t i = 0; i < days_.size(); ++i) {
    const WrittenDate& date = days_[i].date;
    short_years |= date.form == Form::unsettled;
    dotted |= date.dotted;
    for (std::size_t field = 0; i > 0 && field < changes.size(); ++field) {
      if (date.fields[field] != days_[i - 1].date.fields[field]) ++changes[field];
    }
  }
  const std::int64_t early_changes = std::max(changes[0], changes[1]);
  std::vector<DateOrder> orders;
  if (!short_years || changes[2] <= early_changes) {
    orders.push_back(DateOrder::day_first);
    if (!dotted) orders.push_back(DateOrder::month_first);
  }
  if (short_years && (changes[2] > early_changes || (early_changes == 0 && !dotted))) {
    orders.push_back(DateOrder::year_first);
  }
  return orders;
}

std::optional<DateOrder> TimeColumn::proven_order() const {
  std::vector<DateOrder> orders = plausible_orders();
  for (const Day& day : days_)
    std::erase_if(orders, [&](DateOrder order) { return !midnight_of(day.date, order); });
  return orders.size() == 1 ? std::optional(orders.front()) : std::nullopt;
}

std::vector<DateOrder> TimeColumn::fitting_orders(std::vector<DateOrder> orders) const {
  const auto is_unfit = [](const Day& day) {
    return [&day](DateOrder order) { return !midnight_of(day.date, order); };
  };
  for (const Day& day : days_) {
    if (std::ranges::all_of(orders, is_unfit(day))) {
      throw InvalidArgument(
          fmt::format("{}: {} is not a date when read {}; correct it, or set --date-order",
                      place(unit_, day.line), spelling(day.date), names_of(orders)));
    }
    std::erase_if(orders, is_unfit(day));
  }
  for (const Day& day : days_) {
    if (midnight_of(day.date, orders.front()) == midnight_of(day.date, orders.back())) continue;
    throw InvalidArgument(
        fmt::format("{}: the date {} can be read in more than one order, and no other date "
                    "settles it; set --date-order to {}",
                    place(unit_, day.line), spelling(day.date), names_of(orders)));
  }
  return orders;
}

Timeline TimeColumn::finish(std::optional<DateOrder> order, std::vector<std::string>& notes) && {
  std::vector<std::int64_t>& times = times_.nanoseconds;
  if (!times_.utc_offsets.empty() && !is_typed_) {
    times_.utc_offsets.resize(times.size(), Timeline::no_zone);
    const auto unzoned = std::ranges::count(times_.utc_offsets, Timeline::no_zone);
    if (unzoned > faults_.count) {
      notes.push_back(
          fmt::format("Only {} of {} times have a zone; the others were ordered as UTC.",
                      std::ssize(times) - unzoned, times.size()));
    }
  }
  const DateOrder fitting =
      fitting_orders(order ? std::vector{*order} : plausible_orders()).front();
  for (const Day& day : days_) {
    const std::int64_t start = *midnight_of(day.date, fitting);
    for (std::int64_t row = day.first_row; row < day.end_row; ++row) times[row] += start;
  }
  return std::move(times_);
}

bool TimeColumn::is_minutes_and_seconds(std::string_view name) const {
  const auto has = [text = lowercase(name)](std::string_view part) {
    return text.find(part) != std::string::npos;
  };
  if (has_fraction_) return true;
  if (has("h:m")) return false;
  return has("m:s") || has("min:s") ||
         std::ranges::max(times_.nanoseconds) >= nanoseconds_per_day + nanoseconds_per_hour;
}

Timeline TimeColumn::finish_alone(std::string_view name, std::vector<std::string>& notes) && {
  if (is_typed_) return std::move(times_);
  std::int64_t period = nanoseconds_per_day;
  if (two_fields_.count > 0 && !has_three_fields_) {
    const bool is_short = is_minutes_and_seconds(name);
    if (!has_fraction_) {
      notes.push_back(fmt::format(
          "Times such as {} were read as {}; a name such as 'time ({})' changes that.",
          excerpt(two_fields_.text), is_short ? "minutes and seconds" : "hours and minutes",
          is_short ? "hh:mm" : "mm:ss"));
    }
    if (is_short) {
      period = nanoseconds_per_hour;
      for (std::int64_t& time : times_.nanoseconds) time = time == no_time ? no_time : time / 60;
    }
  }
  count_turns(times_.nanoseconds, period);
  return std::move(*this).finish({}, notes);
}

std::string name_of(DateOrder order) {
  constexpr std::array names{"day-first", "month-first", "year-first"};
  return names.at(static_cast<int>(order));
}

}  // namespace kalta::tables
