#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "kalta/export.hpp"
#include "kalta/series.hpp"
#include "kalta/table.hpp"

struct ArrowArrayStream;

namespace kalta {

/// A column of a table that is already in memory.
struct FrameColumn {
  struct Times {
    /// Since 1970 began. The least int64 stands for no time.
    std::span<const std::int64_t> ticks;
    std::int64_t nanoseconds_per_tick = 1;
    /// As in Timeline.
    bool has_dates = true;
    std::span<const std::int16_t> utc_offsets;
  };

  struct Text {
    std::vector<std::string> distinct;
    /// For each row, a place in `distinct`, or -1 for none.
    std::span<const std::int64_t> places;
  };

  std::string name;
  std::variant<SeriesView, Times, Text> values;
};

/// Gives the columns their roles by the rules of read_table. Numbers are not copied, so they must
/// outlive the table. Throws InvalidArgument if the columns differ in length.
KALTA_API Table read_frame(std::span<const FrameColumn> columns, const ReadOptions& options = {});

/// The same for record batches behind the Arrow C stream interface. It reads the stream to its end
/// and releases it. Numbers that come in one batch and have no nulls are not copied.
KALTA_API Table read_frame(ArrowArrayStream& stream, const ReadOptions& options = {});

}  // namespace kalta
