#pragma once

#include <memory>

#include "backend/join/row_measurer.hpp"

namespace kalta::cpu {

/// It uses the threads of the caller's arena.
std::unique_ptr<join::RowMeasurer> make_row_measurer(const join::RowJob& job);

}  // namespace kalta::cpu
