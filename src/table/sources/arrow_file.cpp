#include <fmt/core.h>

#include <algorithm>

#include "kalta/error.hpp"
#include "runtime/memory.hpp"
#include "runtime/shared_library.hpp"
#include "table/arrow_module/module.hpp"
#include "table/cells/column_reader.hpp"
#include "table/roles/column_names.hpp"
#include "table/roles/keys.hpp"
#include "table/roles/numeric_times.hpp"
#include "table/sources/arrow_abi.hpp"
#include "table/sources/frame.hpp"
#include "table/sources/sources.hpp"

namespace kalta::tables {
namespace {

decltype(&kalta_open_arrow_file) load_arrow_module(std::string_view format) {
  // It lies beside this library, and stays loaded since tables hold its memory.
  runtime::SharedLibrary module(
      runtime::SharedLibrary::own_path().replace_filename("libkalta_arrow.so"));
  if (!module.failure().empty()) {
    throw InvalidArgument(fmt::format(
        "this is {}, which needs Arrow's libraries ({}); run pip install 'kalta[parquet]', or "
        "scripts/setup in a checkout",
        format, module.failure()));
  }
  const auto open = module.find<decltype(&kalta_open_arrow_file)>("kalta_open_arrow_file");
  module.keep_open();
  return open;
}

// Besides those that were asked for, any column that could hold the times or the ids is needed.
std::vector<bool> wanted_columns(const std::vector<StoredColumn>& columns,
                                 const ReadOptions& options) {
  std::vector<bool> wanted(columns.size(), options.columns.empty());
  std::vector<std::string> names;
  for (const StoredColumn& column : columns) names.push_back(column.name);
  for (const std::string& name : options.columns) wanted[find_column(names, name)] = true;
  if (options.time_column) wanted[find_column(names, *options.time_column)] = true;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const StoredColumn& column = columns[i];
    const bool may_be_key = column.is_integer && i < leading_key_columns;
    wanted[i] = wanted[i] || !column.is_number || may_be_key ||
                may_hold_ids(column.name, i, options) || names_time(column.name) ||
                names_step(column.name) || date_part_named(column.name) ||
                is_recent_epoch(column.least.value_or(0));
  }
  return wanted;
}

RawTable read_arrow_file(Bytes& bytes, const ReadJob& job, bool is_parquet) {
  const std::string_view format = is_parquet ? "Parquet" : "Arrow";
  const auto open = load_arrow_module(format);
  std::vector<StoredColumn> stored;
  std::vector<bool> wanted;
  ArrowFile file{is_parquet, bytes.path().string(), bytes.path().empty() ? bytes.read_all(3) : "",
                 [&](const std::vector<StoredColumn>& columns, std::int64_t rows) {
                   wanted = wanted_columns(stored = columns, job.options);
                   const double size = 8.0 * rows * std::ranges::count(wanted, true);
                   check_size(size);
                   runtime::require_host_memory("reading", 1.5 * size, "name fewer columns");
                   return wanted;
                 }};
  ArrowArrayStream stream{};
  std::string failure;
  open(file, stream, failure);
  if (!failure.empty()) {
    throw InvalidArgument(
        fmt::format("the {} file is damaged or cut short ({}); fetch or write it again", format,
                    failure.substr(0, failure.find('\n'))));
  }
  RawTable table = read_arrow_stream(stream, job.options);
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (!wanted[i])
      table.columns.insert(table.columns.begin() + std::min(i, table.columns.size()),
                           {.name = stored[i].name, .is_skipped = true});
  }
  return table;
}

}  // namespace

RawTable read_parquet(Bytes& bytes, const ReadJob& job) {
  return read_arrow_file(bytes, job, true);
}
RawTable read_arrow(Bytes& bytes, const ReadJob& job) { return read_arrow_file(bytes, job, false); }

}  // namespace kalta::tables
