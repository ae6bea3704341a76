#pragma once

#include <optional>
#include <string>
#include <vector>

#include "command.hpp"
#include "kalta/table.hpp"
#include "kalta/time_order.hpp"

namespace kalta::cli {

/// The options of every command that reads a series.
class InputOptions {
 public:
  static constexpr const char* file_help =
      "Text, Parquet, Arrow, xlsx, JSON, WAV or .npy; an archive; a folder; or - for standard "
      "input";

  /// The options that a growing file has too.
  void declare_layout(Arguments& arguments);
  /// Those, and the options for reading whole files.
  void declare(Arguments& arguments);

  /// What the options ask for, to pass to read_table for every column of readings.
  [[nodiscard]] ReadOptions options() const;
  /// The same for a second file, to which the range of time does not apply.
  [[nodiscard]] ReadOptions options_for_all_times() const;

 private:
  ReadOptions options_;
  bool ignores_times_ = false;
  std::vector<std::string> missing_;
  std::optional<std::string> separator_;
  std::optional<std::string> decimal_;
  std::optional<std::string> date_order_;
};

Table read_files(const std::vector<std::string>& paths, const ReadOptions& options,
                 const Execution& execution);

/// The files as a heading.
std::string title_of(const std::vector<std::string>& paths);

/// The columns that were asked for, or else the one named "value", or the first.
struct Readings {
  Readings(const std::vector<std::string>& paths, const ReadOptions& options,
           const Execution& execution);

  /// Keeps the first series alone, if there are several.
  void keep_first_series();
  /// Those of the table and of its times.
  [[nodiscard]] std::vector<std::string> notes() const;

  Table table;
  /// One for each id that has the first column.
  std::vector<TimeOrder> series;
};

struct OneColumn : Readings {
  /// Throws InvalidArgument if several are asked for.
  OneColumn(const std::vector<std::string>& paths, const ReadOptions& options,
            const Execution& execution);

  /// The values of the first series, with a gap in each hole.
  [[nodiscard]] Column values() const {
    return series.front().values_with_gaps(table.columns.front());
  }
};

/// The first series of a second file, in which `own` seeks its neighbors. It adds its notes.
OneColumn read_other(const std::string& path, const OneColumn& own, const InputOptions& input,
                     const Execution& execution, std::vector<std::string>& notes);

/// The first row of the file that a stretch holds. In a file that has the newest first, that is its
/// last in time.
std::int64_t first_row_of(const TimeOrder& order, std::int64_t position, std::int64_t length);

/// Adds a note if any window reaches across a hole in time.
void note_broken_windows(const TimeOrder& order, std::int64_t window,
                         std::vector<std::string>& notes);

/// Adds a note if two series that are compared have different steps.
void note_other_step(const TimeOrder& own, const TimeOrder& other, std::vector<std::string>& notes);

}  // namespace kalta::cli
