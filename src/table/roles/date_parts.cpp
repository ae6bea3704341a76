#include "table/roles/date_parts.hpp"

#include <algorithm>
#include <cmath>

#include "table/cells/calendar.hpp"
#include "table/text.hpp"

namespace kalta::tables {
namespace {

/// How the times of the first rows follow each other.
struct Succession {
  double faults = 0;
  double repeats = 0;
  double rises = 0;
  double falls = 0;

  Succession(const RawTable& table, const DateParts& parts) {
    std::int64_t last = no_time;
    for (std::int64_t row = 0; row < std::min<std::int64_t>(table.rows, 4000); ++row) {
      const std::int64_t time = parts.time_of(table, row);
      if (time == no_time || last != no_time)
        ++(time == no_time ? faults : time == last ? repeats : time > last ? rises : falls);
      last = time;
    }
  }

  [[nodiscard]] bool is_ordered() const {
    return 50 * (faults + std::min(rises, falls)) <= rises + falls;
  }
};

DateParts named_parts(const RawTable& table, std::span<const Summary> summaries) {
  using enum DatePart;
  DateParts parts;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    std::optional<DatePart> part = date_part_named(table.columns[i].name);
    if (part == month && (parts[month] || (parts[hour] && *parts[hour] + 1 == i))) part = minute;
    if (part == day && summaries[i].greatest > 31) part = day_of_year;
    if (part && !parts[*part] && fits_date_part(summaries[i], *part)) parts[*part] = i;
  }
  // Each part needs the coarser ones.
  if (!parts[month] && parts[day] && !parts[day_of_year] && parts[year])
    parts[day_of_year] = parts[day];
  if (!parts[month]) parts[day].reset();
  if (parts[day]) parts[day_of_year].reset();
  if (parts[day_of_year]) parts[month].reset();
  if (parts[hour]) parts[hour_and_minute].reset();
  if (!parts[hour]) parts[minute].reset();
  if (!parts[minute] && !parts[hour_and_minute]) parts[second].reset();
  return parts;
}

// Finer parts follow for as long as times repeat, and they keep the order.
DateParts with_finer_parts(const RawTable& table, std::span<const Summary> summaries,
                           DateParts parts, std::size_t next) {
  using enum DatePart;
  for (const DatePart part : {hour, minute, second}) {
    if (next >= summaries.size() || !fits_date_part(summaries[next], part)) break;
    const Succession before(table, parts);
    parts[part] = next++;
    if (before.repeats > before.rises / 2 && Succession(table, parts).is_ordered()) continue;
    parts[part].reset();
    break;
  }
  return parts;
}

DateParts adjacent_parts(const RawTable& table, std::span<const Summary> summaries) {
  using enum DatePart;
  for (std::size_t i = 0; i + 3 < summaries.size() && table.rows >= 8; ++i) {
    for (const auto& order :
         {std::array{year, month, day}, {day, month, year}, {month, day, year}}) {
      DateParts parts;
      bool fits = true;
      for (std::size_t k = 0; k < order.size(); ++k) {
        parts[order[k]] = i + k;
        fits &= order[k] == year ? summaries[i + k].is_within(1800, 2100)
                                 : fits_date_part(summaries[i + k], order[k]);
      }
      // Days run on one by one, where a month that is taken for them does not.
      if (!fits || summaries[*parts[day]].rises_by_one <= summaries[*parts[month]].rises_by_one)
        continue;
      if (Succession(table, parts).is_ordered())
        return with_finer_parts(table, summaries, parts, i + 3);
    }
  }
  return {};
}

}  // namespace

std::vector<std::size_t> DateParts::columns() const {
  std::vector<std::size_t> found;
  for (const std::optional<std::size_t>& column : columns_) {
    if (column) found.push_back(*column);
  }
  return found;
}

std::int64_t DateParts::time_of(const RawTable& table, std::int64_t row) const {
  using enum DatePart;
  bool is_whole = true;
  const auto value = [&](DatePart part, double otherwise) {
    const std::optional<std::size_t> column = (*this)[part];
    if (!column) return otherwise;
    const auto& values = table.columns[*column].values;
    const double found = values ? value_at(*values, row) : NAN;
    is_whole &= found >= 0 && found < 10'000;
    return is_whole ? found : 0;
  };
  const auto clock = static_cast<int>(value(hour_and_minute, 0));
  const int hours = clock / 100;
  const double seconds =
      3600 * value(hour, hours) + 60 * value(minute, clock % 100) + value(second, 0);
  const auto start = midnight(full_year(value(year, 1970)), value(month, 1), value(day, 1));
  const auto later_days = static_cast<std::int64_t>(value(day_of_year, 1)) - 1;
  if (!is_whole || !start || later_days > 365 || clock % 100 > 59 || seconds > 90'000)
    return no_time;
  return *start + later_days * nanoseconds_per_day + std::llround(seconds * 1e9);
}

bool fits_date_part(const Summary& summary, DatePart part) {
  using enum DatePart;
  switch (part) {
    case year:
      return summary.is_within(first_year, last_year - 1) || summary.is_within(0, 99);
    case month:
      return summary.is_within(1, 12);
    case day:
      return summary.is_within(1, 31);
    case day_of_year:
      return summary.is_within(1, 366);
    case hour:
      return summary.is_within(0, 24);
    case minute:
      return summary.is_within(0, 59);
    case second:
      return summary.values > 0 && summary.least >= 0 && summary.greatest < 61;
    case hour_and_minute:
      return summary.is_within(0, 2400) && summary.greatest >= 100;
  }
  return false;
}

DateParts find_date_parts(const RawTable& table, std::span<const Summary> summaries) {
  using enum DatePart;
  DateParts parts = named_parts(table, summaries);
  if (parts[year] && parts.has_days()) return parts;
  if (DateParts found = adjacent_parts(table, summaries); found[year]) return found;
  // Without days, only a year in full and by its whole name is sure.
  if (!parts[year] || summaries[*parts[year]].least < first_year ||
      table.columns[*parts[year]].name.size() < 2)
    return {};
  DateParts coarse;
  coarse[year] = parts[year];
  coarse[month] = parts[month];
  return coarse;
}

DateParts find_clock_parts(const RawTable& table, std::span<const Summary> summaries) {
  using enum DatePart;
  DateParts parts = named_parts(table, summaries);
  for (const DatePart part : {year, month, day, day_of_year}) parts[part].reset();
  for (std::size_t i = 0; i < summaries.size() && parts.columns().empty(); ++i) {
    const Summary& own = summaries[i];
    const bool counts_hours =
        fits_date_part(own, hour) && own.greatest - own.least == 23 && own.is_ordered();
    if (counts_hours && !names_series(table.columns[i].name)) parts[hour] = i;
  }
  return parts;
}

}  // namespace kalta::tables
