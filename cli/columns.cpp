#include "columns.hpp"

#include <algorithm>

namespace kalta::cli {
namespace {

std::size_t characters_in(const std::string& text) {
  return std::count_if(text.begin(), text.end(), [](char c) { return (c & 0xc0) != 0x80; });
}

}  // namespace

std::string aligned(const std::vector<Row>& rows) {
  std::vector<std::string> lines(rows.size());
  for (std::size_t column = 0; column < rows.front().size(); ++column) {
    if (std::all_of(rows.begin() + 1, rows.end(),
                    [&](const Row& row) { return row[column].empty(); }))
      continue;
    std::size_t width = 0;
    for (const Row& row : rows) width = std::max(width, characters_in(row[column]));
    for (std::size_t i = 0; i < rows.size(); ++i) {
      lines[i]
          .append("  ")
          .append(rows[i][column])
          .append(width - characters_in(rows[i][column]), ' ');
    }
  }
  std::string text;
  for (const std::string& line : lines)
    text.append(line, 0, line.find_last_not_of(' ') + 1) += '\n';
  return text;
}

}  // namespace kalta::cli
