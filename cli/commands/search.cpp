#include "kalta/search.hpp"

#include <fmt/core.h>

#include <iterator>

#include "command.hpp"
#include "compute.hpp"
#include "input.hpp"
#include "output.hpp"

namespace kalta::cli {
namespace {

bool is_newest_first(const Table& table) {
  const auto& times = table.times.nanoseconds;
  std::int64_t rises = 0;
  for (std::size_t i = 1; i < times.size(); ++i) {
    rises += (times[i] > times[i - 1]) - (times[i] < times[i - 1]);
  }
  return rises < 0;
}

SeriesView oldest_first(const Table& table) {
  const SeriesView& values = table.columns.front().values;
  if (!is_newest_first(table)) return values;
  const auto* last =
      static_cast<const std::byte*>(values.data()) + (values.size() - 1) * values.byte_stride();
  return {last, values.dtype(), values.size(), -values.byte_stride()};
}

std::string as_csv(const std::vector<Match>& matches, const Table& table, std::int64_t length) {
  const bool has_times = !table.times.nanoseconds.empty();
  const bool is_reversed = is_newest_first(table);
  const std::int64_t last_row = table.columns.front().values.size() - 1;
  std::string text = has_times ? "start,length,distance,time\n" : "start,length,distance\n";
  for (const Match& match : matches) {
    const std::int64_t earliest = is_reversed ? last_row - match.start : match.start;
    fmt::format_to(std::back_inserter(text), "{},{},{}{}{}\n",
                   is_reversed ? earliest - length + 1 : earliest, length, match.distance,
                   has_times ? "," : "", has_times ? format_time(table.times, earliest) : "");
  }
  return text;
}

class SearchCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("FILE", "PATH", path_, InputOptions::file_help).required();
    arguments.option("QUERY", "PATH", query_path_, "The pattern to look for, in any such form")
        .required();
    arguments.option("-k,--top", "K", options_.top, "The most matches to list (default: 10)");
    arguments.option("--radius", "D", options_.radius, "Leave out matches farther than this");
    arguments.option("--band", "ROWS", options_.band,
                     "Use dynamic time warping, which may shift values by so many rows");
    arguments.flag("--no-normalize", plain_, "Use plain Euclidean distance, so that level counts");
    arguments.option("--exclusion", "E", options_.exclusion,
                     "Keep matches more than E rows apart (default: a quarter of the query)");
    arguments.option("-o,--output", "PATH", output_path_,
                     "The CSV file to write (default: standard output)");
    input_.declare(arguments);
    compute_.declare(arguments);
  }

  void run() override {
    if (path_ == "-" && query_path_ == "-") {
      throw InvalidArgument("FILE and QUERY are both standard input; give a file for one of them");
    }
    const Execution execution = compute_.execution();
    refuse_to_overwrite(path_, output_path_);
    refuse_to_overwrite(query_path_, output_path_);
    Output output(output_path_);

    options_.normalize = !plain_;
    const Table query = read_query();
    const Table table = input_.read(path_);
    const SeriesView pattern = oldest_first(query);
    output.write(
        as_csv(search(pattern, oldest_first(table), options_, execution), table, pattern.size()));
    output.commit();
    for (const std::string& note : table.notes) print_message("note", note);
    for (const std::string& note : query.notes) print_message("note", query_path_ + ": " + note);
  }

 private:
  /// A query is often bare numbers, without the columns that the options name for FILE.
  [[nodiscard]] Table read_query() const {
    ReadOptions bare = input_.options();
    if (bare.columns.empty() && !bare.time_column) return input_.read(query_path_);
    bare.columns.clear();
    bare.time_column.reset();
    if (query_path_ != "-") {
      try {
        return input_.read(query_path_);
      } catch (const InvalidArgument&) {
        if (read_table(query_path_, bare).columns.size() > 1) throw;
      }
    }
    Table query = read_table(query_path_, bare);
    if (query.columns.size() > 1) {
      throw InvalidArgument("QUERY has several columns; give it as a file, or pipe in one column");
    }
    query.notes.push_back(
        fmt::format("Used its only column of readings, '{}'.", query.columns.front().name));
    return query;
  }

  std::string path_;
  std::string query_path_;
  SearchOptions options_;
  bool plain_ = false;
  std::string output_path_ = "-";
  InputOptions input_{/*read_times=*/true};
  ComputeOptions compute_;
};

const Registration search_command("search", "Find the stretches of a file that resemble a query",
                                  std::make_unique<SearchCommand>());

}  // namespace
}  // namespace kalta::cli
