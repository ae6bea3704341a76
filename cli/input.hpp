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
  /// Adds --id-column, for a command that takes several series from one file.
  void declare_id_column(Arguments& arguments);

  /// What the options ask for, to pass to read_table for every column of readings.
  [[nodiscard]] ReadOptions options() const;

  /// Reads a file and keeps one column: the one asked for, the one named "value", or the first.
  [[nodiscard]] Table read(const std::string& path) const;

 private:
  ReadOptions options_;
  std::optional<std::string> separator_;
  std::optional<std::string> decimal_;
  std::optional<std::string> date_order_;
};

}  // namespace kalta::cli
