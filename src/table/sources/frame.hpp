#pragma once

#include <span>

#include "kalta/frame.hpp"
#include "table/raw_table.hpp"

namespace kalta::tables {

/// Gives `column` the times, or if nanoseconds cannot reach them, their ticks as step numbers.
void set_times(RawColumn& column, std::vector<std::int64_t> ticks, const FrameColumn::Times& scale,
               const std::string& zone = {});

RawTable read_columns(std::span<const FrameColumn> columns, const ReadOptions& options);

/// Reads the stream to its end, and releases it.
RawTable read_arrow_stream(ArrowArrayStream& stream, const ReadOptions& options);

}  // namespace kalta::tables
