#include "detect/level.hpp"

#include <algorithm>
#include <cmath>

#include "detect/robust.hpp"
#include "detect/steps.hpp"

namespace kalta::detect {
namespace {

// Long blocks show a slight step, and measure it, better than short ones. If they show none, what
// the short ones found stands.
void undo_slight_steps(std::span<const double> values, std::optional<double> home, Blocks& blocks,
                       std::vector<float>& displacement) {
  constexpr std::int64_t long_blocks = 32;
  Blocks longer(values, std::max<std::int64_t>(
                            std::min(std::ssize(values) / long_blocks, 4 * blocks.length), 8));
  std::vector<float> slight = undo_steps(values, home, longer);
  if (slight.empty()) return;
  displacement = std::move(slight);
  std::vector<double> rest(values.size());
  std::ranges::transform(values, displacement, rest.begin(), std::minus());
  blocks = Blocks(rest, blocks.length);
}

}  // namespace

std::vector<float> through_blocks(std::vector<double> heights, std::int64_t block,
                                  std::int64_t size) {
  bridge_gaps(heights, std::ssize(heights));
  if (heights.size() == 1) heights.push_back(heights.front());
  std::vector<float> line(size);
  for (std::int64_t i = 0; i < size; ++i) {
    const double place = (i + 0.5) / block - 0.5;
    const auto left = std::min<std::int64_t>(std::max(place, 0.0), std::ssize(heights) - 2);
    line[i] = heights[left] + (place - left) * (heights[left + 1] - heights[left]);
  }
  return line;
}

Level follow_level(std::span<const double> values, std::int64_t block, Steps steps,
                   std::optional<double> home) {
  Blocks blocks(values, block);
  if (blocks.size() == 0) return {.drift = std::vector<float>(values.size(), home.value_or(0))};
  Level level{.usual_change = blocks.usual_change(blocks.changes())};
  if (steps != Steps::normal) {
    level.displacement = undo_steps(values, home, blocks);
    const auto is_plain = [&](float offset) { return std::abs(offset) > 10 * level.usual_change; };
    if (steps == Steps::faults && std::ranges::none_of(level.displacement, is_plain))
      undo_slight_steps(values, home, blocks, level.displacement);
  }

  std::vector<double> heights(std::max<std::int64_t>(std::ssize(values) / block, 1), NAN);
  for (std::int64_t i = 0; i < blocks.size(); ++i) heights[blocks.places[i]] = blocks.line_at(i);
  std::vector<double> moves;
  for (std::size_t i = Blocks::in_line; i < heights.size(); ++i)
    moves.push_back(heights[i] - heights[i - Blocks::in_line]);
  level.usual_wander = std::fmax(Sample(moves).deviation(0.98), 0);
  level.drift = through_blocks(std::move(heights), block, std::ssize(values));
  return level;
}

}  // namespace kalta::detect
