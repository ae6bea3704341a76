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

FileSeries series_of(const Table& table, bool skip_missing) {
  FileSeries series{.notes = table.notes};
  const std::vector<TimeOrder> orders = time_orders(table, /*by_id=*/true);
  for (std::string& note : notes_of(orders, table)) series.notes.push_back(std::move(note));
  if (std::ranges::any_of(orders, [](const TimeOrder& order) { return !order.holes.empty(); }))
    series.notes.emplace_back(
        "Features are those of the rows that are there, as if no time lay in the gaps.");
  std::vector<std::vector<bool>> has_column;
  for (std::size_t i = 0; i < table.columns.size(); ++i)
    has_column.push_back(ids_with_column(table, i));

  std::int64_t with_gaps = 0;
  std::string first_with_gaps;
  for (const TimeOrder& order : orders) {
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      if (order.id && !has_column[i][*order.id]) continue;
      const std::string& name = table.columns[i].name;
      series.labels.push_back((order.id ? csv_cell(table.ids[*order.id]) + ',' : "") +
                              csv_cell(name));

      // Empty cells at either end only mean that the series is shorter than its neighbors.
      const std::vector<double> values = order.values(table.columns[i]).values.to_float64();
      const auto is_there = [](double value) { return !std::isnan(value); };
      const auto first = std::ranges::find_if(values, is_there);
      const auto last =
          std::find_if(values.rbegin(), std::reverse_iterator(first), is_there).base();
      bool has_gaps = false;
      for (const double value : std::span(first, last)) {
        has_gaps = has_gaps || !std::isfinite(value);
        if (std::isfinite(value) || !skip_missing) series.values.values.push_back(value);
      }
      series.values.starts.push_back(std::ssize(series.values.values));
      if (has_gaps && with_gaps++ == 0)
        first_with_gaps = order.id ? name + " of " + table.ids[*order.id] : name;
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
    arguments.positionals("FILE", paths_, InputOptions::file_help);
    arguments.option("-f,--features", "NAMES", lists_,
                     "Sets (minimal, efficient, comprehensive), features or columns, with commas "
                     "between (default: comprehensive)");
    arguments.flag("--list", list_, "Print the names of the chosen columns, and read no file");
    arguments.flag("--skip-missing", skip_missing_, "Leave missing values out of each series");
    arguments.option("-o,--output", "PATH", output_path_,
                     "The CSV file to write (default: standard output)");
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
    if (paths_.empty())
      throw InvalidArgument("FILE is required; give a path, or - for standard input");
    const Execution execution = compute_.execution();
    refuse_to_overwrite(paths_, output_path_);
    Output output(output_path_);

    ReadOptions options = input_.options();
    options.all_readings = true;
    const Table table = read_files(paths_, options, execution);
    const FileSeries series = series_of(table, skip_missing_);
    std::string header = table.ids.empty() ? "series" : "id,series";
    for (const std::string& name : names) header += ',' + csv_cell(name);
    write_rows(header + '\n', series, names, execution, output);
    output.commit();
    for (const std::string& note : series.notes) print_message("note", note);
  }

 private:
  std::vector<std::string> paths_;
  std::vector<std::string> lists_;
  bool list_ = false;
  bool skip_missing_ = false;
  std::string output_path_ = "-";
  InputOptions input_;
  ComputeOptions compute_;
};

const Registration features_command("features", "Write numbers that describe each series, as CSV",
                                    std::make_unique<FeaturesCommand>());

}  // namespace
}  // namespace kalta::cli
