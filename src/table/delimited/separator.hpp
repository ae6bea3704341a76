#pragma once

#include <string_view>
#include <vector>

#include "kalta/table.hpp"
#include "table/delimited/records.hpp"

namespace kalta::tables {

/// The first records of `text`: enough to work out its layout. It ends early at a faulty record.
std::vector<Record> sample_records(std::string_view text, char separator,
                                   std::int64_t lines_before = 0);

/// The separator under which most of the sample reads as numbers and times, or no_separator.
/// Throws InvalidArgument if commas could as well be decimal marks.
char find_separator(std::string_view text, const ReadOptions& options);

}  // namespace kalta::tables
