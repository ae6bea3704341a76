#include "repeats/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/operation.hpp"
#include "repeats/significance.hpp"

namespace kalta::repeats {
namespace {

// Measured on one Zen 5 core, on the four benchmark series.
constexpr double seconds_a_window = 0.85e-6;
constexpr double growth_seconds_a_sample = 0.5e-6;
constexpr double seconds_a_surrogate_sample = 1.8e-6;
double seconds_a_pair(Grain grain) { return (1 + grain.count / 600.0) / 7.5e9; }

// Averaging a window of a given length down to fewer samples would blur its shape.
constexpr std::int64_t fewest_means_in_window = 64;
constexpr std::int64_t shortest_piece = 4096;
constexpr std::int64_t shortest_rung = 8;

bool has_room_for_pair(std::int64_t samples, std::int64_t length) {
  return length >= 3 && length <= detail::Operation::longest_window &&
         samples - length > exclusion_for(length);
}

JoinPlan in_pieces(JoinPlan join, double seconds) {
  const auto windows = static_cast<double>(join.windows);
  const double affordable = 2 * (seconds / windows - seconds_a_window) / seconds_a_pair(join.grain);
  const auto least = static_cast<double>(std::max(shortest_piece, 64 * join.grain.count));
  join.pieces = std::llround(std::ceil(windows / std::clamp(affordable, least, least + windows)));
  return join;
}

// Coarser first, and in pieces only if that is not enough.
JoinPlan within(std::int64_t samples, std::int64_t length, double seconds) {
  JoinPlan join = JoinPlan::whole(samples, length, 1);
  const std::int64_t widest = length / fewest_means_in_window;
  while (join.seconds() > seconds && join.grain.step < widest) {
    join = JoinPlan::whole(samples, length, join.grain.step + 1);
  }
  return in_pieces(join, seconds);
}

// What a rung leaves of its share goes to the finer ones, which cost more.
std::vector<JoinPlan> ladder_within(std::int64_t samples, double seconds, double most_windows) {
  std::vector<JoinPlan> ladder;
  const std::int64_t first = std::min(means_in_pattern, std::max(samples / 8, shortest_rung));
  for (std::int64_t length = first; 3 * length <= samples; length *= 2) {
    const JoinPlan rung = JoinPlan::whole(samples, length, pattern_grain(length).step);
    if (rung.windows <= most_windows) ladder.insert(ladder.begin(), rung);
  }
  double windows = 0;
  for (const JoinPlan& rung : ladder) windows += rung.windows;
  double spare = seconds - windows * seconds_a_window;
  double left = ladder.size();
  for (JoinPlan& rung : ladder) {
    const double unavoidable = rung.windows * seconds_a_window;
    rung = in_pieces(rung, unavoidable + spare / left--);
    if (std::isfinite(spare)) spare -= rung.seconds() - unavoidable;
  }
  return ladder;
}

void note_shortcuts(Plan& plan) {
  if (plan.fixed && plan.fixed->grain.step > 1) {
    plan.notes.push_back(
        fmt::format("To save time, motifs of {} samples were sought in means of {} samples, and "
                    "then aligned at full resolution. --full uses every sample.",
                    plan.fixed->length, plan.fixed->grain.step));
  }
  std::vector<JoinPlan> joins = plan.ladder;
  if (plan.fixed) joins.push_back(*plan.fixed);
  std::int64_t longest = 0;
  std::int64_t piece = INT64_MAX;
  for (const JoinPlan& join : joins) {
    if (join.pieces == 1) continue;
    longest = std::max(longest, join.length);
    piece = std::min(piece, join.windows / join.pieces * join.grain.step);
  }
  if (longest > 0) {
    plan.notes.push_back(
        fmt::format("To save time, the first pair of a motif of up to {} samples was sought within "
                    "pieces of {} samples or more. --full compares all.",
                    longest, piece));
  }
  if (!plan.ladder.empty() && plan.ladder.back().grain.step > 1) {
    plan.notes.push_back(
        fmt::format("To save time, motifs of under {} samples were not sought. --full seeks them.",
                    plan.ladder.back().length));
  }
}

}  // namespace

JoinPlan JoinPlan::whole(std::int64_t samples, std::int64_t length, std::int64_t step) {
  return {length, {step, length / step}, samples / step - length / step + 1};
}

double JoinPlan::seconds() const {
  return windows * (seconds_a_window + seconds_a_pair(grain) * windows / (2.0 * pieces));
}

double Plan::seconds() const {
  double sum = (fixed ? fixed->seconds() : 0) + growth_seconds + surrogate_seconds;
  for (const JoinPlan& rung : ladder) sum += rung.seconds();
  return sum;
}

Plan make_plan(std::int64_t samples, const Request& request) {
  Plan plan;
  if (request.top <= 0) return plan;
  const double allowed = request.seconds.value_or(HUGE_VAL);
  // The joins' share of the time is less for a series that the rest of a scan is soon done with.
  const double share = std::clamp(std::sqrt(samples / 5e6), 0.13, 0.6);
  const double seconds = share * allowed;
  if (request.length) {
    if (!has_room_for_pair(samples, *request.length)) return plan;
    plan.fixed = within(samples, *request.length, std::min(share + 0.12, 0.6) * allowed);
  } else {
    if (request.period && has_room_for_pair(samples, *request.period)) {
      plan.fixed = within(samples, *request.period, seconds / 5);
    }
    // A rung over so many windows would take the time, and much memory, however small its pieces.
    const double most_windows = std::max(allowed, 4.0) * (1 << 18);
    plan.ladder =
        ladder_within(samples, seconds - (plan.fixed ? plan.fixed->seconds() : 0), most_windows);
    plan.growth_seconds = growth_seconds_a_sample * samples;
  }
  plan.surrogate_seconds =
      seconds_a_surrogate_sample * request.surrogates * std::min(samples, longest_excerpt) *
      (request.length ? 1 : std::sqrt(std::min<std::int64_t>(request.top, 64)));
  note_shortcuts(plan);
  return plan;
}

}  // namespace kalta::repeats
