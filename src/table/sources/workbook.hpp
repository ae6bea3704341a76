#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace kalta::tables {

/// What the cells of an xlsx workbook's sheets refer to (ECMA-376, part 1, section 18).
struct Workbook {
  struct Sheet {
    std::string name;
    /// Its member of the archive, and the size of that.
    std::string path;
    std::size_t size = 0;
    bool is_hidden = false;
  };

  /// What a cell's format shows its number as.
  enum class Shown { number, date, clock };

  /// Throws InvalidArgument if the archive is damaged.
  explicit Workbook(const std::string& zip);

  std::vector<Sheet> sheets;
  std::vector<std::string> strings;
  std::vector<Shown> styles;
  bool counts_from_1904 = false;
};

}  // namespace kalta::tables
