#pragma once

// Inputs on which matrix-profile code goes wrong. All are the same on every run.

#include <cstdint>
#include <ostream>
#include <random>
#include <string>
#include <vector>

namespace kalta::testing {

using Series = std::vector<double>;

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  /// From `low` to `high`, both included.
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return std::uniform_int_distribution<std::int64_t>(low, high)(engine_);
  }
  double normal() { return normal_(engine_); }
  Series noise(std::int64_t size);
  Series walk(std::int64_t size);

 private:
  std::mt19937_64 engine_;
  std::normal_distribution<double> normal_;
};

struct HardCase {
  std::string name;
  Series series;
  std::int64_t window = 0;
};

inline std::ostream& operator<<(std::ostream& out, const HardCase& hard) {
  return out << hard.name;
}

/// Eighteen series of a few thousand points, each with one kind of trouble.
const std::vector<HardCase>& hard_cases();

inline constexpr int fault_kinds = 12;

/// Puts fault number `kind` into `length` points of a series from `start` on.
void add_fault(Series& series, int kind, std::int64_t start, std::int64_t length, Dice& dice);

/// Noise, a walk or a wave, with a few faults of any kind.
Series faulty_series(std::int64_t size, Dice& dice);

}  // namespace kalta::testing
