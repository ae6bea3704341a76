#include "table/roles/time_recipe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kalta/error.hpp"
#include "table/text.hpp"

namespace kalta::tables {
namespace {

constexpr std::int64_t rows_to_compare = 1000;

std::string name_with_unit(const RawColumn& column) {
  return column.unit.empty() ? column.name : column.name + ' ' + column.unit;
}

// Whether the distinct values of the first rows lie on a grid, or for shuffled rows, nearly.
bool is_evenly_spaced(const SeriesView& values) {
  const std::int64_t count = std::min<std::int64_t>(values.size(), 1 << 20);
  std::vector<double> sorted =
      SeriesView(values.data(), values.dtype(), count, values.byte_stride()).to_float64();
  if (!std::ranges::all_of(sorted, [](double value) { return std::isfinite(value); })) return false;
  std::ranges::sort(sorted);
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  std::size_t like_the_last = 0;
  for (std::size_t i = 2; i < sorted.size(); ++i) {
    const double step = sorted[i] - sorted[i - 1];
    like_the_last += std::abs(step - (sorted[i - 1] - sorted[i - 2])) <= step / 20 ? 1 : 0;
  }
  return sorted.size() >= 2 && like_the_last >= 0.8 * (sorted.size() - 2);
}

class RecipeFinder {
 public:
  RecipeFinder(const RawTable& table, std::span<const Summary> summaries)
      : table_(table), summaries_(summaries) {}

  // A date that is the same in most rows, such as that of an export, yields to a finer column.
  [[nodiscard]] TimeRecipe find() const {
    std::vector<TimeRecipe> recipes = dated();
    const std::size_t with_dates = recipes.size();
    if (const auto clock = best_timestamps(false)) recipes.push_back({.main = clock});
    for (std::size_t i = 0; i < summaries_.size(); ++i) {
      if (const auto recipe = undated(i)) recipes.push_back(*recipe);
    }
    if (recipes.size() <= 1) return recipes.empty() ? TimeRecipe() : recipes.front();
    std::stable_partition(recipes.begin() + with_dates, recipes.end(),
                          [](const TimeRecipe& each) { return !each.is_steps; });
    std::vector<std::int64_t> details;
    for (const TimeRecipe& recipe : recipes) details.push_back(detail_of(recipe));
    const bool dates_vary = std::any_of(details.begin(), details.begin() + with_dates,
                                        [](std::int64_t each) { return each > 1; });
    if (dates_vary) details.resize(with_dates);
    const std::int64_t most = std::ranges::max(details);
    return recipes[std::ranges::find_if(details,
                                        [&](std::int64_t each) { return 4 * each >= most; }) -
                   details.begin()];
  }

  [[nodiscard]] TimeRecipe given(std::size_t i) const {
    const RawColumn& column = table_.columns[i];
    for (const TimeRecipe& recipe : dated()) {
      if (recipe.main != i && std::ranges::count(recipe.columns(), i) > 0 && !recipe.is_tentative)
        return recipe;
    }
    if (column.times)
      return column.times->has_dates() ? with_clock({.main = i}) : TimeRecipe{.main = i};
    if (summaries_[i].values == 0) {
      throw InvalidArgument(fmt::format(
          "column {} holds no times that can be read{}; name another, or write them as ISO 8601",
          excerpt(table_.name_of(i)), example_of(column)));
    }
    const auto scale = scale_of(i);
    const TimeRecipe recipe{.main = i, .scale = scale, .is_steps = !scale};
    return scale ? with_clock(recipe) : recipe;
  }

 private:
  static std::string example_of(const RawColumn& column) {
    return column.labels && column.labels->rows() > 0
               ? ", such as " + excerpt(column.labels->distinct().front())
               : "";
  }

  [[nodiscard]] std::optional<TimeScale> scale_of(std::size_t i) const {
    const RawColumn& column = table_.columns[i];
    return column.is_distant_time ? std::nullopt
                                  : find_time_scale(*column.values, name_with_unit(column));
  }

  [[nodiscard]] std::vector<TimeRecipe> dated() const {
    std::vector<TimeRecipe> recipes;
    if (const auto dates = best_timestamps(true)) recipes.push_back(with_clock({.main = dates}));
    for (std::size_t i = 0; i < summaries_.size(); ++i) {
      if (table_.columns[i].is_distant_time && summaries_[i].values > 0)
        recipes.push_back({.main = i, .is_steps = true});
      if (const auto scale = dated_scale(i))
        recipes.push_back(with_clock({.main = i, .scale = scale}));
    }
    const DateParts parts = find_date_parts(table_, summaries_);
    const auto count = parts.columns().size();
    if (count > 0 && count < table_.columns.size() && (parts.has_days() || recipes.empty())) {
      TimeRecipe recipe{.parts = parts, .is_tentative = !parts.has_days()};
      if (parts.has_days() && !parts[DatePart::hour] && !parts[DatePart::hour_and_minute])
        recipe.clock = best_timestamps(false);
      recipes.push_back(recipe);
    }
    return recipes;
  }

  // Of columns that tell about as many rows apart, the first that is named like a time.
  [[nodiscard]] std::optional<std::size_t> best_timestamps(bool has_dates) const {
    std::optional<std::size_t> best;
    double best_merit = 0;
    for (std::size_t i = 0; i < table_.columns.size(); ++i) {
      const RawColumn& column = table_.columns[i];
      if (!column.times || column.times->has_dates() != has_dates ||
          2 * column.times->untimed_rows() > table_.rows)
        continue;
      const double merit =
          column.times->distinct_among(rows_to_compare) * (names_time(column.name) ? 2 : 1);
      if (best && merit <= 1.5 * best_merit) continue;
      best = i;
      best_merit = merit;
    }
    return best;
  }

  // Without a hint in the name, times since 1970 must come first or keep a steady pace.
  [[nodiscard]] std::optional<TimeScale> dated_scale(std::size_t i) const {
    const Summary& summary = summaries_[i];
    const RawColumn& column = table_.columns[i];
    if (summary.values == 0 || summary.greatest < 20'000 || !has_other_numbers(i))
      return std::nullopt;
    const auto scale = scale_of(i);
    if (!scale || scale->form == TimeScale::Form::elapsed) return std::nullopt;
    const bool is_plain =
        scale->form == TimeScale::Form::compact ||
        (scale->form == TimeScale::Form::epoch && is_recent_epoch(summary.greatest));
    if (names_time(column.name))
      return summary.is_ordered() ||
                     (is_plain && (names_date(column.name) || names_step(column.name)))
                 ? scale
                 : std::nullopt;
    const bool is_likely = is_plain && summary.is_ordered() && lowercase(column.name) != "value";
    return is_likely && (i == 0 || column.name.empty() || is_evenly_spaced(*column.values))
               ? scale
               : std::nullopt;
  }

  [[nodiscard]] std::optional<TimeRecipe> undated(std::size_t i) const {
    const Summary& summary = summaries_[i];
    const RawColumn& column = table_.columns[i];
    if (summary.values < 2 || summary.is_constant() || !has_other_numbers(i)) return std::nullopt;
    const auto scale = scale_of(i);
    const bool is_elapsed = scale && scale->form == TimeScale::Form::elapsed;
    const bool is_named =
        names_time(column.name) || (is_elapsed && i == 0 && time_unit_of("t " + column.unit));
    if (!is_named && !names_step(column.name)) return std::nullopt;
    // A temperature may be named T or Ts, and may only fall.
    const bool is_clear =
        is_named && (is_elapsed || (column.name != "T" && column.name.size() != 2));
    const bool runs = is_clear && summary.is_ordered() && (is_elapsed || names_step(column.name));
    if (!runs && !(names_step(column.name) && table_.rows >= 4 && is_evenly_spaced(*column.values)))
      return std::nullopt;
    if (!is_elapsed && summary.values < table_.rows) return std::nullopt;
    return TimeRecipe{.main = i,
                      .scale = is_elapsed ? scale : std::nullopt,
                      .is_steps = !is_elapsed,
                      .is_tentative = true};
  }

  [[nodiscard]] bool has_other_numbers(std::size_t i) const {
    return std::ranges::any_of(table_.columns, [&](const RawColumn& other) {
      return &other != &table_.columns[i] && other.values;
    });
  }

  [[nodiscard]] TimeRecipe with_clock(TimeRecipe recipe) const {
    const RawColumn& dates = table_.columns[*recipe.main];
    const bool has_clock = dates.times ? dates.times->has_clock()
                                       : !summaries_[*recipe.main].is_within(0, 3e7) ||
                                             recipe.scale->form == TimeScale::Form::elapsed;
    if (has_clock) return recipe;
    recipe.clock = best_timestamps(false);
    if (recipe.clock && !table_.columns[*recipe.clock].times->is_within_a_day())
      recipe.clock.reset();
    const bool repeats = dates.times ? dates.times->distinct_among(rows_to_compare) <
                                               std::min(table_.rows, rows_to_compare) ||
                                           dates.times->repeats_first_rows()
                                     : 2 * summaries_[*recipe.main].rises < table_.rows;
    if (!recipe.clock && repeats) recipe.parts = find_clock_parts(table_, summaries_);
    return recipe;
  }

  // About how many distinct times there are among some of the rows.
  [[nodiscard]] std::int64_t detail_of(const TimeRecipe& recipe) const {
    std::int64_t product = 1;
    for (const std::size_t i : recipe.columns()) {
      const RawColumn& column = table_.columns[i];
      std::vector<double> sample;
      if (!column.times) sample = sample_of(*column.values, rows_to_compare);
      std::ranges::sort(sample);
      const std::int64_t distinct =
          column.times ? column.times->distinct_among(rows_to_compare)
                       : std::unique(sample.begin(), sample.end()) - sample.begin();
      product = std::min({product * distinct, rows_to_compare, table_.rows});
    }
    return product;
  }

  const RawTable& table_;
  std::span<const Summary> summaries_;
};

void add_clock(Timeline& dates, const Timeline& clock) {
  for (std::size_t row = 0; row < dates.nanoseconds.size(); ++row) {
    std::int64_t& time = dates.nanoseconds[row];
    if (time == no_time || clock.nanoseconds[row] == no_time ||
        clock.nanoseconds[row] > 2 * nanoseconds_per_day) {
      time = no_time;
    } else {
      time = (clock.utc_offsets.empty() ? time : local_time(dates, row)) + clock.nanoseconds[row];
    }
  }
  if (!clock.utc_offsets.empty()) dates.utc_offsets = clock.utc_offsets;
}

}  // namespace

std::vector<std::size_t> TimeRecipe::columns() const {
  std::vector<std::size_t> all = parts.columns();
  if (clock) all.push_back(*clock);
  if (main) all.insert(all.begin(), *main);
  return all;
}

std::string TimeRecipe::describe(std::size_t column) const {
  if (column == clock) return "holds the time of day";
  if (column != main) return "holds a part of the time";
  if (is_steps) return "holds step numbers, which order the rows";
  return scale ? scale->description() : columns().size() > 1 ? "holds dates" : "holds times";
}

Timeline TimeRecipe::take_times(RawTable& table, std::optional<DateOrder> order,
                                Notes& notes) const {
  Timeline of_parts;
  for (std::int64_t row = 0, rows = parts.columns().empty() ? 0 : table.rows; row < rows; ++row)
    of_parts.nanoseconds.push_back(parts.time_of(table, row));
  Timeline times;
  if (!main) {
    times = std::exchange(of_parts, {});
  } else if (RawColumn& column = table.columns[*main]; scale) {
    times = scale->times_of(*column.values);
  } else if (column.times->has_dates()) {
    times = std::move(*column.times).finish(order, notes);
  } else {
    times = std::move(*column.times).finish_alone(name_with_unit(column), notes);
  }
  if (!of_parts.nanoseconds.empty()) add_clock(times, of_parts);
  if (clock) add_clock(times, std::move(*table.columns[*clock].times).finish({}, notes));
  return times;
}

TimeRecipe find_time_recipe(const RawTable& table, std::span<const Summary> summaries,
                            std::optional<std::size_t> given) {
  const RecipeFinder finder(table, summaries);
  return given ? finder.given(*given) : finder.find();
}

std::vector<std::int64_t> place_untimed_rows(Timeline& timeline) {
  std::vector<std::int64_t>& times = timeline.nanoseconds;
  const auto rows = std::ssize(times);
  const auto step_to = [&](std::int64_t row) {
    const bool is_known =
        row > 0 && row < rows && times[row] != no_time && times[row - 1] != no_time;
    return is_known ? static_cast<double>(times[row]) - times[row - 1] : NAN;
  };
  std::vector<std::int64_t> without_room;
  for (std::int64_t first = 0, end = 0; first < rows; first = end + 1) {
    for (end = first; end < rows && times[end] == no_time;) ++end;
    if (end == first) continue;
    const std::int64_t neighbor = first > 0 ? first - 1 : end;
    const double usual = first > 1 ? step_to(first - 1) : step_to(end + 1);
    const double step =
        first > 0 && end < rows
            ? (static_cast<double>(times[end]) - times[first - 1]) / (end - first + 1)
            : NAN;
    const bool has_room = std::abs(step - usual) < std::abs(usual) / 5;
    for (std::int64_t row = first; row < end; ++row) {
      times[row] = has_room ? times[row - 1] + std::llround(step) : times[neighbor];
      if (!timeline.utc_offsets.empty()) timeline.utc_offsets[row] = timeline.utc_offsets[neighbor];
      if (!has_room) without_room.push_back(row);
    }
  }
  return without_room;
}

}  // namespace kalta::tables
