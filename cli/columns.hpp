#pragma once

#include <string>
#include <vector>

namespace kalta::cli {

using Row = std::vector<std::string>;

/// Pads each cell to the widest of its column, and drops the columns that hold only a heading.
std::string aligned(const std::vector<Row>& rows);

}  // namespace kalta::cli
