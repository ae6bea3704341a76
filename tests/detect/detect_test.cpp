// The parts of the detector against their definitions.

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "detect/blocks.hpp"
#include "detect/calibration.hpp"
#include "detect/incidents.hpp"
#include "detect/matches.hpp"
#include "detect/peaks.hpp"
#include "detect/predictor.hpp"
#include "detect/regression.hpp"
#include "detect/season.hpp"
#include "mining/signals.hpp"

namespace kalta::detect {
namespace {

using ::testing::ElementsAre;

std::vector<float> floats(const std::vector<double>& values) {
  return {values.begin(), values.end()};
}

double naive_median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double naive_pool(std::span<const float> window, Pool pool) {
  std::vector<double> readings;
  std::ranges::copy_if(window, std::back_inserter(readings),
                       [](float x) { return !std::isnan(x); });
  if (4 * readings.size() < 3 * window.size()) return NAN;
  if (pool == Pool::range) return std::ranges::max(readings) - std::ranges::min(readings);
  double sum = 0;
  for (const double x : readings) sum += pool == Pool::mean ? x : x * x;
  return pool == Pool::mean ? sum / readings.size() : std::sqrt(sum / readings.size());
}

TEST(Curves, AreMeansOverTheFourWindowsThatHoldEachCell) {
  std::vector<float> samples = floats(test::noise(1003, 1));
  samples[77] = NAN;
  std::fill_n(samples.begin() + 500, 20, NAN);
  const std::vector<Scale> scales{{8}, {16}, {64}};
  for (const Pool pool : {Pool::mean, Pool::root_mean_square, Pool::range}) {
    for (const Curve& curve : pooled(samples, pool, scales)) {
      const std::int64_t window = curve.scale.window;
      ASSERT_EQ(curve.values.size(), 1003 / (window / 4));
      for (std::int64_t cell = 0; cell < std::ssize(curve.values); ++cell) {
        double mean = 0;
        for (std::int64_t start = (cell - 3) * window / 4; start <= cell * window / 4;
             start += window / 4) {
          const bool fits = start >= 0 && start + window <= 1003;
          mean += fits ? naive_pool(std::span(samples).subspan(start, window), pool) / 4 : NAN;
        }
        ASSERT_THAT(curve.values[cell], testing::NanSensitiveFloatNear(mean, 1e-5))
            << window << ' ' << cell;
      }
    }
  }
}

TEST(Matches, AreTheNearestNormalisedWindowsBeyondAWindow) {
  const Series series{test::noise(400, 2, 1, 0.8)};
  const Subject subject(series, nullptr);
  const Plan plan = make_plan(400, 0, std::nullopt);
  const Execution execution{.device = "cpu"};
  runtime::Monitor monitor("test", execution, 1);
  const Matches matches = match_windows(subject.series, {16}, {subject, plan, execution, monitor});

  const auto shape = [&](std::int64_t start) {
    std::vector<double> window(&subject.series.detrended[start],
                               &subject.series.detrended[start] + 16);
    const double mean = std::accumulate(window.begin(), window.end(), 0.0) / 16;
    for (double& x : window) x -= mean;
    const double deviation =
        std::sqrt(std::inner_product(window.begin(), window.end(), window.begin(), 0.0) / 16);
    for (double& x : window) x /= deviation;
    return window;
  };
  ASSERT_EQ(matches.distance.size(), 385);
  for (std::int64_t i = 0; i < 385; i += 7) {
    double least = HUGE_VAL;
    const std::vector<double> own = shape(i);
    for (std::int64_t j = 0; j < 385; ++j) {
      const std::vector<double> other = shape(j);
      double squares = 0;
      for (int k = 0; k < 16; ++k) squares += std::pow(own[k] - other[k], 2);
      if (std::abs(i - j) > 16) least = std::min(least, std::sqrt(squares));
    }
    EXPECT_NEAR(matches.distance[i], least, 1e-4) << i;
  }
}

TEST(Predictor, RecoversTheShocksOfAnAutoregression) {
  const std::vector<double> shocks = test::noise(20'000, 3);
  std::vector<float> values(shocks.size());
  for (std::size_t i = 2; i < values.size(); ++i)
    values[i] = 1.2 * values[i - 1] - 0.5 * values[i - 2] + shocks[i];
  const Predictor predictor(values);
  EXPECT_NEAR(predictor.variance(), 1, 0.15);
  const Predictor::Errors errors = predictor.errors(values);
  double squares = 0;
  for (std::size_t i = 100; i < values.size(); ++i)
    squares += std::pow(errors.forward[i] - shocks[i], 2);
  EXPECT_LT(squares / values.size(), 0.05);

  values[5000] = values[4999] + 30;
  const std::vector<float> between = predictor.errors(values).between;
  EXPECT_EQ(std::ranges::max_element(between) - between.begin(), 5000);
  EXPECT_LT(std::abs(between[4999]) + std::abs(between[5001]), between[5000] / 2);
}

TEST(Season, IsTheMedianAtEachPhaseAndLeavesEachReadingOutOfItsOwn) {
  constexpr std::int64_t period = 12;
  const Series series{test::plus_sine(test::noise(7 * period, 4, 0.3), period)};
  const Season season(series, {.period = period});
  const std::vector<double> level = levelled(series, period);
  const std::vector<float> cycle = season.along(series, season.timing());
  for (std::int64_t i = 0; i < series.size(); ++i) {
    std::vector<double> all;
    std::vector<double> others;
    for (std::int64_t k = i % period; k < series.size(); k += period) {
      all.push_back(level[k]);
      if (k != i) others.push_back(level[k]);
    }
    EXPECT_NEAR(cycle[i], naive_median(all), 1e-6);
    EXPECT_NEAR(season.held_out()[i], naive_median(others), 1e-6);
  }
}

TEST(Season, FindsAFractionalPeriodAndKnowsWhenItSlips) {
  Series series{test::plus_sine(test::noise(5000, 5, 0.1), 48.38)};
  const double period = refine_period(series, 48);
  EXPECT_NEAR(period, 48.38, 0.005);
  const Season season(series, {.period = period});
  EXPECT_TRUE(season.is_kept_by(series, season.timing()));
  series.values.erase(series.values.begin() + 4000, series.values.begin() + 4010);
  EXPECT_FALSE(season.is_kept_by(series, season.timing()));
}

TEST(Blocks, DrawTheirLinePastFaultyOnes) {
  std::vector<double> values(200);
  for (int i = 0; i < 200; ++i) values[i] = 0.5 * i + (i >= 80 && i < 110 ? 1000 : 0);
  const Blocks blocks(values, 10);
  for (std::int64_t i = 0; i < 20; ++i)
    EXPECT_NEAR(blocks.line_at(i), 0.5 * (10.0 * i + 4.5), 1e-4) << i;
}

TEST(Regression, FindsTheFewColumnsThatMatterDespiteFaults) {
  std::vector<std::vector<float>> columns;
  for (unsigned seed = 0; seed < 7; ++seed) columns.push_back(floats(test::noise(1000, seed)));
  for (int i = 0; i < 1000; ++i) {
    columns[5][i] += columns[2][i];
    columns[0][i] =
        0.05F * columns[0][i] + 2 * columns[2][i] - 3 * columns[5][i] + (i < 50 ? 4 : 0);
  }
  const std::vector<std::size_t> candidates{0, 1, 2, 3, 4, 5, 6};
  const Regression found = regress(columns, 0, candidates, 99);
  ASSERT_EQ(found.terms.size(), 2);
  for (const auto [column, weight] : found.terms)
    EXPECT_NEAR(weight, column == 2 ? 2 : column == 5 ? -3 : 99, 0.02);
  EXPECT_NEAR(found.deviation, 0.05, 0.015);
  EXPECT_TRUE(regress(columns, 3, candidates, 99).terms.empty());
}

TEST(Peaks, CountASharpPlateauOnceAndASwellSeveralTimes) {
  std::vector<float> plateau(400);
  std::fill_n(plateau.begin() + 100, 150, 10);
  plateau[300] = 3;
  const Peaks peaks = find_peaks(plateau, {}, 3);
  EXPECT_THAT(peaks.heights, ElementsAre(10, 3, 0));
  EXPECT_EQ(peaks.episodes.front().start, 100);
  EXPECT_EQ(peaks.episodes.front().length, 150);

  std::vector<float> swell(400);
  for (int i = 0; i < 400; ++i) swell[i] = 10 * std::sin(i * std::numbers::pi / 400);
  EXPECT_NEAR(find_peaks(swell, {}, 2).heights[1], 5, 0.2);
}

TEST(Peaks, OfNormalNoiseAreWhereTheQuantilesSay) {
  for (const double z : {2.5, 3.0, 4.0, 5.0}) {
    const double share = std::erfc(z / std::numbers::sqrt2) / 2;
    EXPECT_NEAR(normal_peak(1, 1 / share) * 1.2816 / z, 1, 0.025) << z;
  }
}

TEST(Calibration, JudgesAValueByItselfAndMoreWarilyUnderAHeavyTail) {
  const Series series{test::noise(5000, 6)};
  Curve light{.values = floats(series.values), .resolution = 1e-3};
  Curve heavy = light;
  for (float& value : heavy.values) value *= std::abs(value * value);
  const Calibration of_light(light, series, /*may_hold_faults=*/false);
  const Calibration of_heavy(heavy, series, /*may_hold_faults=*/false);
  const double top = std::ranges::max(light.values);
  EXPECT_EQ(of_light.evidence(1), 0);
  EXPECT_EQ(of_light.evidence(NAN), 0);
  EXPECT_LT(of_light.evidence(top), 0.1);
  EXPECT_GT(of_light.evidence(2 * top), 2 * of_heavy.evidence(2 * std::pow(top, 3)));
  EXPECT_GT(of_light.evidence(20 * top), of_light.evidence(10 * top));
}

TEST(Incidents, JoinWhatStartsOrLastsTogetherAndNothingElse) {
  const auto sighting = [](std::int64_t channel, double begin, double end, double score) {
    return Sighting{channel, {.score = score}, begin, end};
  };
  const std::vector<Incident> incidents = gather_incidents(
      {sighting(0, 100, 900, 5), sighting(1, 150, 950, 4), sighting(2, 100, 102, 3),
       sighting(3, 500, 503, 9), sighting(4, 2000, 2100, 3)},
      2.5);
  std::vector<std::vector<std::int64_t>> channels;
  for (const Incident& incident : incidents) {
    channels.emplace_back();
    for (const Sighting& each : incident.sightings) channels.back().push_back(each.channel);
  }
  EXPECT_THAT(channels, ElementsAre(ElementsAre(3), ElementsAre(0, 1, 2), ElementsAre(4)));
}

}  // namespace
}  // namespace kalta::detect
