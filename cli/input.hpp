#pragma once

#include <optional>
#include <string>

#include "command.hpp"
#include "kalta/table.hpp"

namespace kalta::cli {

/// The options of every command that reads a series.
class InputOptions {
 public:
  static constexpr const char* file_help = "Delimited text, a .npy array, or - for standard input";

  /// A command that ignores times has no options for them.
  explicit InputOptions(bool read_times) { options_.read_times = read_times; }

  void declare(Arguments& arguments);

  /// Reads a file and keeps one column: the one asked for, the one named "value", or the first.
  [[nodiscard]] Table read(const std::string& path) const;

 private:
  ReadOptions options_;
  std::optional<std::string> column_;
  std::optional<std::string> separator_;
  std::optional<std::string> decimal_;
  std::optional<std::string> date_order_;
};

}  // namespace kalta::cli
