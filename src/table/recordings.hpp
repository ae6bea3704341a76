#pragma once

#include <string>
#include <vector>

#include "kalta/table.hpp"

namespace kalta::tables {

/// The table of one file among several.
struct FileTable {
  std::string path;
  Table table;
};

/// Files that continue each other, in the order of time.
struct Recording {
  /// After its files. It is empty if all files are one recording.
  std::string name;
  std::vector<FileTable> files;
};

/// Sorts files, which all have the same kind of times, into recordings. Rows that a file repeats
/// from the one before are dropped from it, with a note.
std::vector<Recording> find_recordings(std::vector<FileTable> files, bool keeps_apart);

}  // namespace kalta::tables
