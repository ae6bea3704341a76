#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>
#include <vector>

namespace kalta::test {

/// x[i] = memory * x[i - 1] + a normal value: white noise for 0, and a random walk for 1.
inline std::vector<double> noise(std::int64_t size, unsigned seed, double deviation = 1,
                                 double memory = 0) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal(0, deviation);
  std::vector<double> values(size);
  double last = 0;
  for (double& value : values) value = last = memory * last + normal(random);
  return values;
}

inline std::vector<double> plus_sine(std::vector<double> values, double period, double height = 1) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] += height * std::sin(2 * std::numbers::pi * i / period);
  }
  return values;
}

}  // namespace kalta::test
