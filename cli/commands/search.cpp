#include "kalta/search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "command.hpp"
#include "compute.hpp"
#include "input.hpp"
#include "output.hpp"

namespace kalta::cli {
namespace {

/// The series of a file end to end, with a gap after each.
class Haystack {
 public:
  explicit Haystack(const OneColumn& input) : input_(input), values_(input.values()) {
    for (std::size_t i = 0; i < input.series.size() && input.series.size() > 1; ++i) {
      if (i > 0) starts_.push_back(std::ssize(all_));
      const Column own = input.series[i].values_with_gaps(input.table.columns.front());
      for (const double value : own.values.to_float64()) all_.push_back(value);
      all_.push_back(NAN);
    }
  }

  [[nodiscard]] SeriesView values() const { return all_.empty() ? values_.values : all_; }

  [[nodiscard]] std::string as_csv(const std::vector<Match>& matches, std::int64_t length) const {
    const Table& table = input_.table;
    const bool has_times = !table.times.nanoseconds.empty();
    const bool has_ids = input_.series.front().id.has_value();
    std::string text =
        fmt::format("start,length,distance{}{}\n", has_times ? ",time" : "", has_ids ? ",id" : "");
    for (const Match& match : matches) {
      const auto place = std::ranges::upper_bound(starts_, match.start) - starts_.begin() - 1;
      const TimeOrder& order = input_.series[place];
      const std::int64_t position = order.position_of(match.start - starts_[place]);
      text +=
          fmt::format("{},{},{}", first_row_of(order, position, length), length, match.distance);
      if (has_times) text += ',' + format_time(table.times, order.row(position));
      if (has_ids) text += ',' + csv_cell(table.ids[*order.id]);
      text += '\n';
    }
    return text;
  }

 private:
  const OneColumn& input_;
  /// Those of the first series, and if there are several, of all.
  Column values_;
  std::vector<double> all_;
  std::vector<std::int64_t> starts_{0};
};

class SearchCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments
        .positionals(
            "FILE", paths_,
            std::string(InputOptions::file_help) + ". The last is QUERY, the pattern to look for")
        .required();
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
    input_.declare(arguments);
    compute_.declare(arguments);
  }

  void run() override {
    if (paths_.size() < 2)
      throw InvalidArgument("QUERY is required; give the pattern's file after FILE");
    if (paths_.back() == "-" && std::ranges::count(paths_, "-") > 1) {
      throw InvalidArgument("FILE and QUERY are both standard input; give a file for one of them");
    }
    const Execution execution = compute_.execution();
    refuse_to_overwrite(paths_, output_path_);
    Output output(output_path_);

    options_.normalize = !plain_;
    options_.checkpoint = checkpoint_.path_beside(output_path_);
    const std::string query_path = paths_.back();
    paths_.pop_back();
    OneColumn query = read_query(query_path, execution);
    query.keep_first_series();
    if (!query.series.front().holes.empty())
      throw InvalidArgument(
          "QUERY has a gap in its times; use a stretch without one, or --ignore-times");
    const OneColumn input(paths_, input_.options(), execution);
    const Column pattern = query.values();
    const Haystack haystack(input);
    output.write(haystack.as_csv(search(pattern.values, haystack.values(), options_, execution),
                                 pattern.values.size()));
    output.commit();

    std::vector<std::string> notes = input.notes();
    for (const std::string& note : query.notes()) notes.push_back(query_path + ": " + note);
    note_other_step(query.series.front(), input.series.front(), notes);
    for (const std::string& note : notes) print_message("note", note);
  }

 private:
  /// A query is often bare numbers, without the columns that the options name for FILE.
  [[nodiscard]] OneColumn read_query(const std::string& path, const Execution& execution) const {
    ReadOptions named = input_.options_for_all_times();
    named.ids.clear();
    const bool names_columns =
        !named.columns.empty() || named.time_column || !named.id_column.empty() || named.header_row;
    if (!names_columns) return {{path}, named, execution};
    ReadOptions bare = named;
    bare.columns.clear();
    bare.id_column.clear();
    bare.time_column.reset();
    bare.header_row.reset();
    const auto has_one_column = [](const OneColumn& query) {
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
    OneColumn query({path}, bare, execution);
    if (!has_one_column(query))
      throw InvalidArgument("QUERY has several columns; give it as a file, or pipe in one column");
    query.table.notes.push_back(
        fmt::format("Used its only column of readings, '{}'.", query.table.columns.front().name));
    return query;
  }

  std::vector<std::string> paths_;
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
