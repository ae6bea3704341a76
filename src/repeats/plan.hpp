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

inline Grain pattern_grain(std::int64_t length) {
  return Grain::coarsest(length, means_in_pattern);
}

/// Two occurrences may overlap by a quarter, so that a cycle that comes early can still be one.
constexpr std::int64_t exclusion_for(std::int64_t length) { return length - length / 4 - 1; }

/// How the close pairs of one length are sought.
struct JoinPlan {
  std::int64_t length = 0;
  Grain grain;
  /// Of the means.
  std::int64_t windows = 0;
  /// Each window meets only those of its own piece.
  std::int64_t pieces = 1;

  /// In one piece, on means of `step` samples.
  static JoinPlan whole(std::int64_t samples, std::int64_t length, std::int64_t step);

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

/// Nominal time in the units of a Monitor, which takes a total under 1 as 1.
constexpr double as_work(double seconds) { return 1e9 * seconds; }

Plan make_plan(std::int64_t samples, const Request& request);

}  // namespace kalta::repeats
