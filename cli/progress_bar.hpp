#pragma once

#include "kalta/execution.hpp"

namespace kalta::cli {

/// Draws a bar with the time left on standard error, if that is a terminal and the job has run long
/// enough for anyone to wonder. A finished job erases it.
void draw_progress_bar(const Progress& progress);

/// Erases the bar if it is showing. A signal handler may call this.
void erase_progress_bar() noexcept;

}  // namespace kalta::cli
