#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "kalta/execution.hpp"
#include "kalta/export.hpp"
#include "kalta/mpdist.hpp"
#include "kalta/series.hpp"

namespace kalta {

struct SnippetOptions {
  /// The most snippets to return.
  std::int64_t top = 3;
  /// The window of the MPdist between a snippet and another stretch. By default it is the whole
  /// snippet; half of that lets a snippet stand for its pattern at any phase.
  std::optional<std::int64_t> subwindow;
  MpdistOptions mpdist;
  /// As in MatrixProfileOptions.
  std::filesystem::path checkpoint;
};

/// A stretch that is typical of much of a series.
struct Snippet {
  std::int64_t start = 0;
  /// The share of all windows that are nearer to it than to the other snippets.
  double fraction = 0;
  /// The sum over all windows of the distance to the nearest of this snippet and those before it.
  /// Where it stops falling, further snippets add little.
  double area = 0;
  /// Its MPdist to each window.
  std::vector<double> distance;
};

struct Snippets {
  /// In the order in which they were chosen.
  std::vector<Snippet> snippets;
  /// For each window, which snippet is nearest, or -1 if gaps leave it no distance.
  std::vector<std::int64_t> nearest;
};

/// A summary of `series` in stretches of `window` points (Imani et al., "Matrix Profile XIII",
/// 2018). The candidates start at the multiples of `window` and hold no gap. Each snippet is the
/// one that lowers the area most; ties go to the earlier.
///
/// Time grows with the square of the length, and memory in proportion to it beyond a cache of 512
/// MB. Throws InvalidArgument if the window is over half the series, or an
/// option is out of range, and DeviceUnavailable for a list of devices.
KALTA_API Snippets snippets(SeriesView series, std::int64_t window,
                            const SnippetOptions& options = {}, const Execution& execution = {});

}  // namespace kalta
