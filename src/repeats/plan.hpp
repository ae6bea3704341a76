#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "repeats/repeats.hpp"
#include "repeats/signal.hpp"

namespace kalta::repeats {

/// A pattern of no given length is compared as at least so many means.
inline constexpr std::int64_t means_in_pattern = 24;

/// Two occurrences may overlap by a quarter. Less would keep a cycle that comes early from being
/// the next.
constexpr std::int64_t exclusion_for(std::int64_t length) { return length - length / 4 - 1; }

/// How the close pairs of one length are sought.
struct JoinPlan {
  std::int64_t length = 0;
  Grain grain;
  /// Of the means.
  std::int64_t windows = 0;
  /// Each window meets only those of its own piece.
  std::int64_t pieces = 1;

  [[nodiscard]] double seconds() const;
};

struct Plan {
  /// At the length that was given, or else at the period.
  std::optional<JoinPlan> fixed;
  /// The lengths from which patterns grow to their own, the longest first.
  std::vector<JoinPlan> ladder;
  /// The nominal time for following up the ladder's pairs, and for the p-values.
  double growth_seconds = 0;
  double surrogate_seconds = 0;
  std::vector<std::string> notes;

  [[nodiscard]] double seconds() const;
};

Plan make_plan(std::int64_t samples, const Request& request);

}  // namespace kalta::repeats
