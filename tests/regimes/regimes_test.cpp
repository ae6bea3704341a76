#include "regimes/regimes.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <functional>
#include <ostream>
#include <random>
#include <string>

#include "kalta/error.hpp"
#include "mining/signals.hpp"

namespace kalta::regimes {

void PrintTo(const Boundary& boundary, std::ostream* out) {
  *out << "change " << static_cast<int>(boundary.change) << " at " << boundary.sample
       << " of strength " << boundary.strength;
}

namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

using Values = std::vector<double>;
using Period = std::optional<std::int64_t>;

MATCHER_P3(IsChange, change, sample, tolerance, "") {
  return arg.change == change && std::abs(arg.sample - sample) <= tolerance && arg.strength > 0 &&
         arg.strength <= 1;
}

double wave(double time, double period) { return std::sin(2 * std::numbers::pi * time / period); }
double square(double time, double period) { return wave(time + 0.5, period) > 0 ? 0.64 : -0.64; }
double office(int hour) { return std::max(wave(hour, 24), 0.0) * (hour / 24 % 7 < 5 ? 1 : 0.3); }

/// `formula` of each sample's position and of standard normal noise.
Values generated(int size, const std::function<double(int, double)>& formula, unsigned seed = 1,
                 double memory = 0) {
  Values values = test::noise(size, seed, 1, memory);
  for (int i = 0; i < size; ++i) values[i] = formula(i, values[i]);
  return values;
}

std::vector<Boundary> found_in(Values values, Period period = {}, std::optional<double> seconds = 2,
                               const Execution& execution = {.threads = 1}) {
  double largest = 1;
  for (const double value : values) largest = std::fmax(largest, std::abs(value));
  for (double& value : values) value /= largest;
  return find_boundaries(values, period, seconds, execution);
}

struct Steady {
  std::string name;
  std::function<double(int, double)> formula;
  Period period;
  double memory = 0;
};

void PrintTo(const Steady& steady, std::ostream* out) { *out << steady.name; }

class SteadySeries : public ::testing::TestWithParam<Steady> {};

TEST_P(SteadySeries, SeldomHasAChange) {
  const Steady& steady = GetParam();
  int alarms = 0;
  for (int seed = 1; seed <= 6; ++seed) {
    const Values values = generated(700 + 200 * seed, steady.formula, seed, steady.memory);
    alarms += !found_in(values, steady.period).empty();
  }
  EXPECT_LE(alarms, 1);
}

double plain(int /*time*/, double noise) { return noise; }

INSTANTIATE_TEST_SUITE_P(
    Regimes, SteadySeries,
    ::testing::ValuesIn(std::vector<Steady>{
        {"WhiteNoise", plain},
        {"NoiseWithMemory", plain, {}, 0.9},
        {"RandomWalk", plain, {}, 1},
        {"HeavyTails", [](int, double e) { return e * e * e; }},
        {"RareCounts", [](int, double e) { return e > 1.5 ? 1.0 : 0.0; }},
        {"CleanCycle", [](int t, double) { return wave(t, 50); }, 50},
        {"CleanSawtooth", [](int t, double) { return t % 24; }, 24},
        {"FractionalPeriod", [](int t, double) { return square(t, 37.3); }, 37},
        {"NoisyCycle", [](int t, double e) { return wave(t, 50) + e / 4; }, 50},
        {"DayAndWeek", [](int t, double e) { return office(t) + e / 20; }, 24},
        {"ClockChange", [](int t, double e) { return office(t + (t > 500)) + e / 20; }, 24},
        {"Ramp", [](int t, double) { return 0.7 * t; }},
        {"Growth", [](int t, double) { return std::exp(t / 400.0); }},
        {"DriftingCycle", [](int t, double e) { return wave(t, 24) + t / 300.0 + e / 10; }, 24},
        {"Season", [](int t, double e) { return 10 * wave(t, 730) + e; }, {}, 0.5},
        {"Spike", [](int t, double e) { return wave(t, 50) + e / 10 + 20 * (t / 3 == 150); }, 50},
        {"Outage", [](int t, double e) { return t / 40 == 12 ? -3 : wave(t, 50) + e / 10; }, 50},
        {"RampAcrossAGap", [](int t, double e) { return t / 200 == 2 ? NAN : t / 50.0 + e; }},
    }),
    ::testing::PrintToStringParamName());

TEST(Regimes, AShapeThatFollowsTheSeasonIsNoChange) {
  const auto year = [](int t, double e) { return (2 + wave(t, 8760)) * (2 + wave(t, 24)) + e / 4; };
  EXPECT_THAT(found_in(generated(8760, year), 24), IsEmpty());
}

TEST(Regimes, AWalkUnderNoiseSeldomHasAChange) {
  int alarms = 0;
  for (int seed = 1; seed <= 30; ++seed) {
    const Values walk = test::noise(1500, 100 + seed, 1, 1);
    const auto noisy = [&](int t, double e) { return walk[t] + 6 * e; };
    alarms += !found_in(generated(1500, noisy, seed), {}, 0.01).empty();
  }
  EXPECT_LE(alarms, 1);
}

TEST(Regimes, AStepMustStandOutFromAWanderingBaseline) {
  int alarms = 0;
  for (int seed = 1; seed <= 20; ++seed) {
    const Values pushes = test::noise(4000, 200 + seed, 1, 0.99);
    double baseline = 0;
    Values values = generated(4000, [&](int t, double e) {
      baseline += (pushes[t] - baseline) / 20;
      return baseline + 6 * e;
    });
    alarms += !found_in(values, {}, 0.01).empty();
    for (int t = 2070; t < 4000; ++t) values[t] += 60;
    EXPECT_THAT(found_in(values, {}, 0.01), ::testing::Contains(IsChange(Change::level, 2070, 0)));
  }
  EXPECT_LE(alarms, 1);
}

TEST(Regimes, AGrowingCycleHasNoChangeNearItsEnd) {
  const auto growing = [](int t, double e) {
    return wave(t, 48) + 0.4 * wave(t + 4, 24) + t / 800.0 * wave(t, 16) + e / 200;
  };
  for (int seed = 1; seed <= 3; ++seed) {
    EXPECT_THAT(found_in(generated(2400, growing, seed), 16), IsEmpty());
  }
  // Removing the cycle carries some of the new noise into the cycle before.
  const auto noisier = [&](int t, double e) { return growing(t, t < 2260 ? e : 20 * e); };
  EXPECT_THAT(found_in(generated(2400, noisier), 16),
              ElementsAre(IsChange(Change::spread, 2260, 60)));
}

TEST(Regimes, GrowingNoiseOnACycleIsNoChange) {
  const auto growing = [](int t, double e) { return wave(t, 48) + e * (1 + t / 1000.0) / 20; };
  for (int seed = 1; seed <= 4; ++seed) {
    EXPECT_THAT(found_in(generated(4000, growing, seed), 48), IsEmpty());
  }
}

TEST(Regimes, ASeasonThatReshapesTheDayIsNoChangeAndHidesNone) {
  const auto year = [](int t, double e) {
    return wave(t, 24) + 0.6 * wave(t + 300, 3000) * wave(t, 12) + e / 50;
  };
  EXPECT_THAT(found_in(generated(4000, year), 24), IsEmpty());
  // A change that takes a few days is still one.
  const auto changed = [&](int t, double e) {
    return year(t, e) + 0.5 * std::clamp((t - 2000) / 72.0, 0.0, 1.0) * wave(t, 8);
  };
  EXPECT_THAT(found_in(generated(4000, changed), 24),
              ElementsAre(IsChange(Change::shape, 2036, 48)));
}

TEST(Regimes, FindsAStepInLevel) {
  EXPECT_THAT(found_in(generated(2000, [](int t, double e) { return e + 2 * (t >= 700); })),
              ElementsAre(IsChange(Change::level, 700, 4)));
  EXPECT_THAT(found_in(generated(100, [](int t, double e) { return e - 4 * (t >= 30); })),
              ElementsAre(IsChange(Change::level, 30, 1)));
  EXPECT_THAT(found_in(generated(500, [](int t, double) { return t >= 123; })),
              ElementsAre(IsChange(Change::level, 123, 0)));
}

TEST(Regimes, FindsAStepOnACycleARampOrAWalk) {
  const auto on_week = [](int t, double e) { return office(t) + e / 20 + 0.5 * (t >= 910); };
  EXPECT_THAT(found_in(generated(2000, on_week), 24), ElementsAre(IsChange(Change::level, 910, 2)));
  const auto on_ramp = [](int t, double e) { return t / 100.0 + e + 4 * (t >= 910); };
  EXPECT_THAT(found_in(generated(2000, on_ramp)), ElementsAre(IsChange(Change::level, 910, 2)));
  const auto on_walk = [](int t, double e) { return e + 60 * (t >= 410); };
  EXPECT_THAT(found_in(generated(1000, on_walk, 1, 1)),
              ElementsAre(IsChange(Change::level, 410, 0)));
}

TEST(Regimes, AHugeStepOrSpikeLeavesTheCyclesAroundItAlone) {
  const auto stepped = [](int t, double e) { return wave(t, 40) + e / 50 + 100 * (t >= 1289); };
  EXPECT_THAT(found_in(generated(2000, stepped), 40),
              ElementsAre(IsChange(Change::level, 1289, 0)));
  const auto spiked = [](int t, double e) { return wave(t, 40) + e / 50 + 5000 * (t == 900); };
  EXPECT_THAT(found_in(generated(2000, spiked), 40), IsEmpty());
}

TEST(Regimes, AShiftedStretchGivesTwoChanges) {
  const auto shifted = [](int t, double e) {
    return wave(t, 50) + e / 10 + (t >= 1210 && t < 1510);
  };
  EXPECT_THAT(found_in(generated(4000, shifted), 50),
              ElementsAre(IsChange(Change::level, 1210, 1), IsChange(Change::level, 1510, 1)));
}

TEST(Regimes, FindsAStepInSpread) {
  EXPECT_THAT(found_in(generated(2000, [](int t, double e) { return t < 800 ? e : 3 * e; })),
              ElementsAre(IsChange(Change::spread, 800, 8)));
  const auto calmer = [](int t, double e) { return wave(t, 50) + e * (t < 1230 ? 0.3 : 0.1); };
  EXPECT_THAT(found_in(generated(2000, calmer), 50),
              ElementsAre(IsChange(Change::spread, 1230, 8)));
  const auto taller = [](int t, double e) { return wave(t, 50) * (t < 1210 ? 1 : 2) + e / 50; };
  EXPECT_THAT(found_in(generated(2000, taller), 50),
              ElementsAre(IsChange(Change::spread, 1210, 3)));
}

TEST(Regimes, FindsABend) {
  const auto bent = [](int t, double e) { return e + std::max(t - 600, 0) / 20.0; };
  EXPECT_THAT(found_in(generated(1000, bent)), ElementsAre(IsChange(Change::trend, 600, 20)));
}

/// Sines and squares of the same mean size, by turns.
Values alternating(int size, int regime, double period) {
  return generated(size, [=](int t, double e) {
    return (t / regime % 2 == 0 ? wave(t, period) : square(t, period)) + e / 10;
  });
}

TEST(Regimes, FindsShapesThatRecur) {
  EXPECT_THAT(found_in(alternating(3600, 900, 40), 40),
              ElementsAre(IsChange(Change::shape, 900, 20), IsChange(Change::shape, 1800, 20),
                          IsChange(Change::shape, 2700, 20)));
}

TEST(Regimes, CountsTheSamplesOfGaps) {
  Values values = alternating(3000, 1800, 40);
  std::fill_n(values.begin(), 100, NAN);
  std::fill_n(values.begin() + 600, 333, NAN);
  EXPECT_THAT(found_in(values, 40), ElementsAre(IsChange(Change::shape, 1800, 20)));
  const auto sparse = [](int t, double e) { return t % 3 == 1 ? NAN : e + 4 * (t >= 900); };
  EXPECT_THAT(found_in(generated(2000, sparse)), ElementsAre(IsChange(Change::level, 900, 2)));
}

TEST(Regimes, PlacesChangesInALongSeriesOnLittleTime) {
  EXPECT_THAT(found_in(alternating(200'000, 123'400, 40), 40, 0.3),
              ElementsAre(IsChange(Change::shape, 123'400, 40)));
  EXPECT_THAT(found_in(alternating(200'000, 120'000, 5000), 5000, 0.3),
              ElementsAre(IsChange(Change::shape, 120'000, 2500)));
  const auto stepped = [](int t, double e) { return wave(t, 5000) + e / 10 + (t >= 77'777); };
  EXPECT_THAT(found_in(generated(200'000, stepped), 5000, 0.01),
              ElementsAre(IsChange(Change::level, 77'777, 1)));
}

TEST(Regimes, NeitherAnOffsetNorAWildReadingHidesAChange) {
  Values values = alternating(2000, 1200, 40);
  for (double& value : values) value = 0.5 + 1e-11 * value;
  values[300] = -1;
  EXPECT_THAT(found_in(values, 40), ElementsAre(IsChange(Change::shape, 1200, 20)));
}

TEST(Regimes, TakesAnyLengthGapsAndPeriod) {
  std::mt19937 random(1);
  for (int size = 0; size < 400; size += 1 + size / 8) {
    EXPECT_THAT(found_in(Values(size, 0.25), 4), IsEmpty());
    EXPECT_THAT(found_in(Values(size, NAN), 4), IsEmpty());
    for (const std::int64_t period : {1, 2, 3, 7, 50, 1000}) {
      const unsigned missing = random() % 10;
      const Values values = generated(size, [&](int t, double e) {
        return random() % 10 < missing ? NAN : e + 9 * (t > size / 2);
      });
      std::int64_t last = 0;
      for (const Boundary& boundary : found_in(values, period, std::nullopt)) {
        EXPECT_GT(boundary.sample, last);
        EXPECT_LT(boundary.sample, size);
        last = boundary.sample;
      }
    }
  }
}

TEST(Regimes, ThreadsDoNotMatter) {
  const Values values = alternating(6000, 2500, 40);
  EXPECT_EQ(::testing::PrintToString(found_in(values, 40, 0.1, {.threads = 1})),
            ::testing::PrintToString(found_in(values, 40, 0.1, {.threads = 3})));
}

TEST(Regimes, StopsOnRequestAndReportsNoProgress) {
  const Values values = alternating(1000, 500, 40);
  std::stop_source source;
  const Execution execution{.on_progress = [](const Progress&) { ADD_FAILURE(); },
                            .stop = source.get_token()};
  EXPECT_EQ(found_in(values, 40, 2, execution).size(), 1U);
  source.request_stop();
  EXPECT_THROW(found_in(values, 40, 2, execution), Cancelled);
}

TEST(Regimes, NominalTimeFollowsTheSizes) {
  EXPECT_EQ(nominal_seconds(0, 2), 0);
  EXPECT_LT(nominal_seconds(300, 2), 0.005);
  EXPECT_LT(nominal_seconds(100'000, 0.01), nominal_seconds(100'000, 2));
  EXPECT_LT(nominal_seconds(100'000, 2), nominal_seconds(100'000, std::nullopt));
  EXPECT_LT(nominal_seconds(1'000'000, 2), 2);
  EXPECT_LT(nominal_seconds(10'000'000, 2), 10 * nominal_seconds(1'000'000, 2));
}

}  // namespace
}  // namespace kalta::regimes
