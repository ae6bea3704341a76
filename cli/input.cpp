#include "input.hpp"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <cmath>

namespace kalta::cli {
namespace {

char separator_named(const std::string& name) {
  if (name == "tab" || name == "\\t") return '\t';
  if (name == "space") return ' ';
  if (name.size() == 1 && name != "\"" && name != "\n" && name != "\r") return name.front();
  throw InvalidArgument(fmt::format("--separator is '{}'; use one character, tab or space", name));
}

std::vector<double> codes_named(const std::vector<std::string>& texts) {
  std::vector<double> codes;
  for (const std::string& text : texts) {
    if (strcasecmp(text.c_str(), "none") == 0 || strcasecmp(text.c_str(), "off") == 0) continue;
    try {
      Arguments::parse("--missing", text, codes.emplace_back());
    } catch (const InvalidArgument& error) {
      throw InvalidArgument(std::string(error.what()) +
                            ", or none; words such as NA are missing anyway");
    }
  }
  return codes;
}

std::size_t main_column(const Table& table) {
  const auto named = std::ranges::find_if(table.columns, [](const Column& column) {
    return strcasecmp(column.name.c_str(), "value") == 0 || column.name == "_value";
  });
  return named == table.columns.end() ? 0 : named - table.columns.begin();
}

const ReadOptions& with_one_column(const ReadOptions& options) {
  if (options.columns.size() > 1)
    throw InvalidArgument("--column is given more than once; this command takes one column");
  return options;
}

}  // namespace

void InputOptions::declare_layout(Arguments& arguments) {
  arguments.option("-c,--column", "C", options_.columns,
                   "The column of readings: its name, or its position from 0");
  arguments.option("--from", "TIME", options_.from, "Leave out the rows before this time");
  arguments.option("--to", "TIME", options_.to, "Leave out the rows after this time");
  arguments.option("--id-column", "C", static_cast<std::vector<std::string>&>(options_.id_column),
                   "A column that says which series a row belongs to; repeat it for several");
  arguments.option("--time-column", "C", options_.time_column, "The column of times");
  arguments.flag("--ignore-times", ignores_times_,
                 "Take the rows as evenly spaced, in the file's order");
  arguments.option("--missing", "VALUE", missing_,
                   "A number that means no value, or none (default: codes such as -9999)");
  arguments.option("--header-row", "N", options_.header_row,
                   "The line that names the columns, from 1; 0 if none does");
  arguments.option("--date-order", "ORDER", date_order_, "How to read a date such as 01/02/03")
      .one_of({"day-first", "month-first", "year-first"});
  arguments.option("--separator", "CHAR", separator_,
                   "What separates the cells: a character, tab or space");
  arguments.option("--decimal", "MARK", decimal_, "The decimal mark").one_of({"point", "comma"});
  arguments.option("--encoding", "NAME", options_.encoding,
                   "The text's encoding, as iconv names it (default: UTF-8)");
}

void InputOptions::declare(Arguments& arguments) {
  arguments.option("--id", "NAME", options_.ids, "Keep this series of a long file alone");
  declare_layout(arguments);
  arguments.option("--sheet", "NAME", options_.sheet,
                   "The sheet of a workbook (default: the largest)");
}

ReadOptions InputOptions::options() const {
  ReadOptions options = options_;
  options.read_times = !ignores_times_;
  if (!missing_.empty()) options.missing = codes_named(missing_);
  if (separator_) options.separator = separator_named(*separator_);
  if (decimal_) options.decimal = decimal_ == "comma" ? ',' : '.';
  if (date_order_ == "day-first") options.date_order = DateOrder::day_first;
  if (date_order_ == "month-first") options.date_order = DateOrder::month_first;
  if (date_order_ == "year-first") options.date_order = DateOrder::year_first;
  return options;
}

ReadOptions InputOptions::options_for_all_times() const {
  ReadOptions whole = options();
  whole.from = whole.to = std::nullopt;
  return whole;
}

Table read_files(const std::vector<std::string>& paths, const ReadOptions& options,
                 const Execution& execution) {
  return read_table(std::vector<std::filesystem::path>(paths.begin(), paths.end()), options,
                    execution);
}

std::string title_of(const std::vector<std::string>& paths) {
  const std::string first =
      paths.front() == "-"
          ? "Standard input"
          : std::filesystem::weakly_canonical(std::filesystem::absolute(paths.front()))
                .filename()
                .string();
  return paths.size() == 1 ? first : fmt::format("{} and {} more", first, paths.size() - 1);
}

OneColumn::OneColumn(const std::vector<std::string>& paths, const ReadOptions& options,
                     const Execution& execution)
    : Readings(paths, with_one_column(options), execution) {}

Readings::Readings(const std::vector<std::string>& paths, const ReadOptions& options,
                   const Execution& execution) {
  table = read_files(paths, options, execution);
  std::vector<std::string> merged_ids;
  if (!options.read_times && options.id_column.empty() && paths.size() == 1)
    table.ids.swap(merged_ids);
  const std::size_t column = main_column(table);
  series = time_orders(table, !options.id_column.empty());
  const std::vector<bool> has_column = ids_with_column(table, column);
  std::erase_if(series, [&](const TimeOrder& order) { return order.id && !has_column[*order.id]; });
  if (table.ids.size() > 1 && !series.front().id) merged_ids = table.ids;
  if (merged_ids.size() > 1) {
    table.notes.push_back(fmt::format("The rows of {} ids, such as '{}', were taken as one series.",
                                      merged_ids.size(), merged_ids.front()));
  }
  if (table.columns.size() == 1 || !options.columns.empty()) return;
  table.notes.push_back(
      fmt::format("Used column '{}', one of {} with readings; --column picks another.",
                  table.columns[column].name, table.columns.size()));
  table.columns = {Column(table.columns[column])};
}

void Readings::keep_first_series() {
  if (series.size() == 1) return;
  table.notes.push_back(fmt::format(
      "Used the id '{}', one of {}, and positions count its rows alone; --id picks another.",
      table.ids[*series.front().id], series.size()));
  series.resize(1);
}

std::vector<std::string> Readings::notes() const {
  std::vector<std::string> all = table.notes;
  for (std::string& note : notes_of(series, table)) all.push_back(std::move(note));
  return all;
}

void note_other_step(const TimeOrder& own, const TimeOrder& other,
                     std::vector<std::string>& notes) {
  if (!own.step || !other.step || std::abs(*own.step / *other.step - 1) < 0.1) return;
  notes.push_back(fmt::format("Rows {} apart were compared with rows {} apart, one for one.",
                              format_duration(*own.step), format_duration(*other.step)));
}

OneColumn read_other(const std::string& path, const OneColumn& own, const InputOptions& input,
                     const Execution& execution, std::vector<std::string>& notes) {
  OneColumn other({path}, input.options_for_all_times(), execution);
  other.keep_first_series();
  for (const std::string& note : other.notes()) notes.push_back(fmt::format("{}: {}", path, note));
  note_other_step(own.series.front(), other.series.front(), notes);
  return other;
}

std::int64_t first_row_of(const TimeOrder& order, std::int64_t position, std::int64_t length) {
  const std::int64_t earliest = order.row(position);
  const std::int64_t latest = order.row(position + length - 1);
  return earliest - latest == length - 1 ? latest : earliest;
}

void note_broken_windows(const TimeOrder& order, std::int64_t window,
                         std::vector<std::string>& notes) {
  const std::int64_t broken = order.broken_windows(window);
  if (broken == 0) return;
  notes.push_back(
      fmt::format("{} of {} windows reach across a gap, and so have no neighbor; --ignore-times "
                  "compares them.",
                  broken, order.size - window + 1));
}

}  // namespace kalta::cli
