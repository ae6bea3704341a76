#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kalta/table.hpp"
#include "table/raw_table.hpp"
#include "table/sources/bytes.hpp"

/// Each source turns the bytes of one format into typed columns, and throws InvalidArgument for
/// what it cannot read. A new one needs a row in the table of formats.cpp.
namespace kalta::tables {

struct ReadJob {
  const ReadOptions& options;
  const Execution& execution;
};

RawTable read_delimited(Bytes& bytes, const ReadJob& job);
RawTable read_npy(Bytes& bytes, const ReadJob& job);
RawTable read_json(Bytes& bytes, const ReadJob& job);
RawTable read_wav(Bytes& bytes, const ReadJob& job);
RawTable read_parquet(Bytes& bytes, const ReadJob& job);
RawTable read_arrow(Bytes& bytes, const ReadJob& job);
/// From the whole of its zip archive.
RawTable read_xlsx(const std::string& archive, const ReadJob& job);

/// Whether text that starts so is JSON.
bool is_json(std::string_view start);

/// One file, of several or alone, or one member of an archive.
struct Part {
  std::string name;
  RawTable table;
  /// Why it could not be read, if it was one of those in a folder or an archive.
  std::string failure;
  /// Whether the user named this very file.
  bool was_named = false;
};

/// Reads the bytes in whichever format they are. An archive gives a part for each member.
std::vector<Part> read_parts(Bytes bytes, const std::string& name, const ReadJob& job);

/// The same for a file, or for the files in a folder. Errors name the path.
std::vector<Part> read_parts(const std::filesystem::path& path, const ReadJob& job);

}  // namespace kalta::tables
