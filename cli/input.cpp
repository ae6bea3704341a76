#include "input.hpp"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>

namespace kalta::cli {
namespace {

char separator_named(const std::string& name) {
  if (name == "tab" || name == "\\t") return '\t';
  if (name == "space") return ' ';
  if (name.size() == 1 && name != "\"" && name != "\n" && name != "\r") return name.front();
  throw InvalidArgument(fmt::format("--separator is '{}'; use one character, tab or space", name));
}

void keep_one_column(Table& table) {
  auto& columns = table.columns;
  if (columns.size() == 1) return;
  const auto named = std::find_if(columns.begin(), columns.end(), [](const Column& column) {
    return strcasecmp(column.name.c_str(), "value") == 0;
  });
  const Column kept = named == columns.end() ? columns.front() : *named;
  table.notes.push_back(
      fmt::format("Used column '{}', one of {} with readings; --column picks another.", kept.name,
                  columns.size()));
  columns = {kept};
}

}  // namespace

void InputOptions::declare(Arguments& arguments) {
  arguments.option("-c,--column", "C", options_.columns,
                   "The column of readings: its name, or its position from 0");
  if (options_.read_times) {
    arguments.option("--time-column", "C", options_.time_column, "The column of times");
    arguments.option("--date-order", "ORDER", date_order_, "How to read a date such as 01/02/03")
        .one_of({"day-first", "month-first", "year-first"});
  }
  arguments.option("--separator", "CHAR", separator_,
                   "What separates the cells: a character, tab or space");
  arguments.option("--decimal", "MARK", decimal_, "The decimal mark").one_of({"point", "comma"});
  arguments.option("--encoding", "NAME", options_.encoding,
                   "The text's encoding, as iconv names it (default: UTF-8)");
}

void InputOptions::declare_id_column(Arguments& arguments) {
  arguments.option("--id-column", "C", options_.id_column,
                   "The column that says which series a row belongs to");
}

ReadOptions InputOptions::options() const {
  ReadOptions options = options_;
  if (separator_) options.separator = separator_named(*separator_);
  if (decimal_) options.decimal = decimal_ == "comma" ? ',' : '.';
  if (date_order_ == "day-first") options.date_order = DateOrder::day_first;
  if (date_order_ == "month-first") options.date_order = DateOrder::month_first;
  if (date_order_ == "year-first") options.date_order = DateOrder::year_first;
  return options;
}

Table InputOptions::read(const std::string& path) const {
  if (options_.columns.size() > 1) {
    throw InvalidArgument("--column is given more than once; this command takes one column");
  }
  Table table = read_table(path, options());
  if (table.ids.size() > 1) {
    table.notes.push_back(fmt::format("The rows of {} ids, such as '{}', were taken as one series.",
                                      table.ids.size(), table.ids.front()));
  }
  keep_one_column(table);
  return table;
}

}  // namespace kalta::cli
