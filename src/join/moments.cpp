#include "join/moments.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace kalta::join {
namespace {

/// The first 26 bits, so that the product of two is exact.
double leading_bits(double value) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) >> 27 << 27);
}

/// What rounding took from `sum` = a + b (Knuth's TwoSum).
template <class T>
T lost_from(T sum, T a, T b) {
  const T part = sum - a;
  return (a - (sum - part)) + (b - part);
}

}  // namespace

inline void RollingMoments::Sums::add(Pair more_high, Pair more_low) {
  const Pair sum = high + more_high;
  low += lost_from(sum, high, more_high) + more_low;
  high = sum;
}

inline void RollingMoments::Sums::add(double value, double pivot, double scale) {
  const double difference = (value - pivot) * scale;
  const double head = leading_bits(difference);
  const double tail = (difference - head) + lost_from(value - pivot, value, -pivot) * scale;
  add(Pair{head, head * head}, Pair{tail, tail * (difference + head)});
}

void RollingMoments::choose_pivot(Run& run, const double* first, std::int64_t following) const {
  const double pivot = run.pivot = first[window_ - 1];
  const double scale = run.scale;
  const std::int64_t kept = std::min(window_, following);
  run.after = {};
  run.before.resize(kept);
  Sums sums;
  for (std::int64_t i = window_ - 1; i >= 0; --i) {
    sums.add(first[i], pivot, scale);
    if (i < kept) run.before[kept - 1 - i] = sums;
  }
}

[[gnu::always_inline]] inline RollingMoments::Sums RollingMoments::advance(
    Run& run, const double* first, std::int64_t following) const {
  if (run.before.empty() || run.call != calls_ - 1) choose_pivot(run, first, following);
  run.call = calls_;
  run.after.add(first[window_ - 1], run.pivot, run.scale);
  Sums sums = run.before.back();
  run.before.pop_back();
  sums.add(run.after.high, run.after.low);
  return sums;
}

// With a rough mean c and the rest r = total - window * c, the squared norm is
// squares - window * c^2 - 2 * c * r - r^2 / window. Only the first two cancel, and those are
// exact.
[[gnu::flatten]] Moments RollingMoments::next(const double* first, std::int64_t following) {
  Run* run = runs_.data();
  Sums sums = advance(*run, first, following);
  if (const double squares = sums.high[1]; !(squares > 0x1p-800 && squares < 0x1p900))
      [[unlikely]] {
    run = &runs_[squares <= 0x1p-800 ? 1 : 2];
    sums = advance(*run, first, following);
  }
  ++calls_;
  const double rough = leading_bits(sums.high[0] * share_);
  const double whole = rough * static_cast<double>(window_);
  const double rest = (sums.high[0] - whole) + sums.low[0];
  const double head = leading_bits(whole);
  const double square = (sums.high[1] - rough * head) +
                        (sums.low[1] - rough * (whole - head) - rest * (2 * rough + rest * share_));
  const double unit = run == runs_.data() ? 1 : 1 / run->scale;
  return {((run->pivot - first[0]) + rough * unit) + rest * share_ * unit,
          std::sqrt(square) * unit};
}

[[gnu::flatten]] void RollingMoments::fill(const double* first, std::int64_t count, double* mean,
                                           double* norm) {
  for (std::int64_t i = 0; i < count; ++i) {
    const Moments moments = next(first + i, count - i);
    mean[i] = moments.mean;
    norm[i] = moments.norm;
  }
}

}  // namespace kalta::join
