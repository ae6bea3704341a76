#include "repeats/repeats.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include "kalta/error.hpp"
#include "kalta/motifs.hpp"
#include "mining/signals.hpp"

namespace kalta::repeats {
namespace {

using test::noise;
using test::plus_sine;
using testing::Contains;
using testing::HasSubstr;
using Values = std::vector<double>;
using Starts = std::vector<std::int64_t>;

Repeats find(const Values& values, const Request& request = {}) {
  return find_repeats(values, request, {.device = "cpu", .threads = 1});
}

double naive_correlation(const Values& values, std::int64_t a, std::int64_t b,
                         std::int64_t length) {
  long double mean_a = 0;
  long double mean_b = 0;
  for (std::int64_t i = 0; i < length; ++i) {
    mean_a += values[a + i];
    mean_b += values[b + i];
  }
  long double aa = 0;
  long double ab = 0;
  long double bb = 0;
  for (std::int64_t i = 0; i < length; ++i) {
    const long double x = values[a + i] - mean_a / length;
    const long double y = values[b + i] - mean_b / length;
    aa += x * x;
    ab += x * y;
    bb += y * y;
  }
  return static_cast<double>(ab / std::sqrt(aa * bb));
}

/// A chirp with a little noise of its own takes the place of the values at each start.
Values with_chirps(Values values, std::int64_t length, const Starts& starts) {
  for (const std::int64_t start : starts) {
    const Values own = noise(length, start, 0.02);
    for (std::int64_t i = 0; i < length; ++i) {
      const double at = static_cast<double>(i) / length;
      values[start + i] = values[start - 1] + own[i] + 0.3 * std::sin(9 * at + 19 * at * at);
    }
  }
  return values;
}

/// Whether the motif has one occurrence for each start, which overlaps it by 70% of their union.
bool is_at(const Repeat& motif, std::int64_t length, const Starts& starts) {
  return motif.starts.size() == starts.size() &&
         std::all_of(starts.begin(), starts.end(), [&](std::int64_t a) {
           return std::any_of(motif.starts.begin(), motif.starts.end(), [&](std::int64_t b) {
             const std::int64_t shared = std::min(a + length, b + motif.length) - std::max(a, b);
             return shared >= 0.7 * (length + motif.length - shared);
           });
         });
}

void expect_sound(const Values& values, const Repeats& found) {
  for (const Repeat& motif : found.motifs) {
    ASSERT_GE(motif.starts.size(), 2);
    double last = 1;
    for (const std::int64_t start : motif.starts) {
      ASSERT_TRUE(start >= 0 && start + motif.length <= std::ssize(values));
      const double correlation = naive_correlation(values, motif.starts[0], start, motif.length);
      ASSERT_LE(correlation, last + 1e-9);
      last = correlation;
    }
    EXPECT_NEAR(motif.correlation,
                naive_correlation(values, motif.starts[0], motif.starts[1], motif.length), 1e-9);
    Starts in_order = motif.starts;
    std::ranges::sort(in_order);
    for (std::size_t i = 1; i < in_order.size(); ++i) {
      EXPECT_GT(in_order[i] - in_order[i - 1], motif.length / 2);
    }
  }
}

TEST(Repeats, FindsAPatternAtItsOwnLengthInAnyBackground) {
  for (const std::int64_t length : {40, 170, 900}) {
    const std::int64_t size = std::max<std::int64_t>(2000, 14 * length);
    const Starts starts{size / 13, size / 3, size / 2 + 7, 5 * size / 6};
    const std::array<std::pair<Values, Request>, 3> backgrounds{
        {{noise(size, 1, 0.2), {}},
         {noise(size, 2, 0.5 / std::sqrt(length), 0.999), {}},
         {plus_sine(noise(size, 3, 0.02), 57, 0.2), {.period = 57}}}};
    for (auto [background, request] : backgrounds) {
      const Values values = with_chirps(background, length, starts);
      request.top = 1;
      const Repeats found = find(values, request);
      expect_sound(values, found);
      EXPECT_TRUE(is_at(found.motifs.at(0), length, starts))
          << length << " came out as " << found.motifs[0].length;
      EXPECT_EQ(found.motifs[0].p_value, 0.05);
    }
  }
}

TEST(Repeats, GrowsACopyOfNoiseThatMeansWouldBlur) {
  Values values = noise(6000, 4, 0.2);
  std::copy_n(values.begin() + 500, 1100, values.begin() + 3777);
  EXPECT_TRUE(is_at(find(values, {.surrogates = 0}).motifs.at(0), 1100, {500, 3777}));
}

TEST(Repeats, GivesEachPatternItsOwnLengthAndNoStretchTwice) {
  const Starts long_ones{300, 2500, 5000};
  Values values = with_chirps(noise(7000, 5, 0.2), 600, long_ones);
  const Starts short_ones{1200, 1900, 3700, 6200};
  for (const std::int64_t start : short_ones) {
    std::ranges::copy(noise(60, 6, 0.2), values.begin() + start);
  }
  const std::vector<Repeat> motifs = find(values, {.top = 5}).motifs;
  const auto count_of = [&](auto test) {
    return std::count_if(motifs.begin(), motifs.end(), test);
  };
  EXPECT_EQ(count_of([&](const Repeat& motif) { return is_at(motif, 600, long_ones); }), 1);
  EXPECT_EQ(count_of([&](const Repeat& motif) { return is_at(motif, 60, short_ones); }), 1);
  EXPECT_EQ(count_of([](const Repeat& motif) { return motif.p_value <= 0.05; }), 2);
}

TEST(Repeats, PutsTheCycleOfAPeriodicSeriesFirst) {
  for (const double deviation : {0.0, 0.02, 0.1}) {
    const Values values = plus_sine(noise(4000, 7, 1), 50, 0.5 / (deviation + 1e-12));
    const Repeats found = find(values, {.period = 50});
    expect_sound(values, found);
    EXPECT_EQ(found.motifs.at(0).length, 50);
    EXPECT_GT(found.motifs[0].starts.size(), 70);
    EXPECT_LT(found.motifs[0].p_value.value(), 1);
  }
}

TEST(Repeats, AGivenLengthHasTheMotifsOfTheProfile) {
  const Values values = noise(1500, 8, 0.01, 1);
  const std::vector<Motif> expected = motifs(values, matrix_profile(values, 40, {.exclusion = 29}));
  const Repeats found = find(values, {.length = 40, .surrogates = 0});
  expect_sound(values, found);
  ASSERT_EQ(found.motifs.size(), expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i) {
    Starts starts;
    for (const Occurrence& each : expected[i].occurrences) starts.push_back(each.start);
    EXPECT_THAT(found.motifs[i].starts, testing::UnorderedElementsAreArray(starts));
    EXPECT_FALSE(found.motifs[i].p_value);
  }
  EXPECT_TRUE(found.notes.empty());
}

TEST(Repeats, APlantedPairOfAGivenLengthIsSignificant) {
  for (const std::int64_t size : {1500, 9000}) {
    Values values = noise(size, 9, 0.2);
    for (int i = 0; i < 40; ++i) values[size - 100 + i] = values[100 + i] + values[200 + i] / 5;
    const std::vector<Repeat> motifs = find(values, {.length = 32, .top = 2}).motifs;
    EXPECT_EQ(motifs.at(0).starts[1] - motifs[0].starts[0], size - 200);
    EXPECT_EQ(motifs[0].p_value, 0.05);
    EXPECT_GT(motifs.at(1).p_value, 0.05);
  }
}

TEST(Repeats, NoiseSeldomHasASignificantMotif) {
  for (const std::optional<std::int64_t> length : {std::optional<std::int64_t>(), {24}}) {
    int alarms = 0;
    for (unsigned seed = 0; seed < 45; ++seed) {
      const Values values = noise(400, seed, 0.02, std::array{0.0, 0.9, 1.0}[seed % 3]);
      const std::vector<Repeat> motifs = find(values, {.length = length}).motifs;
      alarms += std::any_of(motifs.begin(), motifs.end(),
                            [](const Repeat& motif) { return motif.p_value.value() <= 0.05; });
    }
    EXPECT_LE(alarms, 5);
  }
}

TEST(Repeats, KeepsGapsAndStuckRunsOutAndSeesATinySignalOnAnOffset) {
  const Starts starts{200, 1500, 3300};
  Values values = with_chirps(noise(4000, 10, 0.2), 150, starts);
  for (double& value : values) value = 0.9 + 1e-9 * value;
  std::fill_n(values.begin() + 600, 70, NAN);
  std::fill_n(values.begin() + 900, 400, 0.9);
  std::fill_n(values.begin() + 2200, 400, 0.9);
  for (const Request& request : {Request{}, Request{.length = 150}}) {
    const Repeats found = find(values, request);
    expect_sound(values, found);
    EXPECT_TRUE(is_at(found.motifs.at(0), 150, starts));
  }
}

TEST(Repeats, UnfitDataHasNoMotifsAndThrowsNothing) {
  const std::array requests{Request{.surrogates = 2}, Request{.length = 3, .surrogates = 2},
                            Request{.length = 30, .surrogates = 2, .seconds = 1e-9},
                            Request{.period = 12, .surrogates = 1, .seconds = 1e-9}};
  for (const Request& request : requests) {
    for (const Values& values : {Values(), Values(500, 0.5), Values(500, NAN)}) {
      EXPECT_TRUE(find(values, request).motifs.empty());
    }
    for (unsigned size = 1; size < 220; size += 1 + size / 20) {
      Values values = noise(size, size, 0.05, 0.9);
      expect_sound(values, find(values, request));
      for (std::size_t i = size % 7; i < size; i += 1 + size % 41) values[i] = NAN;
      expect_sound(values, find(values, request));
    }
  }
  EXPECT_TRUE(find(noise(100, 1, 0.2), {.length = INT64_MAX}).motifs.empty());
  EXPECT_TRUE(find(noise(500, 1, 0.2), {.top = 0}).motifs.empty());
}

TEST(Repeats, ShortcutsAreNotedAndKeepTheFullResolution) {
  const Starts starts{1001, 4003, 25'007};
  const Values values = with_chirps(noise(30'000, 11, 0.2), 192, starts);
  const auto hurried = [&](std::optional<std::int64_t> length, double seconds) {
    const Repeats found = find(values, {.length = length, .surrogates = 0, .seconds = seconds});
    expect_sound(values, found);
    const Repeat& motif = found.motifs.at(0);
    EXPECT_TRUE(is_at(motif, 192, starts));
    for (const std::int64_t shift : {-1, 1}) {
      EXPECT_LT(naive_correlation(values, motif.starts[0], motif.starts[1] + shift, motif.length),
                motif.correlation);
    }
    return found.notes;
  };
  EXPECT_THAT(hurried(192, 0.08), testing::ElementsAre(HasSubstr("means of 3 samples")));
  EXPECT_THAT(hurried(192, 1e-4), Contains(HasSubstr("pieces of")));
  EXPECT_THAT(hurried(std::nullopt, 1e-4), Contains(HasSubstr("--full")));
}

TEST(Repeats, TheAnswerIsTheSameOnAnyThreads) {
  const Values values = with_chirps(plus_sine(noise(9000, 12, 0.02), 61, 0.2), 300, {700, 5100});
  const Request request{.period = 61, .surrogates = 5, .seconds = 0.05};
  const Repeats one = find(values, request);
  const Repeats many = find_repeats(values, request, {.threads = 3});
  ASSERT_EQ(one.motifs.size(), many.motifs.size());
  for (std::size_t i = 0; i < one.motifs.size(); ++i) {
    EXPECT_EQ(one.motifs[i].starts, many.motifs[i].starts);
    EXPECT_EQ(one.motifs[i].correlation, many.motifs[i].correlation);
    EXPECT_EQ(one.motifs[i].p_value, many.motifs[i].p_value);
  }
}

TEST(Repeats, ReportsProgressAndStops) {
  const Values values = noise(5000, 13, 0.2);
  Values fractions;
  find_repeats(values, {}, {.on_progress = [&](const Progress& progress) {
                 fractions.push_back(progress.fraction);
               }});
  EXPECT_TRUE(std::ranges::is_sorted(fractions));
  EXPECT_EQ(fractions.back(), 1);

  std::stop_source source;
  source.request_stop();
  EXPECT_THROW(find_repeats(values, {}, {.stop = source.get_token()}), Cancelled);
}

TEST(Repeats, TheForecastKeepsToTheTimeAllowed) {
  for (const std::optional<std::int64_t> length : {std::optional<std::int64_t>(), {50}, {5000}}) {
    EXPECT_LT(nominal_seconds(1'000'000, {.length = length, .period = 200, .seconds = 4}), 4);
    EXPECT_GT(nominal_seconds(1'000'000, {.length = length}), 40);
  }
}

}  // namespace
}  // namespace kalta::repeats
