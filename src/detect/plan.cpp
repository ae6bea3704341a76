#include "detect/plan.hpp"

#include <algorithm>

namespace kalta::detect {
namespace {

constexpr std::int64_t shortest_window = 8;
constexpr std::int64_t longest_window = 1 << 14;
constexpr std::int64_t shortest_match = 16;
// Larger pieces found no more in the UCR archive. Smaller ones save little, as each window has a
// cost of its own.
constexpr std::int64_t largest_piece = 8192;
constexpr std::int64_t smallest_piece = 2048;
constexpr std::int64_t longest_skipped_match = 256;
// The nominal core is one of an AMD EPYC (Zen 3), on benchmarks/commands.py.
constexpr double other_seconds_a_sample = 2e-6;

double cost_of_joins(const Plan& plan, std::int64_t samples, std::int64_t baseline) {
  double seconds = 0;
  for (const Scale scale : plan.scales) {
    if (scale.window < plan.shortest_match) continue;
    const double step = std::max<std::int64_t>(scale.window / points_in_match, 1);
    const double others = std::min<double>((baseline > 0 ? baseline : samples) / step, plan.piece);
    // A join with itself measures each pair once for both of its windows.
    seconds += (samples + baseline) / step * seconds_a_window(baseline > 0 ? others : others / 2);
  }
  return seconds;
}

}  // namespace

double seconds_a_window(double others) { return 0.8e-6 + others / 3e9; }

Plan make_plan(std::int64_t samples, std::int64_t baseline, std::optional<double> seconds) {
  const std::int64_t reference = baseline > 0 ? baseline : samples;
  Plan plan{.shortest_match = shortest_match,
            .piece = seconds ? largest_piece : reference,
            .other_seconds = other_seconds_a_sample * (samples + baseline)};
  for (std::int64_t window = shortest_window;
       12 * window <= reference && 2 * window <= samples && window <= longest_window; window *= 2)
    plan.scales.push_back({window});
  while (seconds && cost_of_joins(plan, samples, baseline) > *seconds) {
    if (plan.piece > smallest_piece && plan.shortest_match >= points_in_match) {
      plan.piece /= 2;
    } else if (plan.shortest_match <= longest_skipped_match) {
      plan.shortest_match *= 2;
    } else {
      break;
    }
  }
  plan.join_seconds = cost_of_joins(plan, samples, baseline);
  plan.is_in_pieces =
      reference / std::max<std::int64_t>(plan.shortest_match / points_in_match, 1) > plan.piece;
  plan.skips_short_matches = plan.shortest_match > shortest_match;
  return plan;
}

}  // namespace kalta::detect
