#include "table/roles/roles.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kalta/error.hpp"
#include "runtime/arena.hpp"
#include "runtime/parallel.hpp"
#include "table/grid.hpp"
#include "table/roles/keys.hpp"
#include "table/roles/missing_codes.hpp"
#include "table/roles/readings.hpp"
#include "table/text.hpp"

namespace kalta::tables {
namespace {

class RoleFinder {
 public:
  RoleFinder(RawTable raw, const ReadOptions& options, const Execution& execution)
      : raw_(std::move(raw)),
        options_(options),
        execution_(execution),
        summaries_(raw_.columns.size()) {
    std::vector<std::string> names;
    for (const RawColumn& column : raw_.columns) names.push_back(column.name);
    for (const std::string& name : options.columns)
      choices_.readings.push_back(find_column(names, name));
    for (const std::string& name : options.id_column)
      choices_.key.push_back(find_column(names, name));
    if (options.time_column) given_time_ = find_column(names, *options.time_column);
    for (std::size_t i = 0; i < names.size() && options.all_numbers && options.columns.empty();
         ++i) {
      const RawColumn& column = raw_.columns[i];
      if (column.values && !column.is_distant_time && i != given_time_ && !is_named(i))
        choices_.readings.push_back(i);
    }
    table_.notes = std::move(raw_.notes);
    table_.guesses = std::move(raw_.guesses);
    table_.unread = std::move(raw_.unread);
    for (std::size_t i = 0; i < names.size(); ++i)
      table_.roles.push_back({.name = raw_.name_of(i)});
  }

  Table finish(Choices* choices) && {
    for (RawColumn& column : raw_.columns) {
      // Labels such as 1A and 2B look like numbers in several units.
      if (!column.problem.empty() && column.labels &&
          10 * std::ssize(column.labels->distinct()) <= raw_.rows)
        column = {.name = column.name, .labels = std::move(column.labels)};
    }
    summarise([](std::size_t) { return true; });
    find_times_and_ids();
    blank_missing_codes();
    if (!table_.ids.empty()) summarise([&](std::size_t i) { return !table_.roles[i].is_used; });
    choose_readings();
    if (choices != nullptr) *choices = std::move(choices_);
    return std::move(table_);
  }

 private:
  template <class Wanted>
  void summarise(Wanted wanted) {
    const auto work = [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t i = begin; i < end; ++i) {
        if (raw_.columns[i].values && wanted(i))
          summaries_[i] = Summary(*raw_.columns[i].values, table_.id_of_row, table_.ids.size());
      }
    };
    constexpr std::int64_t rows_worth_threads = 100'000;
    if (raw_.rows < rows_worth_threads) return work(0, std::ssize(summaries_));
    runtime::run_in_arena(execution_.device, execution_.threads,
                          [&] { runtime::for_each_piece(std::ssize(summaries_), 1, work); });
  }

  [[nodiscard]] bool is_named(std::size_t i) const {
    return std::ranges::count(choices_.readings, i) + std::ranges::count(choices_.key, i) > 0;
  }

  void find_times_and_ids() {
    std::vector<Summary> open = summaries_;
    for (std::size_t i = 0; i < open.size(); ++i) {
      if ((is_named(i) && i != given_time_) || !raw_.columns[i].problem.empty()) open[i] = {};
    }
    TimeRecipe& recipe = choices_.times = find_time_recipe(raw_, open, given_time_);
    const std::vector<std::size_t> given_key = choices_.key;
    Notes notes;
    read_times(notes);
    Key key = find_ids(given_key);
    if (recipe.is_tentative && key.repeats > 0.2 && !is_coarse_clock()) {
      recipe = {};
      clear_times(notes);
      key = find_ids(given_key);
    }
    if (!options_.read_times) clear_times(notes);
    table_.notes.insert(table_.notes.end(), notes.begin(), notes.end());

    note_similar_ids(table_);
    choices_.key = key.columns;
    for (const std::size_t i : recipe.columns())
      table_.roles[i] = {raw_.name_of(i), Role::time, true, recipe.describe(i),
                         "--time-column, --ignore-times"};
    for (const std::size_t i : key.columns)
      table_.roles[i] = {raw_.name_of(i), Role::id, true, key.reason, "--id-column"};
  }

  void clear_times(Notes& notes) {
    table_.times = {};
    table_.steps.clear();
    untimed_rows_.clear();
    notes.clear();
  }

  // Elapsed times may repeat for want of digits, but they do not start again.
  [[nodiscard]] bool is_coarse_clock() const {
    const TimeRecipe& recipe = choices_.times;
    return recipe.scale &&
           Summary(*raw_.columns[*recipe.main].values, table_.id_of_row, table_.ids.size()).falls ==
               0;
  }

  void read_times(Notes& notes) {
    const TimeRecipe& recipe = choices_.times;
    if (recipe.columns().empty()) return;
    try {
      if (recipe.is_steps) return read_steps(notes);
      read_timeline(notes);
    } catch (const InvalidArgument& error) {
      if (options_.read_times)
        throw InvalidArgument(std::string(error.what()) + ", or use --ignore-times");
      clear_times(notes);
    }
  }

  void read_steps(Notes& notes) {
    const std::size_t i = *choices_.times.main;
    table_.steps = raw_.columns[i].values->to_float64();
    const auto missing =
        std::ranges::find_if(table_.steps, [](double step) { return !std::isfinite(step); });
    if (missing != table_.steps.end())
      throw InvalidArgument(fmt::format("row {} has no time; correct it or remove the row",
                                        missing - table_.steps.begin()));
    notes.push_back(
        raw_.columns[i].is_distant_time
            ? fmt::format(
                  "Column {} has dates outside the years {} to {}, so it only orders the rows.",
                  excerpt(raw_.name_of(i)), first_year, last_year)
            : fmt::format("Column {} has no unit, so it only orders the rows; a name such as 'time "
                          "(s)' gives it one.",
                          excerpt(raw_.name_of(i))));
  }

  void read_timeline(Notes& notes) {
    const TimeRecipe& recipe = choices_.times;
    std::string fault;
    for (const std::size_t i : recipe.columns()) {
      const RawColumn& column = raw_.columns[i];
      if (!column.times) continue;
      notes.insert(notes.end(), column.notes.begin(), column.notes.end());
      if (fault.empty()) fault = column.times->first_fault();
      const auto order = options_.date_order ? options_.date_order : column.times->proven_order();
      if (column.times->needs_order() && order)
        table_.guesses.push_back({"date order", name_of(*order), "--date-order"});
    }
    table_.times = recipe.take_times(raw_, options_.date_order, notes);
    const std::vector<std::int64_t>& times = table_.times.nanoseconds;
    if (const auto first = std::ranges::find(times, no_time); first != times.end()) {
      const auto count = std::count(first, times.end(), no_time);
      if (fault.empty()) fault = fmt::format("row {} has no time", first - times.begin());
      if (10 * count > raw_.rows) throw InvalidArgument(fault + "; correct it or remove the row");
      untimed_rows_ = place_untimed_rows(table_.times);
      notes.push_back(fmt::format(
          "{} without a time kept {} place{} ({}).", counted(count, "row"),
          count == 1 ? "its" : "their",
          untimed_rows_.empty() ? ", between the times around" : ", but not every reading", fault));
    }
    if (recipe.scale && recipe.scale->form == TimeScale::Form::serial) {
      notes.push_back(fmt::format("Column {} was read as a spreadsheet's day numbers, from {}.",
                                  excerpt(raw_.name_of(*recipe.main)),
                                  format_time(table_.times, 0)));
    }
  }

  Key find_ids(const std::vector<std::size_t>& given) {
    std::vector<bool> is_free(summaries_.size(), true);
    std::vector<Summary> open = summaries_;
    for (const std::size_t i : choices_.readings) is_free[i] = false;
    for (const std::size_t i : choices_.times.columns()) {
      is_free[i] = false;
      open[i] = {};
    }
    const std::vector<std::int64_t> ticks = ticks_of(table_.steps);
    Key key =
        find_key(raw_, open, ticks.empty() ? table_.times.nanoseconds : ticks, is_free, given);
    table_.ids.clear();
    table_.id_of_row.clear();
    name_series(raw_, key, table_);
    return key;
  }

  void blank_missing_codes() {
    std::vector<const RawColumn*> suspects(raw_.columns.size());
    for (std::size_t i = 0; i < suspects.size() && raw_.is_written && !options_.missing; ++i) {
      if (!table_.roles[i].is_used && may_hold_codes(summaries_[i])) suspects[i] = &raw_.columns[i];
    }
    choices_.codes = find_missing_codes(suspects);
    std::vector<bool> has_changed(suspects.size());
    for (std::size_t i = 0; i < suspects.size(); ++i) {
      if (table_.roles[i].is_used || !raw_.columns[i].values) continue;
      if (options_.missing) choices_.codes[i] = *options_.missing;
      has_changed[i] = blank_codes(raw_.columns[i], choices_.codes[i]);
    }
    summarise([&](std::size_t i) { return has_changed[i]; });
  }

  // Returns the columns of readings.
  std::vector<std::size_t> judge_other_columns() {
    Setting setting{raw_.rows, !choices_.times.columns().empty(), raw_.is_written,
                    raw_.is_written && !raw_.columns.back().name.empty(), true};
    std::vector<std::size_t> readings;
    std::vector<std::size_t> other_numbers;
    for (std::size_t i = 0; i < summaries_.size(); ++i) {
      const RawColumn& column = raw_.columns[i];
      ColumnRole& role = table_.roles[i];
      if (!role.is_used) {
        role = role_of(column, summaries_[i], setting);
        role.name = raw_.name_of(i);
        if (column.values && column.problem.empty())
          (role.role == Role::reading ? readings : other_numbers).push_back(i);
      }
      const bool is_mostly_empty =
          column.name.empty() && 2 * summaries_[i].values < raw_.rows && !column.times;
      setting.is_first &= is_mostly_empty && !role.is_used;
    }
    // What stands alone, or alone beside the times, is what the user came for. So is an array.
    const bool is_alone =
        other_numbers.size() == 1 && (raw_.columns.size() == 1 || setting.has_times);
    return readings.empty() && (is_alone || !raw_.is_written) ? other_numbers : readings;
  }

  void choose_readings() {
    const std::vector<std::size_t> found = judge_other_columns();
    const bool were_named = !choices_.readings.empty();
    if (!were_named) choices_.readings = found;
    if (choices_.readings.empty()) refuse_for_want_of_readings();
    std::vector<Summary> summaries;
    for (const std::size_t i : choices_.readings) {
      add_reading(i, were_named);
      summaries.push_back(summaries_[i]);
    }
    if (!untimed_rows_.empty())
      table_.unread.push_back(fmt::format("the readings of {} have no time",
                                          counted(std::ssize(untimed_rows_), "row")));
    if (were_named) return;
    note_passed_over(table_.roles, table_.notes);
    for (std::size_t i = 0; i < summaries_.size(); ++i) {
      if (table_.roles[i].role == Role::unreadable && !raw_.columns[i].problem.empty())
        table_.unread.push_back(fmt::format("column {} cannot be read", excerpt(raw_.name_of(i))));
    }
    if (options_.all_readings) return;
    keep_likeliest(table_, summaries);
    std::erase_if(choices_.readings, [&](std::size_t i) { return !table_.roles[i].is_used; });
  }

  void add_reading(std::size_t i, bool was_named) {
    RawColumn& column = raw_.columns[i];
    const std::string name = excerpt(raw_.name_of(i));
    if (!column.problem.empty())
      throw InvalidArgument(fmt::format("column {}: {}", name, column.problem));
    if (!column.values)
      throw InvalidArgument(
          fmt::format("column {}: it holds {}", name, column.times ? "times" : "text"));
    if (!untimed_rows_.empty()) {
      std::vector<double> values = column.values->to_float64();
      for (const std::int64_t row : untimed_rows_) values[row] = NAN;
      column.own(std::move(values));
    }
    table_.columns.push_back({raw_.name_of(i), *column.values, column.storage});
    for (const std::string& note : column.notes)
      table_.notes.push_back(choices_.readings.size() > 1 ? fmt::format("In {}: {}", name, note)
                                                          : note);
    if (column.lost_cells > 0)
      table_.unread.push_back(
          fmt::format("{} of {} cannot be read", counted(column.lost_cells, "cell"), name));
    ColumnRole& role = table_.roles[i];
    if (role.role != Role::reading)
      role = {role.name, Role::reading, true,
              was_named ? "was asked for" : "is the only column of numbers", "--column"};
    role.is_used = true;
  }

  [[noreturn]] void refuse_for_want_of_readings() const {
    constexpr std::size_t most_listed = 8;
    std::string list;
    for (std::size_t i = 0; i < table_.roles.size(); ++i) {
      const ColumnRole& role = table_.roles[i];
      if (!raw_.columns[i].problem.empty())
        throw InvalidArgument(
            fmt::format("column {}: {}", excerpt(role.name), raw_.columns[i].problem));
      if (i < most_listed) list += fmt::format("{} {}; ", excerpt(role.name), role.reason);
    }
    throw InvalidArgument(
        fmt::format("there is no column of readings: {}choose one with --column", list));
  }

  RawTable raw_;
  const ReadOptions& options_;
  const Execution& execution_;
  std::vector<Summary> summaries_;
  std::optional<std::size_t> given_time_;
  /// Those for which the times around them leave no room.
  std::vector<std::int64_t> untimed_rows_;
  Choices choices_;
  Table table_;
};

}  // namespace

Table assign_roles(RawTable raw, const ReadOptions& options, const Execution& execution,
                   Choices* choices) {
  return RoleFinder(std::move(raw), options, execution).finish(choices);
}

}  // namespace kalta::tables
