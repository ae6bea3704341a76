#pragma once

#include <vector>

#include "table/sources/sources.hpp"

namespace kalta::tables {

/// Makes one table of several files. Parts of one recording are joined in time, and recordings
/// become ids. A part that could not be read is noted, unless none could.
Table join_parts(std::vector<Part> parts, const ReadJob& job);

}  // namespace kalta::tables
