#pragma once

#include <cstdint>
#include <functional>

#include "backend/distances/comparer.hpp"

namespace kalta::cpu {

/// Takes one pair of points of a lane's path.
using PathVisitor =
    std::function<void(std::int64_t lane, std::int64_t in_row, std::int64_t in_column)>;

/// The bytes that trace_paths needs.
double path_table_bytes(std::int64_t row_length, std::int64_t column_length, std::int64_t band);

/// Finds the cheapest warping path from a row to each of the `lanes` series of one panel, which are
/// of one length, and visits each from its end back. Of steps that tie it takes the diagonal, and
/// then that along the row. Writes a cost for each lane of the panel, whose width is 1 or
/// distance_lanes().
void trace_paths(const distances::Comparison& comparison, std::span<const double> row,
                 const distances::Layout& panel, std::int64_t lanes, double* costs,
                 const PathVisitor& visit);

}  // namespace kalta::cpu
