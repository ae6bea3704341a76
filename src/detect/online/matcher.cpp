#include "detect/online/matcher.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace kalta::detect {
namespace {

// Every processor has vectors of this size, so the bits are the same on all.
using Floats = float __attribute__((vector_size(16)));
constexpr std::int64_t float_lanes = 4;
// It keeps the means from fading into numbers that are slow to multiply.
constexpr float least_square = 1e-30F;

template <class Value>
Value loaded(const float* place) {
  Value value;
  std::memcpy(&value, place, sizeof(value));
  return value;
}

template <class Value>
Value lesser(Value a, Value b) {
  return a < b ? a : b;
}

struct Comparison {
  const float* samples;
  std::array<float*, Matcher::scales> squares;
  std::array<float, Matcher::scales> weights;
  float sample;
  float largest_square;

  template <class Value>
  [[gnu::always_inline]] void update(std::int64_t i,
                                     std::array<Value, Matcher::scales>& least) const {
    const Value difference = loaded<Value>(samples + i) - sample;
    const Value square = lesser(difference * difference, Value{} + largest_square) + least_square;
#pragma GCC unroll 3
    for (int scale = 0; scale < Matcher::scales; ++scale) {
      const Value mean =
          loaded<Value>(squares[scale] + i) * (1 - weights[scale]) + square * weights[scale];
      std::memcpy(squares[scale] + i, &mean, sizeof(mean));
      least[scale] = lesser(least[scale], mean);
    }
  }

  // Returns each scale's least mean among those places.
  [[nodiscard]] std::array<float, Matcher::scales> run(std::int64_t begin, std::int64_t end) const {
    const Comparison own = *this;
    const Floats none = Floats{} + HUGE_VALF;
    std::array wide{none, none, none};
    std::array least{HUGE_VALF, HUGE_VALF, HUGE_VALF};
    for (; begin + float_lanes <= end; begin += float_lanes) own.update(begin, wide);
    for (; begin < end; ++begin) own.update(begin, least);
    for (int scale = 0; scale < Matcher::scales; ++scale)
      least[scale] =
          std::min({least[scale], wide[scale][0], wide[scale][1], wide[scale][2], wide[scale][3]});
    return least;
  }
};

}  // namespace

std::int64_t Matcher::length_of(int scale) const {
  return std::max<std::int64_t>(scale == 0 ? 0 : scale == 1 ? window_ / 4 : window_, 3);
}

Matcher::Distances Matcher::compare(float sample, float largest) {
  constexpr std::int64_t piece = 256;
  Comparison comparison{
      samples_.data() + newest_, {}, {}, sample, std::min(largest * largest, 1e36F)};
  for (int scale = 0; scale < scales; ++scale) {
    comparison.squares[scale] = squares_[scale].data();
    comparison.weights[scale] = 2.0F / (length_of(scale) + 1);
  }
  // A stretch must not match itself, so each scale starts at a lag of its own length.
  Distances least{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  std::int64_t best_piece = -1;
  for (std::int64_t begin = 0, end = 0; begin < size(); begin = end) {
    end = std::min(begin + piece, size());
    for (int scale = 0; scale < scales; ++scale) {
      if (begin < length_of(scale) - 1) end = std::min(end, length_of(scale) - 1);
    }
    const std::array<float, scales> own = comparison.run(begin, end);
    for (int scale = 0; scale < scales; ++scale) {
      if (begin < length_of(scale) - 1 || own[scale] >= least[scale]) continue;
      least[scale] = own[scale];
      if (scale == scales - 1) best_piece = begin;
    }
  }
  const std::vector<float>& longest = squares_.back();
  if (best_piece >= 0)
    best_lag_ =
        std::find(longest.begin() + best_piece, longest.end(), least.back()) - longest.begin() + 1;
  for (double& distance : least) distance = std::isfinite(distance) ? std::sqrt(distance) : NAN;
  return least;
}

void Matcher::remember(float sample) {
  constexpr std::int64_t room = 128;
  if (newest_ == 0) {
    std::vector<float> moved(room + size());
    std::copy_n(samples_.begin(), size(), moved.begin() + room);
    samples_ = std::move(moved);
    newest_ = room;
  }
  samples_[--newest_] = sample;
  if (size() == history_) return;
  // A new lag has no past of its own yet, so it takes its neighbor's.
  for (std::vector<float>& means : squares_) {
    if (means.size() == means.capacity())
      means.reserve(std::min<std::int64_t>(2 * means.size() + room, history_));
    means.push_back(means.empty() ? 0 : means.back());
  }
}

void Matcher::break_off() {
  for (std::vector<float>& means : squares_) std::ranges::fill(means, 0);
}

}  // namespace kalta::detect
