#include "kalta/window.hpp"

#include <gtest/gtest.h>

#include <array>

#include "kalta/error.hpp"
#include "mining/signals.hpp"
#include "mining/variogram.hpp"

namespace kalta {
namespace {

using test::noise;
using test::plus_sine;

double period_of(const std::vector<double>& values) {
  return static_cast<double>(choose_window(values).period.value_or(0));
}

/// A sharp wave, and a broad one of height `echo` at the share `delay` of a beat after it. The rate
/// varies by the share `wander` within a few beats.
std::vector<double> heartbeat(std::int64_t size, double period, double wander, double echo,
                              double delay, unsigned seed) {
  const double memory = 1 - 0.5 / period;
  const std::vector<double> rate = noise(size, seed, std::sqrt(1 - memory * memory), memory);
  std::vector<double> values = noise(size, seed + 100, 0.02);
  double phase = 0;
  const auto wave = [&](double at, double width) {
    return std::exp(-std::pow((phase - at) / width, 2));
  };
  for (std::int64_t i = 0; i < size; ++i) {
    phase = std::fmod(phase + (1 + wander * rate[i]) / period, 1);
    values[i] += wave(0.2, 0.015) + echo * wave(0.2 + delay, 0.05);
  }
  return values;
}

double naive_variogram(const std::vector<double>& values, std::size_t lag) {
  double sum = 0;
  double pairs = 0;
  for (std::size_t i = 0; i + lag < values.size(); ++i) {
    const double difference = values[i + lag] - values[i];
    if (std::isnan(difference)) continue;
    sum += difference * difference;
    ++pairs;
  }
  return sum / pairs;
}

TEST(Variogram, MatchesItsDefinitionAcrossGaps) {
  std::vector<double> values = noise(300, 1, 1, 0.9);
  std::fill_n(values.begin() + 40, 25, NAN);
  for (const std::int64_t lags : {1, 7, 64, 100, 200}) {
    const std::vector<double> fast = mining::variogram(values, lags);
    for (std::int64_t lag = 0; lag < lags; ++lag) {
      EXPECT_NEAR(fast[lag], naive_variogram(values, lag), 1e-9) << lag << " of " << lags;
    }
  }
}

TEST(Variogram, KeepsTheNoiseInLagsThatItAverages) {
  std::vector<double> values = plus_sine(noise(150'000, 1), 30'000);
  std::fill_n(values.begin() + 40'000, 5001, NAN);
  const std::vector<double> fast = mining::variogram(values, 70'000);
  for (const std::int64_t lag : {mining::exact_variogram_lags - 1, mining::exact_variogram_lags,
                                 std::int64_t{45'001}, std::int64_t{69'999}}) {
    EXPECT_NEAR(fast[lag], naive_variogram(values, lag), 0.03) << lag;
  }
}

TEST(ChooseWindow, FindsThePeriod) {
  for (const double period : {12.0, 50.0, 137.5, 800.0}) {
    EXPECT_NEAR(period_of(plus_sine(noise(5000, 2, 0.3), period)), period, period / 30);
  }
  EXPECT_NEAR(period_of(plus_sine(noise(5000, 2, 2), 60)), 60, 5);
}

TEST(ChooseWindow, PrefersTheFundamental) {
  const std::vector<double> days = plus_sine(noise(10'000, 3, 0.1), 48);
  EXPECT_EQ(period_of(plus_sine(days, 7 * 48, 0.5)), 48);
  EXPECT_EQ(period_of(plus_sine(days, 24)), 48);
}

TEST(ChooseWindow, PrefersAWanderingBeatToTheLagBetweenItsWaves) {
  unsigned seed = 0;
  for (const double period : {60.0, 200.0}) {
    for (const double wander : {0.02, 0.05, 0.1}) {
      for (const double echo : {0.3, 0.7}) {
        for (const double delay : {0.2, 0.3, 0.4}) {
          EXPECT_NEAR(period_of(heartbeat(10'000, period, wander, echo, delay, ++seed)), period,
                      2 * wander * period)
              << wander << ' ' << echo << ' ' << delay;
        }
      }
    }
  }
  EXPECT_NEAR(period_of(heartbeat(200'000, 200, 0.05, 0.3, 0.3, 1)), 200, 5);
}

TEST(ChooseWindow, KeepsTheDayWhenWeekendsDiffer) {
  std::vector<double> values = plus_sine(noise(5000, 7, 0.1), 24);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i / 24 % 7 >= 5) values[i] = 0.3 * values[i] - 1;
  }
  EXPECT_EQ(period_of(values), 24);
}

TEST(ChooseWindow, SeesThroughTrendGapsOutliersAndScale) {
  std::vector<double> values = plus_sine(noise(6000, 4, 0.1, 1), 70);
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = i % 500 < 90 ? NAN : (values[i] + 0.05 * i + 1e6) * 1e200;
  }
  values[3100] = 1e300;
  EXPECT_NEAR(period_of(values), 70, 1);
}

TEST(ChooseWindow, RepeatsAShortPeriod) {
  const WindowChoice choice = choose_window(plus_sine(noise(700, 5, 0.1), 7));
  EXPECT_EQ(choice.period, 7);
  EXPECT_EQ(choice.window, 14);
}

TEST(ChooseWindow, FindsNoPeriodInNoise) {
  int false_periods = 0;
  for (unsigned seed = 0; seed < 90; ++seed) {
    const WindowChoice choice =
        choose_window(noise(3000, seed, 1, std::array{0.0, 0.9, 1.0}[seed % 3]));
    false_periods += choice.period ? 1 : 0;
    EXPECT_TRUE(choice.period || (choice.window >= 32 && choice.window <= 256));
  }
  EXPECT_LE(false_periods, 2);
}

TEST(ChooseWindow, CopesWithConstantAndShortSeries) {
  EXPECT_EQ(choose_window(std::vector(1000, 7.0)).window, 32);
  EXPECT_EQ(choose_window(noise(8, 6)).window, 3);
  EXPECT_THROW(choose_window(noise(7, 6)), InvalidArgument);
  EXPECT_THROW(choose_window(std::vector(100, NAN)), InvalidArgument);
}

}  // namespace
}  // namespace kalta
