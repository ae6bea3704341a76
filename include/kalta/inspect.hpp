#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kalta/export.hpp"
#include "kalta/table.hpp"

namespace kalta {

/// A hole in time.
struct Gap {
  /// The times of the rows on either side, as format_time gives them, or their step numbers.
  std::string after;
  std::string before;
  std::optional<std::chrono::duration<double>> length;
};

/// The rows of one id, or of a table without ids.
struct SeriesSpan {
  std::optional<std::string> id;
  std::int64_t rows = 0;
  /// The earliest and the latest time or step number.
  std::optional<std::string> start;
  std::optional<std::string> end;
  std::optional<std::chrono::duration<double>> step;
  std::int64_t gap_count = 0;
  /// The ten longest, the longest first.
  std::vector<Gap> gaps;
  /// Nights, weekends and the like, which are not counted as gaps.
  std::int64_t closure_count = 0;
};

struct Inspection {
  std::int64_t rows = 0;
  std::vector<ColumnRole> columns;
  std::vector<Guess> guesses;
  std::vector<SeriesSpan> series;
  std::vector<std::string> notes;
};

/// What was read as what and why, and how the rows lie in time.
KALTA_API Inspection inspect(const Table& table);

}  // namespace kalta
