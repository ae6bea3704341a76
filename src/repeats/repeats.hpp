#pragma once

// The motifs of a scan: at a length that is given, or each at its own.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kalta/execution.hpp"

namespace kalta::repeats {

struct Request {
  /// Given by the user, and at least 3. If it is too long for any pair, there are no motifs.
  std::optional<std::int64_t> length;
  /// choose_window's window, if it found a period.
  std::optional<std::int64_t> period;
  std::int64_t top = 3;
  std::int64_t surrogates = 19;
  /// The nominal time allowed on one core; empty for full resolution and all pairs.
  std::optional<double> seconds;
};

struct Repeat {
  std::int64_t length = 0;
  /// The closest pair, then the others from the nearest on.
  std::vector<std::int64_t> starts;
  /// Of the closest pair, at full resolution.
  double correlation = 0;
  /// The chance that linear noise of the same spectrum holds a pair as close, if the length was
  /// given or is the period, and otherwise a motif of any length as distinct. For the series' own
  /// cycle it stops one step short of 1.
  std::optional<double> p_value;
};

struct Repeats {
  /// Best first.
  std::vector<Repeat> motifs;
  /// A sentence for each shortcut that the time forced.
  std::vector<std::string> notes;
};

/// `values` are evenly spaced, NaN in gaps, and at most about 1 in magnitude. Data that is unfit,
/// being too short, constant or all gaps, has no motifs. The plan of work follows from the sizes
/// and the request alone. Call it in an arena.
Repeats find_repeats(std::span<const double> values, const Request& request,
                     const Execution& execution);

/// The seconds of one core that find_repeats takes, within a factor of about 2.
double nominal_seconds(std::int64_t samples, const Request& request);

}  // namespace kalta::repeats
