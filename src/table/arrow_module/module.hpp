#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "kalta/export.hpp"

struct ArrowArrayStream;

/// Arrow C++ is larger than all of Kalta, so a module of its own links it, and is loaded when a
/// Parquet or Arrow file is first read.
namespace kalta::tables {

/// What a file says of a column before any of it is read.
struct StoredColumn {
  std::string name;
  bool is_number = false;
  bool is_integer = false;
  /// From the statistics of the first rows, if the file has them.
  std::optional<double> least;
};

struct ArrowFile {
  bool is_parquet = false;
  /// A regular file, or else the content itself.
  std::string path;
  std::string content;
  /// Says which columns to read, given those and the number of rows, or 0 if that is not stored.
  std::function<std::vector<bool>(const std::vector<StoredColumn>&, std::int64_t rows)> choose;
};

/// Starts a stream of the chosen columns, or says in `failure` why it cannot.
extern "C" KALTA_API void kalta_open_arrow_file(ArrowFile& file, ArrowArrayStream& stream,
                                                std::string& failure);

}  // namespace kalta::tables
