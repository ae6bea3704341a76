#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kalta::tables {

/// How often something happened, and where it first did.
struct Tally {
  std::int64_t count = 0;
  std::int64_t line = 0;
  std::string text;

  void add(std::string_view what, std::int64_t at) {
    if (count++ > 0) return;
    line = at;
    text = what;
  }

  /// Adds those of a later piece of the text, which counted its lines from its own start.
  void append(const Tally& later, std::int64_t lines_before) {
    if (count == 0) {
      line = later.line + lines_before;
      text = later.text;
    }
    count += later.count;
  }
};

/// What a source calls the place of a cell.
enum class Unit { line, row };

inline std::string place(Unit unit, std::int64_t number) {
  return (unit == Unit::line ? "line " : "row ") + std::to_string(number);
}

}  // namespace kalta::tables
