#include "repeats/pattern.hpp"

#include <algorithm>
#include <span>

#include "repeats/shape.hpp"

namespace kalta::repeats {
namespace {

// The closest pair is sought among so many of the nearest occurrences.
constexpr std::int64_t contenders = 16;

// To the nearest peak, which halving the reach can miss by a sample or two.
Likeness climbed(const Shape& shape, std::int64_t start, std::int64_t most_steps) {
  Likeness best = shape.aligned(start, most_steps > 0 ? 2 : 1);
  for (std::int64_t step = 1; step < most_steps && best.start != start; ++step) {
    start = best.start;
    best = shape.aligned(start, 2);
  }
  return best;
}

void put_closest_first(const Signal& signal, Pattern& pattern) {
  const std::int64_t count = std::min(pattern.count(), contenders);
  std::int64_t first = 0;
  double best = -2;
  for (std::int64_t i = 0; i < count; ++i) {
    const Shape shape(signal, pattern.starts[i], pattern.length, {1, pattern.length});
    for (std::int64_t j = i + 1; j < count; ++j) {
      const double correlation = shape.correlation(pattern.starts[j]);
      if (correlation <= best) continue;
      first = i;
      best = correlation;
    }
  }
  std::swap(pattern.starts[0], pattern.starts[first]);
}

}  // namespace

double align_at_full_resolution(const Signal& signal, Pattern& pattern, std::int64_t step) {
  const std::int64_t length = pattern.length;
  const Shape rough(signal, pattern.starts[0], length, {step, length / step});
  for (std::int64_t& start : std::span(pattern.starts).subspan(1)) {
    start = rough.aligned(start, step).start;
  }
  put_closest_first(signal, pattern);

  const Shape exact(signal, pattern.starts[0], length, {1, length});
  std::vector<Likeness> others;
  for (const std::int64_t start : std::span(pattern.starts).subspan(1)) {
    others.push_back(climbed(exact, start, step - 1));
  }
  sort_by_likeness(others);
  for (std::size_t i = 0; i < others.size(); ++i) pattern.starts[i + 1] = others[i].start;
  return others.front().correlation;
}

}  // namespace kalta::repeats
