#include "kalta/search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "command.hpp"
#include "compute.hpp"
#include "input.hpp"
#include "kalta/selection.hpp"
#include "output.hpp"
#include "search/haystack.hpp"

namespace kalta::cli {
namespace {

std::string matches_as_csv(const Resemblances& found, const Readings& input) {
  const Table& table = input.table;
  const bool has_times = !table.times.nanoseconds.empty();
  const bool has_ids = input.series.front().id.has_value();
  std::string text =
      fmt::format("start,length,distance{}{}\n", has_times ? ",time" : "", has_ids ? ",id" : "");
  for (const auto& [passage, distance] : found.matches) {
    const auto [series, position, length] = passage;
    const TimeOrder& order = input.series[series];
    text += fmt::format("{},{},{}", first_row_of(order, position, length), length, distance);
    if (has_times) text += ',' + format_time(table.times, order.row(position));
    if (order.id) text += ',' + csv_cell(table.ids[*order.id]);
    text += '\n';
  }
  return text;
}

/// The passage of each series that has any of the rows, which rise.
std::vector<Passage> passages_with(const std::vector<std::int64_t>& rows,
                                   const std::vector<TimeOrder>& series) {
  std::vector<Passage> passages;
  for (std::int64_t i = 0; i < std::ssize(series); ++i) {
    for (std::int64_t position = 0; position < series[i].size; ++position) {
      const std::int64_t row = series[i].row(position);
      if (row < rows.front() || row > rows.back() || !std::ranges::binary_search(rows, row))
        continue;
      if (passages.empty() || passages.back().series != i) passages.push_back({i, position});
      passages.back().length = position - passages.back().position + 1;
    }
  }
  return passages;
}

class SearchCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments
        .positionals("FILE", paths_,
                     std::string(InputOptions::file_help) +
                         ". Without --like, the last is QUERY, the pattern to look for")
        .required();
    arguments.option("--like", "FROM..TO", like_, "Look for these times or rows of FILE");
    arguments.option("--like-id", "NAME", like_id_, "The series that has them, if several do");
    arguments.option("-k,--top", "K", options_.top, "The most matches to list (default: 10)");
    arguments.option("--radius", "D", options_.radius, "Leave out matches farther than this");
    arguments.option("--band", "ROWS", options_.band,
                     "Use dynamic time warping, which may shift values by so many rows");
    arguments.flag("--no-normalize", plain_, "Use plain Euclidean distance, so that level counts");
    arguments.option("--exclusion", "E", options_.exclusion,
                     "Keep matches more than E rows apart (default: a quarter of the query)");
    checkpoint_.declare(arguments);
    arguments.option("-o,--output", "PATH", output_path_,
                     "The CSV file to write (default: standard output)");
    arguments.option("--report", "OUT.html", report_path_, "Also write a page with charts");
    input_.declare(arguments);
    compute_.declare(arguments);
  }

  void run() override {
    check_combination();
    const Execution execution = compute_.execution();
    Output output(output_path_);
    std::optional<Output> report;
    if (report_path_) report.emplace(*report_path_);

    options_.normalize = !plain_;
    options_.checkpoint = checkpoint_.path_beside(output_path_);
    std::optional<Readings> query;
    const std::string query_path = paths_.back();
    if (!like_) {
      paths_.pop_back();
      query = read_query(query_path, execution);
      query->keep_first_series();
    }
    const Readings input(paths_, input_.options(), execution);
    std::vector<std::int64_t> columns(input.table.columns.size());
    std::iota(columns.begin(), columns.end(), 0);
    const Haystack haystack(input.table, input.series, columns);
    const Resemblances found = query ? haystack.find(values_of(*query), options_, execution)
                                     : haystack.find(source_in(input), options_, execution);

    std::vector<std::string> notes = input.notes();
    if (query) {
      for (const std::string& note : query->notes())
        notes.push_back(fmt::format("{}: {}", query_path, note));
      note_other_step(query->series.front(), input.series.front(), notes);
    }
    if (report)
      report->write(Report(input.table, input.series, title_of(paths_)).page(found, notes));
    output.write(matches_as_csv(found, input));
    if (report) report->commit();
    output.commit();
    for (const std::string& note : notes) print_message("note", note);
  }

 private:
  void check_combination() const {
    if (like_id_ && !like_) throw InvalidArgument("--like-id is given without --like; add a range");
    if (!like_ && paths_.size() < 2)
      throw InvalidArgument("QUERY is required; give the pattern's file after FILE, or --like");
    if (paths_.back() == "-" && std::ranges::count(paths_, "-") > 1) {
      throw InvalidArgument("FILE and QUERY are both standard input; give a file for one of them");
    }
    refuse_to_overwrite(paths_, output_path_);
    check_side_output("--report", report_path_, paths_, "--output", output_path_);
  }

  static std::vector<std::vector<double>> values_of(const Readings& query) {
    const TimeOrder& order = query.series.front();
    if (!order.holes.empty())
      throw InvalidArgument(
          "QUERY has a gap in its times; use a stretch without one, or --ignore-times");
    std::vector<std::vector<double>> values;
    values.reserve(query.table.columns.size());
    for (const Column& column : query.table.columns)
      values.push_back(order.values(column).values.to_float64());
    return values;
  }

  [[nodiscard]] Passage source_in(const Readings& input) const {
    const Table& table = input.table;
    std::vector<std::int64_t> rows =
        rows_in_range(table, like_.value_or(""), "--like", input_.options().date_order);
    if (like_id_) {
      std::erase_if(rows, [&](std::int64_t row) {
        return table.ids.empty() || table.ids[table.id_of_row[row]] != *like_id_;
      });
    }
    const std::vector<Passage> passages =
        rows.empty() ? std::vector<Passage>() : passages_with(rows, input.series);
    if (passages.size() == 1) return passages.front();
    if (passages.empty()) {
      throw InvalidArgument(fmt::format(
          "{} has no readings in the range of --like; kalta inspect lists the ids and their times",
          like_id_ ? "the id '" + *like_id_ + "'" : "the column"));
    }
    throw InvalidArgument(fmt::format(
        "{} series have rows in the range of --like; name one with --like-id, such as '{}'",
        passages.size(), table.ids[input.series[passages.front().series].id.value_or(0)]));
  }

  /// A query is often bare numbers, without the columns that the options name for FILE.
  [[nodiscard]] Readings read_query(const std::string& path, const Execution& execution) const {
    ReadOptions named = input_.options_for_all_times();
    named.ids.clear();
    const bool names_columns =
        !named.columns.empty() || named.time_column || !named.id_column.empty() || named.header_row;
    if (!names_columns || named.columns.size() > 1) return {{path}, named, execution};
    ReadOptions bare = named;
    bare.columns.clear();
    bare.id_column.clear();
    bare.time_column.reset();
    bare.header_row.reset();
    const auto has_one_column = [](const Readings& query) {
      return std::ranges::count_if(query.table.roles, [](const ColumnRole& column) {
               return column.role == Role::reading && column.is_used;
             }) == 1;
    };
    if (path != "-") {
      try {
        return {{path}, named, execution};
      } catch (const InvalidArgument&) {
        if (!has_one_column({{path}, bare, execution})) throw;
      }
    }
    Readings query({path}, bare, execution);
    if (!has_one_column(query))
      throw InvalidArgument("QUERY has several columns; give it as a file, or pipe in one column");
    query.table.notes.push_back(
        fmt::format("Used its only column of readings, '{}'.", query.table.columns.front().name));
    return query;
  }

  std::vector<std::string> paths_;
  std::optional<std::string> like_;
  std::optional<std::string> like_id_;
  std::optional<std::string> report_path_;
  SearchOptions options_;
  bool plain_ = false;
  CheckpointOption checkpoint_;
  std::string output_path_ = "-";
  InputOptions input_;
  ComputeOptions compute_;
};

const Registration search_command("search", "Find the stretches of a file that resemble a query",
                                  std::make_unique<SearchCommand>());

}  // namespace
}  // namespace kalta::cli
