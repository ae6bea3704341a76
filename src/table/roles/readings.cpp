#include "table/roles/readings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "table/roles/column_names.hpp"
#include "table/roles/date_parts.hpp"
#include "table/roles/numeric_times.hpp"
#include "table/text.hpp"

namespace kalta::tables {
namespace {

constexpr std::int64_t longest_list_of_settings = 40;

/// From the most to the least likely to be what the user came for.
enum class Rank { varying, empty, one_way, on_off, constant };

Rank rank_of(const std::string& name, const Summary& summary) {
  if (summary.values == 0) return Rank::empty;
  if (lowercase(name) == "value" || summary.values < 3) return Rank::varying;
  if (summary.is_constant()) return Rank::constant;
  if (summary.is_within(0, 1)) return Rank::on_off;
  return summary.rises > 0 && summary.falls > 0 ? Rank::varying : Rank::one_way;
}

std::string reason_for(Rank rank) {
  constexpr std::array reasons{"holds numbers that vary", "has no values", "only moves one way",
                               "holds only 0 and 1", "is constant"};
  return reasons.at(static_cast<int>(rank));
}

bool counts_rows(const RawColumn& column, const Summary& summary, const Setting& setting) {
  const bool is_first = setting.is_first;
  // A frame's index has no name, and may have been filtered and sorted.
  if (is_first && setting.has_names && column.name.empty() && summary.is_whole &&
      summary.rises + summary.falls == summary.steps)
    return true;
  if (summary.values < 3) return names_index(column.name) && summary.is_whole;
  // It may start again, as the number of a packet does.
  const bool counts_by_one = summary.rises_by_one + summary.falls == summary.steps &&
                             summary.is_ordered() && summary.rises > 0;
  const bool is_index = names_index(column.name) && summary.is_whole && summary.is_ordered() &&
                        summary.rises + summary.falls == summary.steps;
  return (counts_by_one && (is_first || summary.least <= 1)) || is_index ||
         (is_first && summary.is_uniform());
}

bool differs_in_every_row(const RawColumn& column, const Summary& summary) {
  std::vector<double> sample = sample_of(*column.values, 2000);
  std::ranges::sort(sample);
  return summary.is_whole && std::ranges::adjacent_find(sample) == sample.end();
}

// A part of the date changes by one, or starts again.
bool is_calendar(const RawColumn& column, const Summary& summary) {
  const std::optional<DatePart> part = date_part_named(column.name);
  const bool is_week = lowercase(column.name) == "week" && summary.is_within(0, 53);
  const bool is_named =
      is_week || (part && column.name.size() > 1 && *part != DatePart::hour_and_minute &&
                  summary.is_whole && (fits_date_part(summary, *part) || *part == DatePart::year));
  return is_named &&
         3 * std::min(summary.rises, summary.falls) <= std::max(summary.rises, summary.falls);
}

std::optional<ColumnRole> role_by_content(const RawColumn& column, const Summary& summary,
                                          const Setting& setting) {
  const auto as = [](Role role, const char* reason) {
    return ColumnRole{.role = role, .reason = reason};
  };
  const std::string& name = column.name;
  if (lowercase(name) == "value" || summary.values == 0) return std::nullopt;
  if (column.is_distant_time ||
      (names_time(name) && is_recent_epoch(summary.greatest) && is_recent_epoch(summary.least)))
    return as(Role::time, "holds other times than those that order the rows");
  if (counts_rows(column, summary, setting)) return as(Role::counter, "counts the rows");
  const bool is_clock_name =
      names_step(name) ? name.size() > 2 : names_time(name) && time_unit_of(name);
  if (is_clock_name && summary.is_ordered() && (names_step(name) || summary.is_uniform()))
    return as(Role::time, setting.has_times ? "holds other times than those that order the rows"
                                            : "holds times that repeat");
  if (is_calendar(column, summary)) return as(Role::label, "holds a part of a date");
  if (summary.steps > 0 && summary.rises + summary.falls == 0 && !summary.is_constant())
    return as(Role::label, "is constant within each id");
  if (names_label(name) && summary.is_whole && summary.greatest - summary.least <= 16)
    return as(Role::label, "is named like a label, and holds a few whole numbers");
  if (names_key(name) && summary.is_whole &&
      (name.size() > 2 || summary.is_constant() || differs_in_every_row(column, summary)))
    return as(Role::label, "is named like a key, and holds whole numbers");
  return std::nullopt;
}

}  // namespace

ColumnRole role_of(const RawColumn& column, const Summary& summary, const Setting& setting) {
  if (column.is_skipped)
    return {.reason = "was not asked for, and so not read", .option = "--column"};
  if (column.times)
    return {.role = Role::time,
            .reason = "holds other times than those that order the rows",
            .option = "--time-column"};
  if (column.values && column.name.empty() &&
      (summary.values == 0 ? setting.is_written
                           : summary.last_row < longest_list_of_settings &&
                                 setting.rows > 2 * longest_list_of_settings))
    return {.role = Role::label,
            .reason = summary.values > 0 ? "holds settings beside the first rows" : "is empty",
            .option = "--column"};
  if (column.values && summary.values == 0 && (column.is_unfilled || names_remark(column.name)))
    return {.role = Role::label, .reason = "is left empty", .option = "--column"};
  if (!column.problem.empty())
    return {.role = Role::unreadable, .reason = "cannot be read: " + column.problem};
  if (!column.values) {
    const bool is_time = !setting.has_times && names_time(column.name);
    return {.role = is_time ? Role::unreadable : Role::label,
            .reason = is_time
                          ? "could not be read as times, so the rows were taken as evenly spaced"
                          : "holds text",
            .option = "--id-column"};
  }
  ColumnRole role = role_by_content(column, summary, setting)
                        .value_or(ColumnRole{.reason = reason_for(rank_of(column.name, summary))});
  role.option = "--column";
  return role;
}

void keep_likeliest(Table& table, std::span<const Summary> summaries) {
  std::vector<Rank> ranks;
  for (std::size_t i = 0; i < summaries.size(); ++i)
    ranks.push_back(rank_of(table.columns[i].name, summaries[i]));
  const Rank best = std::ranges::min(ranks);
  std::vector<Column> kept;
  std::vector<ColumnRole> passed_over;
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    if (ranks[i] == best) {
      kept.push_back(table.columns[i]);
      continue;
    }
    passed_over.push_back({.name = table.columns[i].name, .reason = reason_for(ranks[i])});
    const auto role = std::ranges::find(table.roles, table.columns[i].name, &ColumnRole::name);
    if (role != table.roles.end()) role->is_used = false;
  }
  table.columns = std::move(kept);
  note_passed_over(passed_over, table.notes);
}

void note_passed_over(const std::vector<ColumnRole>& roles, Notes& notes) {
  std::vector<std::pair<std::string, std::vector<std::string>>> groups;
  for (const ColumnRole& role : roles) {
    // A separator at the end of each line makes a column of nothing.
    if (role.is_used || role.reason == "is empty") continue;
    auto group =
        std::ranges::find(groups, role.reason, [](const auto& each) { return each.first; });
    if (group == groups.end()) group = groups.insert(group, {role.reason, {}});
    group->second.push_back(role.name);
  }
  for (const auto& [reason, names] : groups) {
    notes.push_back(
        names.size() == 1
            ? fmt::format("Passed over column {}, which {}.", excerpts(names), reason)
            : fmt::format("Passed over columns {}, each of which {}.", excerpts(names), reason));
  }
}

}  // namespace kalta::tables
