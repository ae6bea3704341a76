#pragma once

// Shorter forms of series. All run on the host's threads whichever device is current, and take
// series of any lengths.

#include <cstdint>
#include <optional>
#include <vector>

#include "kalta/batch.hpp"
#include "kalta/execution.hpp"
#include "kalta/export.hpp"

namespace kalta::dimensionality {

/// Piecewise aggregate approximation (Keogh et al., 2001): a row for each series, with the means of
/// `segments` stretches of equal length. A point that straddles two is shared in proportion. A
/// stretch that holds NaN or infinity gives NaN. Throws InvalidArgument unless `segments` is from 1
/// to the shortest length.
KALTA_API Matrix paa(const BatchView& rows, std::int64_t segments, const Execution& execution = {});

/// Symbols from 0, the lowest.
using Word = std::vector<std::int64_t>;

/// Symbolic aggregate approximation (Lin et al., 2003): each series is z-normalised, reduced by paa
/// if `segments` is given, and cut into `alphabet_size` ranges that are equally likely under a
/// normal law. A value on a breakpoint takes the higher symbol, so a constant series takes
/// alphabet_size / 2. A series that holds NaN or infinity is -1 throughout. Throws InvalidArgument
/// unless `alphabet_size` is from 1 to 2^31.
KALTA_API std::vector<Word> sax(const BatchView& rows, std::int64_t alphabet_size,
                                std::optional<std::int64_t> segments = {},
                                const Execution& execution = {});

// The rest see a series as a line through the points (x[i], series[i]). `x` is empty for 0, 1,
// 2..., one series for all, or one for each. They throw InvalidArgument for NaN or infinity, or an
// `x` of another length. Ties go to the earliest point or segment.

/// The positions of the points that are kept, in rising order, with the first and the last.
using Positions = std::vector<std::int64_t>;

/// Perceptually important points (Chung et al., 2001): adds the point with the largest vertical gap
/// to the line so far, until there are `points` (at least 2) or all are in.
KALTA_API std::vector<Positions> pip(const BatchView& rows, std::int64_t points,
                                     const BatchView& x = {}, const Execution& execution = {});

/// Ramer (1972), Douglas and Peucker (1973): splits a stretch at the point that is farthest from
/// the infinite line through its ends, if that is more than `epsilon`.
KALTA_API std::vector<Positions> ramer_douglas_peucker(const BatchView& rows, double epsilon,
                                                       const BatchView& x = {},
                                                       const Execution& execution = {});

/// Visvalingam and Whyatt (1993): drops the point that makes the smallest triangle with its
/// neighbors, until `points` (at least 2) are left. O(n log n) time.
KALTA_API std::vector<Positions> visvalingam(const BatchView& rows, std::int64_t points,
                                             const BatchView& x = {},
                                             const Execution& execution = {});

/// The points from `first` to `last`, both included, which the chord between those two stands for.
/// Its error is the sum of their squared vertical gaps to the chord.
struct Segment {
  std::int64_t first = 0;
  std::int64_t last = 0;

  friend bool operator==(const Segment&, const Segment&) = default;
};

/// In order, with each point in exactly one. A segment may be a single point.
using Segments = std::vector<Segment>;

/// Piecewise linear approximation by a sliding window (Keogh et al., "An online algorithm for
/// segmenting time series", 2001): a segment grows while its error stays below `max_error`. O(n)
/// time.
KALTA_API std::vector<Segments> pla_sliding_window(const BatchView& rows, double max_error,
                                                   const BatchView& x = {},
                                                   const Execution& execution = {});

/// The same from the bottom up: starts from pairs of points, and joins the two neighbors that give
/// the least error while that is below `max_error` and there are more than `min_segments`.
/// O(n log n) time.
KALTA_API std::vector<Segments> pla_bottom_up(const BatchView& rows, double max_error,
                                              std::int64_t min_segments = 1,
                                              const BatchView& x = {},
                                              const Execution& execution = {});

}  // namespace kalta::dimensionality
