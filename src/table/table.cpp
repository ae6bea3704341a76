#include "kalta/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "kalta/error.hpp"
#include "kalta/frame.hpp"
#include "table/many_files.hpp"
#include "table/roles/roles.hpp"
#include "table/selection.hpp"
#include "table/sources/frame.hpp"
#include "table/text.hpp"

namespace kalta {
namespace {

void check_options(const ReadOptions& options) {
  if (options.decimal && options.decimal != '.' && options.decimal != ',')
    throw InvalidArgument("the decimal mark must be '.' or ','");
  if (!options.read_times && (options.from || options.to))
    throw InvalidArgument("--from and --to need the times; leave out --ignore-times");
}

bool has_values(const Column& column) {
  for (std::int64_t row = 0; row < column.values.size(); ++row) {
    if (std::isfinite(tables::value_at(column.values, row))) return true;
  }
  return false;
}

void require_values(const Table& table, const ReadOptions& options) {
  const auto empty = std::ranges::find_if_not(table.columns, has_values);
  if (empty == table.columns.end() ||
      (options.columns.empty() && std::ranges::any_of(table.columns, has_values)))
    return;
  throw InvalidArgument(fmt::format("column {} has no values: every one is missing or NaN",
                                    tables::excerpt(empty->name)));
}

Table table_of_file(tables::RawTable raw, const tables::ReadJob& job) {
  if (raw.rows == 0) throw InvalidArgument("there are no data rows");
  const auto numbers = std::ranges::count_if(
      raw.columns, [](const tables::RawColumn& column) { return !column.times; });
  if (raw.rows == 1 && numbers > 2 && numbers == std::ssize(raw.columns)) {
    throw InvalidArgument(fmt::format(
        "there is one data row, with {} cells; put each time step on a line of its own", numbers));
  }
  return tables::assign_roles(std::move(raw), job.options, job.execution);
}

Table table_of_parts(std::vector<tables::Part> parts, const tables::ReadJob& job) {
  const std::string name = parts.size() > 1 ? "" : parts.front().name;
  try {
    if (parts.size() == 1 && !parts.front().failure.empty())
      throw InvalidArgument(parts.front().failure);
    Table table = parts.size() > 1 ? tables::join_parts(std::move(parts), job)
                                   : table_of_file(std::move(parts.front().table), job);
    tables::select_rows(table, job.options);
    require_values(table, job.options);
    return table;
  } catch (const InvalidArgument& error) {
    if (name.empty()) throw;
    throw InvalidArgument(fmt::format("{}: {}", name, error.what()));
  }
}

Table table_of_frame(tables::RawTable raw, const ReadOptions& options) {
  check_options(options);
  Table table = tables::assign_roles(std::move(raw), options, {});
  tables::select_rows(table, options);
  return table;
}

}  // namespace

std::string_view to_string(Role role) {
  constexpr std::array names{"reading", "time", "id", "counter", "label", "unreadable"};
  return names.at(static_cast<int>(role));
}

Table read_table(std::span<const std::filesystem::path> paths, const ReadOptions& options,
                 const Execution& execution) {
  check_options(options);
  if (paths.empty()) throw InvalidArgument("read_table: there are no paths; give at least one");
  if (std::ranges::count(paths, "-") > 1)
    throw InvalidArgument("standard input is named twice; it can be read once");
  const tables::ReadJob job{options, execution};
  std::vector<tables::Part> parts;
  for (const std::filesystem::path& path : paths) {
    for (tables::Part& part : tables::read_parts(path, job)) {
      part.was_named = part.name == path;
      parts.push_back(std::move(part));
    }
  }
  return table_of_parts(std::move(parts), job);
}

Table read_table(const std::filesystem::path& path, const ReadOptions& options,
                 const Execution& execution) {
  return read_table(std::span(&path, 1), options, execution);
}

Table parse_table(std::string content, const ReadOptions& options, const Execution& execution) {
  check_options(options);
  const tables::ReadJob job{options, execution};
  return table_of_parts(tables::read_parts(tables::Bytes::of_text(std::move(content)), "", job),
                        job);
}

Table read_frame(std::span<const FrameColumn> columns, const ReadOptions& options) {
  return table_of_frame(tables::read_columns(columns, options), options);
}

Table read_frame(ArrowArrayStream& stream, const ReadOptions& options) {
  return table_of_frame(tables::read_arrow_stream(stream, options), options);
}

}  // namespace kalta
