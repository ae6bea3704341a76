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

TEST(Variogram, MatchesItsDefinitionAcrossGaps) {
  std::vector<double> values = noise(300, 1, 1, 0.9);
  std::fill_n(values.begin() + 40, 25, NAN);
  const std::vector<double> fast = mining::variogram(values, 100);
  for (std::size_t lag = 0; lag < fast.size(); ++lag) {
    double sum = 0;
    double pairs = 0;
    for (std::size_t i = 0; i + lag < values.size(); ++i) {
      const double difference = values[i + lag] - values[i];
      if (std::isnan(difference)) continue;
      sum += difference * difference;
      ++pairs;
    }
    EXPECT_NEAR(fast[lag], sum / pairs, 1e-9) << lag;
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
