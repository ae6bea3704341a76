#include "detect/steps.hpp"

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "detect/robust.hpp"
#include "detect/runs.hpp"

namespace kalta::detect {
namespace {

// In usual changes. A random walk seldom gets half as far.
constexpr double least_step = 6;
constexpr std::size_t few_steps = 4;

/// A move from the block `before` to the block `after`.
struct Step {
  std::int64_t before;
  std::int64_t after;
  double size = 0;
};

// At either end the usual slope is known from one side only, so a bend would pass for a step.
bool continues_a_bend(const Step& step, const Blocks& blocks) {
  constexpr std::int64_t beside = 3;
  const bool is_first = step.before == 0;
  if (is_first == (step.after + 1 == blocks.size())) return false;
  const std::int64_t from = is_first ? step.after : step.before - beside;
  if (from < 0 || from + beside >= blocks.size()) return false;
  const double slope = blocks.slope(step.before, step.after);
  return blocks.slope(from, from + beside) / slope > 0.7;
}

std::vector<Step> steps_over(double leniency, const Blocks& blocks) {
  if (blocks.size() <= 2 * Blocks::in_line) return {};
  const std::vector<double> changes = blocks.changes();
  // A step that is small beside the series' own waveform is drift, however sharp it is.
  const double waveform = std::sqrt(std::max(square(blocks.swing) - square(blocks.jitter), 0.0));
  const double least_size =
      leniency * std::max({least_step * blocks.usual_change(changes), 2 * waveform, blocks.swing});
  const auto is_steep = [&](std::int64_t i, double sign, double cutoff) {
    // A series may wander far during a gap.
    return sign * changes[i] > cutoff * std::sqrt(blocks.apart(i - 1, i + 1) / 2);
  };
  std::vector<Step> steps;
  for (std::int64_t i = 1; i + 1 < blocks.size(); ++i) {
    const double sign = std::copysign(1.0, changes[i]);
    if (!is_steep(i, sign, least_size)) continue;
    Step step{i - 1, i + 1};
    while (step.after + 1 < blocks.size() && is_steep(step.after, sign, least_size / 2))
      ++step.after;
    const double drift = blocks.slope(i - 1, i + 1) - changes[i] / blocks.apart(i - 1, i + 1);
    step.size = blocks.rise(step.before, step.after, drift);
    i = step.after - 1;
    if (!continues_a_bend(step, blocks)) steps.push_back(step);
  }
  return steps;
}

// If `step` brings the series back to where it had mostly been, the gentler move that took it away.
std::optional<Step> departure_before(const Step& step, const Blocks& blocks) {
  std::vector<double> earlier(blocks.middles.begin(), blocks.middles.begin() + step.before + 1);
  const double usual = median_in_place(earlier);
  const auto away = [&](std::int64_t i) { return (usual - blocks.middles[i]) / step.size; };
  if (std::abs(away(step.after)) > 1.0 / 3 || away(step.before) < 0.5) return std::nullopt;
  Step departure{step.before, step.before, -step.size};
  for (; departure.before > 0 && away(departure.before) > 1.0 / 3; --departure.before) {
    if (away(departure.before) > 0.5) departure.after = departure.before;
  }
  // A longer climb is a trend, and its end the fault.
  return 4 * (step.before - departure.before) <= step.before ? std::optional(departure)
                                                             : std::nullopt;
}

// If only the return from a shift were seen, the healthy rows after it would get the blame. So a
// lone step vouches for a fainter one that cancels it.
std::vector<Step> find_steps(const Blocks& blocks) {
  constexpr double fainter = 0.6;
  std::vector<Step> steps = steps_over(1, blocks);
  if (steps.size() != 1) return steps;
  const Step lone = steps.front();
  std::optional<Step> mate;
  for (const Step& step : steps_over(fainter, blocks)) {
    if (-step.size / lone.size > (mate ? -mate->size / lone.size : fainter)) mate = step;
  }
  if (!mate) mate = departure_before(lone, blocks);
  if (mate) steps.insert(mate->before < lone.before ? steps.begin() : steps.end(), *mate);
  return steps;
}

/// Blocks between two steps.
struct Plateau {
  std::int64_t first;
  std::int64_t end;
  double offset;
  /// Whether it ends by drifting back, so that its blocks say nothing of the drift.
  bool fades = false;
};

// The first of the plateau's blocks that is back near the course of the block `origin`, or its end.
std::int64_t return_to(std::int64_t origin, const Plateau& plateau, const Blocks& blocks,
                       double trend, double near) {
  const auto is_back = [&](std::int64_t i) {
    return i >= plateau.end || std::abs(blocks.rise(origin, i, trend)) < near;
  };
  std::int64_t i = plateau.first;
  while (!(is_back(i) && is_back(i + 1) && is_back(i + 2))) ++i;
  return i;
}

std::vector<Plateau> plateaus_between(const std::vector<Step>& steps, const Blocks& blocks) {
  std::vector<double> slopes;
  for (std::int64_t i = 0; i + Blocks::in_line < blocks.size(); ++i)
    slopes.push_back(blocks.slope(i, i + Blocks::in_line));
  const double trend = median_in_place(slopes);
  std::vector<Plateau> plateaus{{0, steps.front().before + 1, 0}};
  // The offset that the series has mostly had so far, and its last block there.
  double usual = 0;
  std::int64_t origin = 0;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const double before = plateaus.back().offset;
    if (2 * plateaus.back().first < plateaus.back().end) usual = before;
    if (before == usual) origin = plateaus.back().end - 1;
    Plateau plateau{steps[i].after, i + 1 < steps.size() ? steps[i + 1].before + 1 : blocks.size(),
                    before + steps[i].size};
    // Between two steps there may be no whole block.
    if (plateau.first >= plateau.end) continue;
    if (before == usual && origin < steps[i].before)
      plateau.offset = usual + blocks.rise(origin, plateau.first, trend);
    // The sizes of a step and of its return never cancel exactly.
    const double near = std::abs(steps[i].size) / 3;
    const auto known = std::ranges::find_if(plateaus, [&](const Plateau& earlier) {
      return std::abs(earlier.offset - plateau.offset) < near;
    });
    if (known != plateaus.end()) plateau.offset = known->offset;
    const std::int64_t back =
        plateau.offset == usual ? plateau.end : return_to(origin, plateau, blocks, trend, near);
    if (back > plateau.first)
      plateaus.push_back({plateau.first, back, plateau.offset, back < plateau.end});
    if (back < plateau.end) plateaus.push_back({back, plateau.end, usual});
  }
  return plateaus;
}

double share_at(const std::vector<Plateau>& plateaus, double offset) {
  double blocks = 0;
  for (const Plateau& each : plateaus) blocks += each.offset == offset ? each.end - each.first : 0;
  return blocks / plateaus.back().end;
}

double home_offset(const std::vector<Plateau>& plateaus, const Blocks& blocks,
                   std::optional<double> home) {
  if (!home && share_at(plateaus, 0) >= 0.25) return 0;
  const auto remoteness = [&](const Plateau& plateau) {
    return !home ? -share_at(plateaus, plateau.offset)
                 : std::abs(blocks.middles[plateau.first] - *home);
  };
  return std::ranges::min(plateaus, {}, remoteness).offset;
}

// The sample at which the values pass from nearer `from` to nearer `to`.
std::int64_t crossing(std::span<const double> values, Run within, double from, double to) {
  std::int64_t best = within.start;
  std::int64_t lead = 0;
  std::int64_t greatest_lead = 0;
  for (std::int64_t i = within.start; i < within.end(); ++i) {
    if (std::isnan(values[i])) continue;
    lead += std::abs(values[i] - from) < std::abs(values[i] - to) ? 1 : -1;
    if (lead > greatest_lead) std::tie(best, greatest_lead) = std::pair(i + 1, lead);
  }
  return best;
}

}  // namespace

std::vector<float> undo_steps(std::span<const double> values, std::optional<double> home,
                              Blocks& blocks) {
  const std::vector<Step> steps = find_steps(blocks);
  if (steps.empty() || steps.size() > 4 * few_steps) return {};
  const std::vector<Plateau> plateaus = plateaus_between(steps, blocks);
  const double origin = home_offset(plateaus, blocks, home);
  // A machine that keeps switching between states has no single home.
  if (steps.size() > few_steps && share_at(plateaus, origin) < 0.6) return {};

  std::vector<float> displacement(values.size(), -origin);
  for (std::size_t i = 1; i < plateaus.size(); ++i) {
    const std::int64_t before = plateaus[i - 1].end - 1;
    const std::int64_t after = plateaus[i].first;
    const std::int64_t first = blocks.places[before] * blocks.length;
    const Run within{first, (blocks.places[after] + 1) * blocks.length - first};
    const std::int64_t start =
        crossing(values, within, blocks.middles[before], blocks.middles[after]);
    std::fill(displacement.begin() + start, displacement.end(), plateaus[i].offset - origin);
  }
  std::vector<std::int64_t> places;
  std::vector<double> middles;
  for (const Plateau& plateau : plateaus) {
    for (std::int64_t i = plateau.first; i < plateau.end && !plateau.fades; ++i) {
      places.push_back(blocks.places[i]);
      middles.push_back(blocks.middles[i] - plateau.offset + origin);
    }
  }
  blocks.places = std::move(places);
  blocks.middles = std::move(middles);
  return displacement;
}

}  // namespace kalta::detect
