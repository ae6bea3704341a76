#pragma once

#include "kalta/batch.hpp"
#include "kalta/export.hpp"

namespace kalta::linalg {

/// For each series of `b`, a row with the x that minimises |a x - b|, and of those the shortest.
/// `a` is given by its rows, one for each point of a series of `b`. A series that holds NaN or
/// infinity gives a row of NaN.
///
/// It runs on the host, by a complete orthogonal decomposition. Throws InvalidArgument if the sizes
/// do not agree, or if `a` is empty or holds NaN or infinity.
KALTA_API Matrix least_squares(const BatchView& a, const BatchView& b);

}  // namespace kalta::linalg
