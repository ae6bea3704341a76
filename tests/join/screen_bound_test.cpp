// The screen's bound and plan, which hold or fail with no GPU.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "backend/join/screen_plan.hpp"
#include "join/hard_series.hpp"
#include "kernels/join/launch.h"
#include "kernels/join/screen.h"

namespace kalta::testing {
namespace {

constexpr std::int32_t window = 64;
constexpr std::int32_t span = 6;
constexpr std::int32_t features = 64;

/// A stretch less its mean, as a length and a direction.
struct Centred {
  double norm = 0;
  Series unit;

  Centred(const Series& series, std::int64_t first, std::int64_t length) {
    const auto values = std::span(series).subspan(first, length);
    for (const double value : values) unit.push_back(value - values[0]);
    const double mean = std::reduce(unit.begin(), unit.end()) / static_cast<double>(length);
    for (double& value : unit) value -= mean;
    norm = std::sqrt(std::inner_product(unit.begin(), unit.end(), unit.begin(), 0.0));
    for (double& value : unit) value /= norm;
  }
};

double to_eleven_bits(double value) {
  int exponent = 0;
  const double fraction = std::frexp(value, &exponent);
  return std::ldexp(std::round(std::ldexp(fraction, 11)), exponent - 11);
}

double squared_distance(const Series& a, const Series& b, double (*round)(double) = nullptr) {
  double sum = 0;
  for (std::size_t k = 0; k < a.size(); ++k) {
    sum += std::pow(round != nullptr ? round(a[k]) - round(b[k]) : a[k] - b[k], 2);
  }
  return sum;
}

/// Whether a screen keeps the span from (i, j) on for the sake of its pair `step`, if that pair's
/// row needs a squared distance of `share` times the pair's own.
bool is_kept(const Series& series, std::int64_t i, std::int64_t j, std::int64_t step, double share,
             bool is_plain = false) {
  const Centred row_core(series, i + span - 1, window - span + 1);
  const Centred column_core(series, j + span - 1, window - span + 1);
  const Centred row(series, i + step, window);
  const Centred column(series, j + step, window);
  const double likeness = 1 - squared_distance(row_core.unit, column_core.unit, to_eleven_bits) / 2;
  EXPECT_GE(kernels::greatest_correlation(likeness, features),
            1 - squared_distance(row_core.unit, column_core.unit) / 2);

  if (is_plain) {
    const auto values = [&](std::int64_t first) {
      return Series(series.begin() + first + step, series.begin() + first + step + window);
    };
    const double cutoff = share * squared_distance(values(i), values(j));
    return likeness >=
           lower_plain_thresholds(kernels::highest_thresholds(), row_core.norm, cutoff, features)
               .alone;
  }
  const double cutoff = share * squared_distance(row.unit, column.unit);
  const kernels::CoreThresholds thresholds =
      lower_thresholds(kernels::highest_thresholds(), row_core.norm, row.norm, cutoff, features);
  const kernels::CoreThresholds partner =
      lower_thresholds(kernels::highest_thresholds(), column_core.norm, column.norm, -1, features);
  return likeness >= thresholds.alone &&
         likeness + thresholds.tangent * partner.tangent >= thresholds.together;
}

TEST(ScreenBound, KeepsEveryPairThatReachesItsCutoff) {
  Dice dice(11);
  for (int trial = 0; trial < 4000; ++trial) {
    // Two copies of one stretch, which differ by anything from rounding to the whole.
    Series series = trial % 2 == 0 ? dice.noise(window + span) : dice.walk(window + span);
    series[dice.between(0, span)] *= std::pow(3, dice.between(0, 6));
    const double apart = std::pow(2, dice.between(-24, 2));
    for (std::int64_t k = 0; k < window + span; ++k) {
      series.push_back(series[k] + apart * dice.normal());
    }
    series.back() += std::pow(3, dice.between(-3, 4));
    for (std::int64_t step = 0; step < span; ++step) {
      ASSERT_TRUE(is_kept(series, 1, window + span + 1, step, 1)) << trial << ", " << step;
      ASSERT_TRUE(is_kept(series, window + span + 1, 1, step, 1)) << trial << ", " << step;
      ASSERT_TRUE(is_kept(series, 1, window + span + 1, step, 1, true)) << trial << ", " << step;
    }
  }
}

TEST(ScreenBound, RulesOutPairsThatAreFarFromIt) {
  Dice dice(12);
  const Series series = dice.noise(2000);
  for (std::int64_t i = 0; i < 500; ++i) {
    EXPECT_FALSE(is_kept(series, i, 1000 + i, i % span, 0.25)) << i;
    EXPECT_FALSE(is_kept(series, i, 1000 + i, i % span, 0.1, true)) << i;
  }
}

/// How many pairs of a square of this size lie in exactly one span.
std::int64_t covered_once(const join::ScreenPlan& plan, std::int32_t size) {
  constexpr std::int32_t lead = kernels::LEAD_WINDOWS;
  const kernels::Screen screen{.span = plan.span()};
  std::vector<int> visits(static_cast<std::size_t>(size) * size);
  for (std::int32_t row = 0; row < plan.row_cores(lead + size); ++row) {
    for (std::int32_t column = 0; column < plan.column_cores(lead + size); ++column) {
      std::int32_t i = first_window(&screen, plan.row_stride, row) - lead;
      std::int32_t j = first_window(&screen, plan.column_stride, column) - lead;
      if (std::min(i, j) < -lead) return 0;
      for (std::int32_t step = 0; step < plan.span(); ++step, ++i, ++j) {
        if (std::min(i, j) >= 0 && std::max(i, j) < size) ++visits[i * size + j];
      }
    }
  }
  return std::ranges::count(visits, 1);
}

TEST(ScreenPlan, PutsEveryPairInExactlyOneSpan) {
  for (const std::int32_t length : {32, 100, 256, 700, 2048, 65'536}) {
    const std::vector<join::ScreenPlan> plans = join::plan_screens({length, 1, 0});
    EXPECT_GT(plans.size(), 1) << length;
    for (const join::ScreenPlan& plan : plans) {
      EXPECT_GT(plan.span(), 1);
      EXPECT_LE(plan.features, plans.front().features);
      EXPECT_EQ(covered_once(plan, 300), 300 * 300) << length;
    }
  }
}

TEST(ScreenPlan, IsNoneForOtherWindows) {
  EXPECT_TRUE(join::plan_screens({31, 1, 0}).empty());
  EXPECT_TRUE(join::plan_screens({65'537, 1, 0}).empty());
}

}  // namespace
}  // namespace kalta::testing
