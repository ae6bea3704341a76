#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/samples.hpp"
#include "io/column_names.hpp"
#include "io/numeric_times.hpp"
#include "io/raw_table.hpp"
#include "io/text.hpp"
#include "kalta/error.hpp"

namespace kalta::io {
namespace {

/// How a column moves from each finite value to the next.
struct Movement {
  std::int64_t values = 0;
  std::int64_t rises = 0;
  std::int64_t falls = 0;
  bool only_0_and_1 = true;
  double least_step = HUGE_VAL;
  double greatest_step = -HUGE_VAL;

  explicit Movement(const SeriesView& series) {
    double last = 0;
    detail::for_each_sample(series, [&](std::int64_t /*row*/, auto sample) {
      if (!std::isfinite(static_cast<double>(sample))) return;
      const double step = static_cast<double>(sample) - last;
      last = static_cast<double>(sample);
      only_0_and_1 &= last == 0 || last == 1;
      if (values++ == 0) return;
      rises += step > 0 ? 1 : 0;
      falls += step < 0 ? 1 : 0;
      least_step = std::min(least_step, step);
      greatest_step = std::max(greatest_step, step);
    });
  }

  /// One way, but for a few steps such as a change of the clock.
  [[nodiscard]] bool is_ordered() const {
    return rises + falls > 0 && std::min(rises, falls) * 20 <= rises + falls;
  }
  /// Its steps differ only by rounding.
  [[nodiscard]] bool is_uniform() const {
    return greatest_step - least_step <= std::abs(greatest_step) / 2;
  }
};

bool has_finite_value(const SeriesView& series) {
  bool found = false;
  detail::for_each_sample(
      series, [&](std::int64_t /*row*/, auto sample) { found |= std::isfinite(sample); });
  return found;
}

/// From the most to the least likely to be what the user came for.
enum class Role { signal, empty, one_way, on_off, constant, label, none };

class RoleFinder {
 public:
  RoleFinder(RawTable raw, const ReadOptions& options) : raw_(std::move(raw)), options_(options) {
    for (const RawColumn& column : raw_.columns) names_.push_back(column.name);
    for (const std::string& wanted : options.columns)
      chosen_.push_back(find_column(names_, wanted));
  }

  Table finish(Positions* positions) && {
    find_numeric_times();
    if (chosen_.empty()) choose_signals();
    if (positions != nullptr) *positions = {chosen_, time_column_};
    Table table{.times = std::move(raw_.times),
                .notes = std::move(raw_.notes),
                .ids = std::move(raw_.ids),
                .id_of_row = std::move(raw_.id_of_row)};
    const bool may_be_empty = options_.columns.empty() && chosen_.size() > 1 &&
                              std::ranges::any_of(chosen_, [&](std::size_t i) {
                                return has_finite_value(*raw_.columns[i].values);
                              });
    for (const std::size_t i : chosen_) {
      const RawColumn& column = usable(i, may_be_empty);
      table.columns.push_back({name_of(i), *column.values, column.storage});
      table.notes.insert(table.notes.end(), column.notes.begin(), column.notes.end());
    }
    return table;
  }

 private:
  [[nodiscard]] std::string name_of(std::size_t i) const {
    return names_[i].empty() ? std::to_string(i) : names_[i];
  }

  [[nodiscard]] const RawColumn& usable(std::size_t i, bool may_be_empty = false) const {
    const RawColumn& column = raw_.columns[i];
    if (!column.problem.empty()) {
      throw InvalidArgument(fmt::format("column {}: {}", excerpt(name_of(i)), column.problem));
    }
    if (!may_be_empty && !has_finite_value(*column.values)) {
      throw InvalidArgument(
          fmt::format("column {} has no values: every one is missing or NaN", excerpt(name_of(i))));
    }
    return column;
  }

  [[nodiscard]] bool could_be_times(std::size_t i) const {
    const RawColumn& column = raw_.columns[i];
    if (i == raw_.id_column) return false;
    if (!column.values || std::count(chosen_.begin(), chosen_.end(), i) > 0) return false;
    if (names_date(column.name) && looks_like_recent_epoch(*column.values)) return true;
    return (names_time(column.name) || column.name.empty()) &&
           Movement(*column.values).is_ordered() &&
           (!column.name.empty() || looks_like_recent_epoch(*column.values));
  }

  void find_numeric_times() {
    if (!raw_.times.nanoseconds.empty() || names_.size() == 1) return;
    if (options_.time_column) time_column_ = find_column(names_, *options_.time_column);
    for (std::size_t i = 0; i < names_.size() && !time_column_; ++i) {
      if (could_be_times(i)) time_column_ = i;
    }
    if (!options_.read_times) return;
    if (!time_column_) return note_unread_times();

    const std::string name = name_of(*time_column_);
    if (auto times = numeric_times(*usable(*time_column_).values, name, raw_.notes)) {
      raw_.times = std::move(*times);
      return;
    }
    raw_.notes.push_back(fmt::format(
        "Column {} has no unit, so the rows were taken as evenly spaced; a name such as 'time (s)' "
        "gives it one.",
        excerpt(name)));
  }

  void note_unread_times() {
    const auto found = std::find_if(names_.begin(), names_.end(), names_date);
    if (found == names_.end()) return;
    raw_.notes.push_back(fmt::format(
        "Column {} could not be read as times, so the rows were taken as evenly spaced.",
        excerpt(*found)));
  }

  [[nodiscard]] Role role_of(std::size_t i) const {
    const RawColumn& column = raw_.columns[i];
    if (!column.values || i == time_column_ || i == raw_.id_column) return Role::none;
    const Movement movement(*column.values);
    if (movement.values == 0) return column.name.empty() && i > 1 ? Role::none : Role::empty;
    if (names_label(column.name) || names_date(column.name)) return Role::label;
    if (names_time(column.name) && movement.is_ordered()) return Role::label;
    if (lowercase(column.name) == "value" || movement.values < 3) return Role::signal;
    if (movement.rises + movement.falls == 0) return Role::constant;
    if (movement.only_0_and_1) return Role::on_off;
    if (movement.rises > 0 && movement.falls > 0) return Role::signal;
    // A first column that counts is an index, even when the other columns hold only text.
    return i == 0 && movement.is_uniform() ? Role::label : Role::one_way;
  }

  void choose_signals() {
    if (names_.size() == 1) return chosen_.push_back(0);
    std::vector<Role> roles;
    for (std::size_t i = 0; i < names_.size(); ++i) roles.push_back(role_of(i));
    const Role best = *std::min_element(roles.begin(), roles.end());
    for (std::size_t i = 0; i < roles.size() && best < Role::label; ++i) {
      const bool also_wanted = options_.all_readings && roles[i] < Role::label;
      const std::string& problem = raw_.columns[i].problem;
      if (roles[i] == best || (also_wanted && problem.empty())) {
        chosen_.push_back(i);
      } else if (also_wanted) {
        raw_.notes.push_back(
            fmt::format("Passed over column {}: {}.", excerpt(name_of(i)), problem));
      } else if (roles[i] == Role::one_way || roles[i] == Role::on_off) {
        raw_.notes.push_back(
            fmt::format("Passed over column {}, which {}.", excerpt(name_of(i)),
                        roles[i] == Role::on_off ? "holds only 0 and 1" : "only moves one way"));
      }
    }
    if (!chosen_.empty()) return;
    throw InvalidArgument(fmt::format(
        "there is no column of readings among {}, only times, labels and text; choose one with "
        "--column",
        list_columns(names_)));
  }

  RawTable raw_;
  const ReadOptions& options_;
  std::vector<std::string> names_;
  std::vector<std::size_t> chosen_;
  std::optional<std::size_t> time_column_;
};

}  // namespace

Table assign_roles(RawTable raw, const ReadOptions& options, Positions* positions) {
  if (options.id_column && !raw.id_column) {
    throw InvalidArgument("a .npy array has no id column; give each series a column of its own");
  }
  const auto& first = raw.columns.front().values;
  if (first && first->size() == 1 && raw.columns.size() > 2 && raw.times.nanoseconds.empty()) {
    throw InvalidArgument(
        fmt::format("there is one data row, with {} cells; put each time step on a line of its own",
                    raw.columns.size()));
  }
  return RoleFinder(std::move(raw), options).finish(positions);
}

}  // namespace kalta::io
