#include "join/hard_series.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

namespace kalta::testing {
namespace {

constexpr double gap = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

/// `change(position, value)` for each value.
Series mapped(Series series, const std::function<double(std::int64_t, double)>& change) {
  for (std::int64_t i = 0; i < std::ssize(series); ++i) series[i] = change(i, series[i]);
  return series;
}

Series tiled(const Series& period, std::int64_t copies) {
  return mapped(Series(period.size() * copies),
                [&](std::int64_t i, double) { return period[i % period.size()]; });
}

void fill(Series& series, std::int64_t begin, std::int64_t end, double value) {
  std::fill(series.begin() + begin, series.begin() + end, value);
}

/// Variation that is small next to the level it rides on, and scales whose squares leave float64.
std::vector<HardCase> scale_cases(Dice& dice) {
  double ticks = 1.7e12;
  const double last_bit = std::nextafter(0.7, 1.0) - 0.7;
  constexpr std::array gains{1e170, 1.0, 1e-170};
  return {{"large_offset", mapped(dice.walk(3000), [](auto, double x) { return 1e10 + x; }), 100},
          {"integer_counter",
           mapped(Series(2500), [&](auto, auto) { return ticks += dice.between(995, 1005); }), 48},
          {"last_bit_jitter",
           mapped(dice.noise(2000),
                  [&](auto i, double x) {
                    return 0.7 + last_bit * dice.between(-2, 2) + (i < 600 ? x : 0);
                  }),
           32},
          {"tiny_amplitude", mapped(dice.walk(2000), [](auto, double x) { return 1e-10 * x; }), 64},
          {"extreme_range",
           mapped(dice.noise(2100), [&](auto i, double x) { return x * gains.at(i / 700); }), 40}};
}

/// Large values whose rounding error outlives them in a running sum.
std::vector<HardCase> loud_cases(Dice& dice) {
  constexpr std::array levels{0.0, 3e7, -1e7, 5e7, 0.0};
  return {
      {"lone_spike",
       mapped(dice.noise(4000),
              [](double i, double x) { return i == 700 ? 1e10 : std::sin(i / 13.7) + 0.2 * x; }),
       100},
      {"loud_then_quiet",
       mapped(dice.noise(3000), [](auto i, double x) { return x * (i < 1000 ? 1e5 : 1e-3); }), 64},
      {"level_steps",
       mapped(dice.noise(3000), [&](auto i, double x) { return x + levels.at(i / 600); }), 52},
      {"slow_decay",
       mapped(dice.noise(3000),
              [](double i, double x) {
                return 1e8 * std::exp(-i / 120) * (std::sin(i / 5.3) + 0.3 * x);
              }),
       80}};
}

std::vector<HardCase> hollow_cases(Dice& dice) {
  Series flat = mapped(dice.noise(2500), [](auto, double x) { return 40 * x; });
  fill(flat, 0, 90, 0.1);
  fill(flat, 800, 1100, 123.456);
  flat[950] += 1e-6;
  fill(flat, 2440, 2500, -1e3 / 3);

  Series gaps = mapped(dice.noise(2500), [](auto, double x) { return 1e7 + x; });
  gaps[0] = gaps[1200] = gap;
  gaps[400] = gaps[2499] = infinity;
  gaps[437] = -infinity;
  fill(gaps, 1700, 1850, gap);
  return {{"flat_stretches", flat, 60}, {"gaps_on_offset", gaps, 36}};
}

/// Identical windows, ties, near ties and coarse values.
std::vector<HardCase> tie_cases(Dice& dice) {
  Series copies = dice.noise(3000);
  const Series shape = dice.walk(200);
  for (const auto& [start, gain] : {std::pair(200, 1e4), {1100, 1.0}, {1900, 1e-4}, {2600, -1.0}}) {
    for (int k = 0; k < 200; ++k) copies[start + k] = gain * shape[k];
  }
  const Series loudness = mapped(Series(20), [&](auto, auto) {
    return std::pow(10.0, static_cast<double>(dice.between(-900, -500)) / 100);
  });
  return {
      {"scaled_copies", copies, 72},
      {"exact_repeats", tiled(dice.noise(83), 30), 100},
      {"near_ties",
       mapped(tiled(dice.noise(150), 20),
              [&](auto i, double x) { return x + loudness[i / 150] * dice.normal(); }),
       64},
      {"small_integers", mapped(Series(1000), [&](auto, auto) { return dice.between(0, 3); }), 3},
      {"float32_steps",
       mapped(dice.walk(3000),
              [](auto, double x) { return static_cast<float>(20'000 + 1e-3 * x); }),
       24}};
}

/// Middle rows with no neighbor, and neighbors just past the exclusion zone.
std::vector<HardCase> exclusion_cases(Dice& dice) {
  return {
      {"window_near_length", dice.walk(550), 400},
      {"exclusion_edge",
       mapped(Series(1500), [](double i, auto) { return std::pow(0.05 + 2.95 * i / 1499, 3.5); }),
       30}};
}

}  // namespace

Series Dice::noise(std::int64_t size) {
  return mapped(Series(size), [&](auto, auto) { return normal(); });
}

Series Dice::walk(std::int64_t size) {
  Series series = noise(size);
  std::partial_sum(series.begin(), series.end(), series.begin());
  return series;
}

const std::vector<HardCase>& hard_cases() {
  static const std::vector<HardCase> cases = [] {
    Dice dice(101);
    std::vector<HardCase> all;
    for (const auto& family : {scale_cases, loud_cases, hollow_cases, tie_cases, exclusion_cases}) {
      for (HardCase& hard : family(dice)) all.push_back(std::move(hard));
    }
    return all;
  }();
  return cases;
}

void add_fault(Series& series, int kind, std::int64_t start, std::int64_t length, Dice& dice) {
  const Series before = series;
  const double first = series[start];
  const double size = std::pow(10.0, dice.between(2, 12));
  const double extreme = std::pow(10.0, dice.between(-100, 100));
  const std::int64_t period = dice.between(2, 40);
  const std::int64_t source = dice.between(0, std::ssize(series) - length);
  for (std::int64_t k = 0; k < length && start + k < std::ssize(series); ++k) {
    const double x = series[start + k];
    const auto t = static_cast<double>(k);
    const std::array<double, fault_kinds> faults{
        k == 0 ? size : x,                                           // a spike
        x * size,                                                    // a loud stretch
        x / size,                                                    // a quiet one
        x + size,                                                    // a step in level
        std::fabs(x) < 1e30 ? x * extreme : x,                       // another order of magnitude
        first,                                                       // a stuck sensor
        k % period == 0 ? infinity : gap,                            // a gap
        before[source + k],                                          // an exact repeat
        before[source + k] * size + 1e-9 * size * dice.normal(),     // nearly a scaled copy
        before[start + k % period],                                  // a period
        std::round(x),                                               // coarse values
        x * size * std::exp(-30 * t / static_cast<double>(length)),  // a slow decay
    };
    series[start + k] = faults.at(kind);
  }
}

Series faulty_series(std::int64_t size, Dice& dice) {
  const std::int64_t base = dice.between(0, 2);
  Series series = base == 0 ? dice.walk(size) : dice.noise(size);
  if (base == 2)
    series = mapped(series, [](double i, double x) { return std::sin(i / 9) + x / 100; });
  for (std::int64_t faults = dice.between(1, 6); faults > 0; --faults) {
    const auto kind = static_cast<int>(dice.between(0, fault_kinds - 1));
    const std::int64_t start = dice.between(0, size - 1);
    add_fault(series, kind, start, dice.between(1, size / 8 + 1), dice);
  }
  return series;
}

}  // namespace kalta::testing
