#include "io/time_column.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "io/calendar.hpp"
#include "io/text.hpp"
#include "kalta/error.hpp"

namespace kalta::io {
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
  constexpr std::array names{"day-first", "month-first", "year-first"};
  std::string text;
  for (const DateOrder order : orders) {
    text += (text.empty() ? "" : " or ") + std::string(names.at(static_cast<int>(order)));
  }
  return text;
}

}  // namespace

void TimeColumn::add(const Timestamp& stamp, std::int64_t line) {
  const auto row = std::ssize(times_.nanoseconds);
  if (stamp.date && (days_.empty() || days_.back().date != *stamp.date)) {
    days_.push_back({*stamp.date, row, line});
  }
  std::int64_t time = stamp.clock.value_or(0);
  if (stamp.utc_offset != Timeline::no_zone) {
    time -= stamp.utc_offset * nanoseconds_per_minute;
    times_.utc_offsets.resize(row, Timeline::no_zone);
    times_.utc_offsets.push_back(stamp.utc_offset);
    ++zoned_rows_;
  }
  times_.nanoseconds.push_back(time);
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

std::vector<DateOrder> TimeColumn::fitting_orders(std::vector<DateOrder> orders) const {
  for (const Day& day : days_) {
    const std::vector<DateOrder> before = orders;
    std::erase_if(orders, [&](DateOrder order) { return !midnight_of(day.date, order); });
    if (!orders.empty()) continue;
    const std::string advice =
        day.date.form == Form::settled
            ? fmt::format("in the years {} to {}", first_year, last_year)
            : fmt::format("when read {}; correct it, or set --date-order", names_of(before));
    throw InvalidArgument(
        fmt::format("line {}: {} is not a date {}", day.line, spelling(day.date), advice));
  }
  for (const Day& day : days_) {
    if (midnight_of(day.date, orders.front()) == midnight_of(day.date, orders.back())) continue;
    throw InvalidArgument(
        fmt::format("line {}: the date {} can be read in more than one order, and no other date "
                    "settles it; set --date-order to {}",
                    day.line, spelling(day.date), names_of(orders)));
  }
  return orders;
}

// A clock without a date that jumps by over half a day has passed midnight.
void TimeColumn::count_midnights() {
  auto& times = times_.nanoseconds;
  std::int64_t shift = 0;
  for (std::size_t i = 1; i < times.size(); ++i) {
    const std::int64_t step = times[i] + shift - times[i - 1];
    if (step < -nanoseconds_per_day / 2) shift += nanoseconds_per_day;
    if (step > nanoseconds_per_day / 2) shift -= nanoseconds_per_day;
    if (std::abs(shift) > (last_year - 1970) * 365 * nanoseconds_per_day) {
      throw InvalidArgument("the times of day pass too many midnights; add their dates");
    }
    times[i] += shift;
  }
  if (shift >= 0) return;
  for (std::int64_t& time : times) time -= shift;
}

Timeline TimeColumn::finish(std::optional<DateOrder>& order, std::vector<std::string>& notes) && {
  const auto rows = std::ssize(times_.nanoseconds);
  if (zoned_rows_ > 0) times_.utc_offsets.resize(rows, Timeline::no_zone);
  if (zoned_rows_ > 0 && zoned_rows_ < rows) {
    notes.push_back(fmt::format("Only {} of {} times have a zone; the others were ordered as UTC.",
                                zoned_rows_, rows));
  }
  times_.has_dates = !days_.empty();
  if (!times_.has_dates) {
    count_midnights();
    return std::move(times_);
  }
  const std::vector<DateOrder> orders =
      fitting_orders(order ? std::vector{*order} : plausible_orders());
  if (orders.size() == 1) order = orders.front();
  for (std::size_t i = 0; i < days_.size(); ++i) {
    const std::int64_t start = *midnight_of(days_[i].date, orders.front());
    const std::int64_t end = i + 1 < days_.size() ? days_[i + 1].first_row : rows;
    for (std::int64_t row = days_[i].first_row; row < end; ++row) times_.nanoseconds[row] += start;
  }
  return std::move(times_);
}

}  // namespace kalta::io
