#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "mining/signals.hpp"
#include "regimes/crossings.hpp"
#include "regimes/cycle.hpp"
#include "regimes/running_sums.hpp"
#include "regimes/trace.hpp"

namespace kalta::regimes {
namespace {

/// Two scales of arcs among 400 samples, few of which pass over sample 170.
std::vector<Arcs> random_band(unsigned seed) {
  std::mt19937 random(seed);
  std::vector<Arcs> band(2);
  band[1].weight = 0.5;
  for (Arcs& arcs : band) {
    for (std::int64_t i = 0; i < 400; ++i) {
      for (std::int64_t j = i + 1; j < 400; ++j) {
        const bool crosses = i < 170 && j >= 170;
        if (random() % (crosses ? 300 : 100) == 0) arcs.list.push_back({i, j, 0});
      }
    }
  }
  return band;
}

TEST(Crossings, ThinnestCutMatchesCountingAtEveryCut) {
  for (unsigned seed = 1; seed <= 4; ++seed) {
    const std::vector<Arcs> band = random_band(seed);
    // The later seeds leave out the true cut.
    const Interval allowed{seed <= 2 ? 50 : 180, 330};
    std::map<double, std::int64_t> scores;
    for (std::int64_t cut = allowed.end - 1; cut >= allowed.first; --cut) {
      double crossing = 0;
      double left_ends = 0;
      double right_ends = 0;
      for (const Arcs& arcs : band) {
        for (const Arc& arc : arcs.list) {
          if (arc.earlier < 20 || arc.later >= 390) continue;
          if (arc.earlier < cut && arc.later >= cut) crossing += arcs.weight;
          for (const auto end : {arc.earlier, arc.later}) {
            (end < cut ? left_ends : right_ends) += arcs.weight;
          }
        }
      }
      const double by_chance = left_ends * right_ends / (left_ends + right_ends);
      scores[(1 - crossing / by_chance) * std::pow(by_chance, 0.25)] = cut;
    }
    EXPECT_EQ(thinnest_cut(band, {20, 390}, allowed), scores.rbegin()->second);
  }
}

TEST(Crossings, ExpectationMatchesSlidingEveryArc) {
  const std::vector<Arcs> band = random_band(5);
  constexpr int bins = 30;
  constexpr int bins_before = 12;
  double observed = 0;
  double expected = 0;
  std::map<std::pair<int, int>, double> counts;
  for (const Arcs& arcs : band) {
    for (const Arc& arc : arcs.list) {
      if (arc.earlier < 50 || arc.later >= 350) continue;
      const int from = static_cast<int>(arc.earlier - 50) / 10;
      const int lag = static_cast<int>(arc.later - 50) / 10 - from;
      counts[{from, lag}] += arcs.weight;
      if (arc.earlier < 170 && arc.later >= 170) observed += arcs.weight;
      for (int i = 0; i + lag < bins; ++i) {
        if (i < bins_before && i + lag >= bins_before) expected += arcs.weight / (bins - lag);
      }
    }
  }
  double variance = 0;
  for (int lag = 1; lag < bins; ++lag) {
    const double places = bins - lag;
    double sum = 0;
    double squares = 0;
    double drawn = 0;
    for (int i = 0; i + lag < bins; ++i) {
      sum += counts[{i, lag}];
      squares += std::pow(counts[{i, lag}], 2);
      drawn += i < bins_before && i + lag >= bins_before;
    }
    variance += drawn * (1 - drawn / places) * (squares / places - std::pow(sum / places, 2));
  }
  const Crossings crossings = count_crossings(band, {50, 350}, 170, bins);
  EXPECT_NEAR(crossings.observed, observed, 1e-9);
  EXPECT_NEAR(crossings.expected, expected, 1e-9);
  EXPECT_NEAR(crossings.variance, variance, 1e-9);
}

TEST(RunningSums, MeansMatchSummingTenths) {
  const std::vector<double> present = test::noise(50, 1);
  std::vector<double> values = present;
  values.insert(values.begin() + 20, 5, NAN);
  const RunningSums series(values, 0);
  ASSERT_EQ(series.size(), 50);
  for (const auto& [from, to] : {std::pair{0, 500}, {3, 7}, {187, 233}, {491, 500}}) {
    double sum = 0;
    for (int tenth = from; tenth < to; ++tenth) sum += present[tenth / 10];
    EXPECT_NEAR(series.mean(from / 10.0, to / 10.0), sum / (to - from), 1e-12);
  }
}

TEST(LineFit, DifferenceOfSumsMatchesTheResiduals) {
  Trace trace;
  for (const double value : test::noise(40, 2)) {
    const double time = std::pow(trace.size(), 1.2);
    trace.push_back({time, value + time / 10});
  }
  const LineFit tail = fit_line(trace, {}).without(fit_line(std::span(trace).first(15), {}));
  double sum = 0;
  double moment = 0;
  double squares = 0;
  for (const Point& point : std::span(trace).subspan(15)) {
    const double residual = point.value - tail.at(point.time);
    sum += residual;
    moment += residual * point.time;
    squares += residual * residual;
  }
  // These two conditions define the least-squares line.
  EXPECT_NEAR(sum, 0, 1e-9);
  EXPECT_NEAR(moment, 0, 1e-9);
  EXPECT_NEAR(tail.residual(), squares, 1e-9);
}

TEST(Cycle, RemovingItLeavesAStepWhole) {
  std::vector<double> values(600);
  for (int i = 0; i < 600; ++i) values[i] = i % 21 - 10 + (i >= 300 ? 5 : 0);
  const std::vector<double> rest = without_cycle(values, 21, {});
  for (int i = 0; i < 600; ++i) EXPECT_NEAR(rest[i], i >= 300 ? 5 : 0, 1e-9) << i;
}

TEST(Cycle, FindsTheWeekOfADay) {
  std::vector<double> values = test::plus_sine(test::noise(1000, 3, 0.05), 24);
  EXPECT_EQ(full_cycle(values, 24), 24);
  for (int i = 0; i < 1000; ++i) values[i] *= i / 24 % 7 < 5 ? 1 : 0.3;
  EXPECT_EQ(full_cycle(values, 24), 168);
  EXPECT_TRUE(is_week(values, 168));
  EXPECT_FALSE(is_week(test::plus_sine(test::noise(1000, 3, 0.05), 70), 70));
}

}  // namespace
}  // namespace kalta::regimes
