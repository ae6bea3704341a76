#include "kalta/features.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "command.hpp"
#include "compute.hpp"
#include "input.hpp"
#include "output.hpp"

namespace kalta::cli {
namespace {

/// Splits at the commas that are outside brackets, since some of tsfresh's names hold a tuple.
features::Names split_names(const std::vector<std::string>& lists) {
  features::Names names;
  for (const std::string& list : lists) {
    names.emplace_back();
    int depth = 0;
    for (const char c : list) {
      depth += (c == '(') - (c == ')');
      if (c == ',' && depth == 0) {
        names.emplace_back();
      } else if (c != ' ' || depth > 0) {
        names.back() += c;
      }
    }
  }
  return names;
}

/// The series of a file: each column of readings, for each id if there are any.
struct FileSeries {
  Batch values;
  /// The cells that begin each series' row of output.
  std::vector<std::string> labels;
  std::vector<std::string> notes;
};

/// The rows of each id, or of the whole file, in order of time.
std::vector<std::vector<std::int64_t>> rows_by_id(const Table& table,
                                                  std::vector<std::string>& notes) {
  std::vector<std::vector<std::int64_t>> groups(std::max<std::size_t>(table.ids.size(), 1));
  for (std::int64_t row = 0; row < table.columns.front().values.size(); ++row) {
    groups[table.ids.empty() ? 0 : table.id_of_row[row]].push_back(row);
  }
  if (table.times.nanoseconds.empty()) return groups;
  const auto time = [&](std::int64_t row) { return table.times.nanoseconds[row]; };
  bool reordered = false;
  for (auto& rows : groups) {
    if (std::ranges::is_sorted(rows, {}, time)) continue;
    std::ranges::stable_sort(rows, {}, time);
    reordered = true;
  }
  if (reordered) notes.emplace_back("The rows were put in order of time.");
  return groups;
}

FileSeries series_of(const Table& table, bool skip_missing) {
  FileSeries series{.notes = table.notes};
  const auto groups = rows_by_id(table, series.notes);
  std::vector<std::vector<double>> columns;
  for (const Column& column : table.columns) columns.push_back(column.values.to_float64());

  std::int64_t with_gaps = 0;
  std::string first_with_gaps;
  for (std::size_t id = 0; id < groups.size(); ++id) {
    for (std::size_t column = 0; column < columns.size(); ++column) {
      const std::string& name = table.columns[column].name;
      series.labels.push_back((table.ids.empty() ? "" : csv_cell(table.ids[id]) + ',') +
                              csv_cell(name));

      // Empty cells at either end only mean that the series is shorter than its neighbours.
      const auto is_there = [&](std::int64_t row) { return !std::isnan(columns[column][row]); };
      const auto first = std::ranges::find_if(groups[id], is_there);
      const auto last =
          std::find_if(groups[id].rbegin(), std::reverse_iterator(first), is_there).base();
      bool has_gaps = false;
      for (auto row = first; row != last; ++row) {
        const double value = columns[column][*row];
        has_gaps = has_gaps || !std::isfinite(value);
        if (std::isfinite(value) || !skip_missing) series.values.values.push_back(value);
      }
      series.values.starts.push_back(std::ssize(series.values.values));
      if (has_gaps && with_gaps++ == 0) {
        first_with_gaps = table.ids.empty() ? name : name + " of " + table.ids[id];
      }
    }
  }
  if (with_gaps > 0) {
    series.notes.push_back(fmt::format(
        "Values are missing in {} series, first in {}{}", with_gaps, first_with_gaps,
        skip_missing ? ", and were left out."
                     : ", so the features are nan. Use --skip-missing to leave them out."));
  }
  return series;
}

void append_row(std::string& text, const std::string& label, std::span<const double> values) {
  text += label;
  for (const double value : values) {
    char digits[32];
    text += ',';
    text.append(digits,
                std::to_chars(digits, std::end(digits), std::isnan(value) ? NAN : value).ptr);
  }
  text += '\n';
}

/// Computes and writes a slice of the series at a time, so that the whole table is never in memory.
void write_rows(std::string header, const FileSeries& series, const features::Names& names,
                const Execution& execution, Output& output) {
  constexpr std::int64_t values_at_once = 1 << 22;
  constexpr std::size_t piece_size = 1 << 16;
  const BatchView rows(series.values);
  const std::int64_t step = std::max<std::int64_t>(values_at_once / std::ssize(names), 1);
  std::string text = std::move(header);
  double seconds_before = 0;
  for (std::int64_t first = 0; first < rows.size(); first += step) {
    const std::int64_t count = std::min(step, rows.size() - first);
    Execution part = execution;
    if (execution.on_progress) {
      part.on_progress = [&, start = seconds_before](const Progress& progress) {
        seconds_before = start + progress.elapsed_seconds;
        execution.on_progress({(first + progress.fraction * count) / rows.size(), seconds_before});
      };
    }
    const Matrix values = features::extract(rows.slice(first, first + count), names, part).values;
    for (std::int64_t row = 0; row < count; ++row) {
      append_row(text, series.labels[first + row], values[row]);
      if (text.size() >= piece_size) output.write(std::exchange(text, {}));
    }
  }
  output.write(text);
}

class FeaturesCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("FILE", "PATH", path_, InputOptions::file_help);
    arguments.option("-f,--features", "NAMES", lists_,
                     "Sets (minimal, efficient, comprehensive), features or columns, with commas "
                     "between (default: comprehensive)");
    arguments.flag("--list", list_, "Print the names of the chosen columns, and read no file");
    arguments.flag("--skip-missing", skip_missing_, "Leave missing values out of each series");
    arguments.option("-o,--output", "PATH", output_path_,
                     "The CSV file to write (default: standard output)");
    input_.declare_id_column(arguments);
    input_.declare(arguments);
    compute_.declare(arguments);
  }

  void run() override {
    const features::Names names =
        lists_.empty() ? features::column_names() : features::column_names(split_names(lists_));
    if (list_) {
      for (const std::string& name : names) print(name + '\n');
      return;
    }
    if (!path_) throw InvalidArgument("FILE is required; give a path, or - for standard input");
    const Execution execution = compute_.execution();
    refuse_to_overwrite(*path_, output_path_);
    Output output(output_path_);

    ReadOptions options = input_.options();
    options.all_readings = true;
    const Table table = read_table(*path_, options);
    const FileSeries series = series_of(table, skip_missing_);
    std::string header = table.ids.empty() ? "series" : "id,series";
    for (const std::string& name : names) header += ',' + csv_cell(name);
    write_rows(header + '\n', series, names, execution, output);
    output.commit();
    for (const std::string& note : series.notes) print_message("note", note);
  }

 private:
  std::optional<std::string> path_;
  std::vector<std::string> lists_;
  bool list_ = false;
  bool skip_missing_ = false;
  std::string output_path_ = "-";
  InputOptions input_{/*read_times=*/true};
  ComputeOptions compute_;
};

const Registration features_command("features", "Write numbers that describe each series, as CSV",
                                    std::make_unique<FeaturesCommand>());

}  // namespace
}  // namespace kalta::cli
