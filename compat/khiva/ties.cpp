#include "ties.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>
#include <vector>

namespace khiva {
namespace {

/// Pairs of windows times their length: a few milliseconds of direct sums.
constexpr double small_join = 1 << 22;
constexpr double tie_tolerance = 1e-9;

// A polynomial hash modulo a Mersenne prime. Modulo 2^64, regular series would collide.
constexpr std::uint64_t modulus = (std::uint64_t{1} << 61) - 1;
constexpr std::uint64_t base = 0x1a2f6d3c9e8b5471;

std::uint64_t multiply_add(std::uint64_t a, std::uint64_t b, std::uint64_t c) {
  return static_cast<std::uint64_t>((static_cast<__uint128_t>(a) * b + c) % modulus);
}

/// A number for each window that windows of one shape share, in linear time; 0 for constant ones.
/// A shape is the place and sign of its first step that is not 0, and the ratio of each later step
/// to the last such one before it.
std::vector<std::uint64_t> shapes_of(std::span<const double> x, std::int64_t window) {
  const std::int64_t steps = std::ssize(x) - 1;
  std::vector<std::uint64_t> prefix = {0};
  double scale = 1;
  for (std::int64_t t = 0; t < steps; ++t) {
    const double step = x[t + 1] - x[t];
    const std::uint64_t token = step == 0 ? 0 : std::bit_cast<std::uint64_t>(step / scale);
    // Folding keeps the sign and exponent from standing in for the lowest bits.
    prefix.push_back(multiply_add(prefix.back(), base, multiply_add(token >> 32, base / 3, token)));
    if (step != 0) scale = std::abs(step);
  }
  std::vector<std::uint64_t> power = {1};
  while (std::ssize(power) < window) power.push_back(multiply_add(power.back(), base, 0));

  std::vector<std::uint64_t> shapes(x.size() - window + 1);
  std::int64_t first = 0;
  for (std::int64_t i = 0; i < std::ssize(shapes); ++i) {
    const std::int64_t end = i + window - 1;
    first = std::max(first, i);
    while (first < end && x[first + 1] == x[first]) ++first;
    if (first == end) continue;
    const std::uint64_t rest =
        multiply_add(modulus - prefix[first + 1], power[end - first - 1], prefix[end]);
    shapes[i] = multiply_add(rest, base, 2 * (first - i) + (x[first + 1] > x[first] ? 1 : 2));
  }
  return shapes;
}

/// A window as its z-normalised values, which are zeros if it is constant.
class Normalised {
 public:
  explicit Normalised(std::span<const double> x) : x_(x) {
    const auto size = static_cast<double>(x.size());
    for (const double value : x) mean_ += (value - x[0]) / size;
    double square = 0;
    for (std::size_t t = 0; t < x.size(); ++t) square += (*this)[t] * (*this)[t];
    scale_ = square == 0 ? 0 : std::sqrt(size / square);
  }

  double operator[](std::size_t t) const { return (x_[t] - x_[0] - mean_) * scale_; }

  [[nodiscard]] bool is_within(double distance, const Normalised& other) const {
    double left = distance * distance;
    for (std::size_t t = 0; t < x_.size() && left >= 0; ++t) {
      left -= ((*this)[t] - other[t]) * ((*this)[t] - other[t]);
    }
    return left >= 0;
  }

 private:
  std::span<const double> x_;
  double mean_ = 0;
  double scale_ = 1;
};

class TieBreaker {
 public:
  TieBreaker(std::span<const double> reference, kalta::MatrixProfile& profile)
      : reference_(reference),
        profile_(profile),
        exclusion_(profile.exclusion.value_or(-1)),
        windows_(std::ssize(reference) - profile.window + 1) {}

  void search_directly(std::span<const double> query) {
    std::vector<Normalised> candidates;
    for (std::int64_t j = 0; j < windows_; ++j) {
      candidates.emplace_back(reference_.subspan(j, profile_.window));
    }
    for (std::int64_t i = 0; i < std::ssize(profile_.index); ++i) {
      const Normalised own(query.subspan(i, profile_.window));
      const double limit = profile_.distance[i] + tie_tolerance;
      std::int64_t& index = profile_.index[i];
      for (std::int64_t j = windows_ - 1; index >= 0 && j > index; --j) {
        if (std::abs(i - j) > exclusion_ && own.is_within(limit, candidates[j])) index = j;
      }
    }
  }

  void follow_repeats(std::span<const double> query) {
    const std::vector<std::uint64_t> own = shapes_of(query, profile_.window);
    const std::vector<std::uint64_t> shapes = shapes_of(reference_, profile_.window);
    Listing by_shape;
    Listing together;
    std::int64_t gap = -1;
    for (std::int64_t t = 0; t < std::ssize(reference_); ++t) {
      if (!std::isfinite(reference_[t])) gap = t;
      const std::int64_t j = t - profile_.window + 1;
      if (j <= gap) continue;
      by_shape.emplace_back(shapes[j], j);
      together.emplace_back(0, j);
    }
    std::ranges::sort(by_shape);
    for (std::int64_t i = 0; i < std::ssize(profile_.index); ++i) {
      std::int64_t& index = profile_.index[i];
      if (index < 0) continue;
      // A constant window without a constant neighbor is equally far from all.
      index = own[i] == 0 && shapes[index] != 0 ? last_admitted(together, 0, i)
                                                : last_admitted(by_shape, shapes[index], i);
    }
  }

 private:
  /// Sorted pairs of a shape and a window.
  using Listing = std::vector<std::pair<std::uint64_t, std::int64_t>>;

  /// The listing must have a window of that shape which `i` admits.
  [[nodiscard]] std::int64_t last_admitted(const Listing& listing, std::uint64_t shape,
                                           std::int64_t i) const {
    const auto last_before = [&](std::int64_t end) {
      return std::prev(std::ranges::lower_bound(listing, std::pair(shape, end)))->second;
    };
    const std::int64_t last = last_before(windows_);
    return std::abs(i - last) > exclusion_ ? last : last_before(i - exclusion_);
  }

  std::span<const double> reference_;
  kalta::MatrixProfile& profile_;
  std::int64_t exclusion_;
  std::int64_t windows_;
};

}  // namespace

void prefer_last_ties(std::span<const double> query, std::span<const double> reference,
                      kalta::MatrixProfile& profile) {
  const auto window = static_cast<double>(profile.window);
  const double work = static_cast<double>(profile.index.size()) *
                      (static_cast<double>(reference.size()) - window + 1) * window;
  TieBreaker breaker(reference, profile);
  if (work <= small_join) {
    breaker.search_directly(query);
  } else {
    breaker.follow_repeats(query);
  }
}

}  // namespace khiva
