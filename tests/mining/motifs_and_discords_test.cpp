#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "kalta/discords.hpp"
#include "kalta/error.hpp"
#include "kalta/motifs.hpp"
#include "mining/signals.hpp"

namespace kalta {
namespace {

using test::noise;
using Starts = std::vector<std::int64_t>;

std::vector<double> window_at(const std::vector<double>& series, std::int64_t start,
                              const MatrixProfile& profile) {
  std::vector<double> values(series.begin() + start, series.begin() + start + profile.window);
  if (!profile.normalize) return values;
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / profile.window;
  double variance = 0;
  for (const double value : values) variance += (value - mean) * (value - mean) / profile.window;
  for (double& value : values) value = (value - mean) / std::sqrt(variance);
  return values;
}

double naive_distance(const std::vector<double>& series, std::int64_t i, std::int64_t j,
                      const MatrixProfile& profile) {
  const std::vector<double> a = window_at(series, i, profile);
  const std::vector<double> b = window_at(series, j, profile);
  double sum = 0;
  for (std::size_t k = 0; k < a.size(); ++k) sum += (a[k] - b[k]) * (a[k] - b[k]);
  return std::sqrt(sum);
}

bool is_apart(std::int64_t start, const Starts& others, std::int64_t spacing) {
  return std::all_of(others.begin(), others.end(),
                     [&](std::int64_t other) { return std::abs(start - other) > spacing; });
}

// The first position with the lowest finite cost, or -1.
template <class Cost>
std::int64_t cheapest(const MatrixProfile& profile, Cost cost) {
  std::int64_t best = -1;
  double lowest = INFINITY;
  for (std::int64_t i = 0; i < std::ssize(profile.distance); ++i) {
    if (const double value = cost(i); std::isfinite(value) && value < lowest) {
      best = i;
      lowest = value;
    }
  }
  return best;
}

Starts naive_discords(const MatrixProfile& profile) {
  Starts starts;
  const auto cost = [&](std::int64_t i) {
    return is_apart(i, starts, profile.window - 1) ? -profile.distance[i] : NAN;
  };
  for (auto i = cheapest(profile, cost); i >= 0; i = cheapest(profile, cost)) starts.push_back(i);
  return starts;
}

std::vector<Starts> naive_motifs(const std::vector<double>& series, const MatrixProfile& profile,
                                 std::size_t top, double radius) {
  const std::int64_t spacing = profile.window / 2;
  std::vector<Starts> groups;
  Starts used;
  while (groups.size() < top) {
    const std::int64_t first = cheapest(profile, [&](std::int64_t i) {
      const std::int64_t j = profile.index[i];
      const bool is_free = is_apart(i, used, spacing) && is_apart(j, used, spacing);
      return is_free && std::abs(i - j) > spacing ? profile.distance[i] : NAN;
    });
    if (first < 0) break;
    Starts& group = groups.emplace_back(Starts{first});
    used.push_back(first);
    for (std::int64_t next = profile.index[first]; next >= 0;) {
      group.push_back(next);
      used.push_back(next);
      next = cheapest(profile, [&](std::int64_t i) {
        const double distance = naive_distance(series, first, i, profile);
        return distance <= radius && is_apart(i, used, spacing) ? distance : NAN;
      });
    }
  }
  return groups;
}

template <class Item>
Starts starts_of(const std::vector<Item>& items) {
  Starts starts;
  for (const Item& item : items) starts.push_back(item.start);
  return starts;
}

std::vector<double> series_with_a_gap(unsigned seed) {
  std::vector<double> series = noise(400 + seed * 17, seed, 1, 0.8);
  std::fill_n(series.begin() + 30 * seed, 5, NAN);
  return series;
}

TEST(Discords, MatchTheNaiveReference) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    const MatrixProfile profile =
        matrix_profile(series_with_a_gap(seed), 8 + seed, {.normalize = seed % 2 == 0});
    const std::vector<Discord> all = discords(profile, {.top = 1000});
    EXPECT_EQ(starts_of(all), naive_discords(profile)) << seed;
    EXPECT_EQ(all[0].distance, profile.distance[all[0].start]);
    EXPECT_EQ(all[0].neighbor, profile.index[all[0].start]);
    EXPECT_EQ(discords(profile).size(), 3);
  }
}

TEST(Discords, SkipGapsAndBreakTiesByPosition) {
  const MatrixProfile profile{
      .distance = {1, INFINITY, 2, 2, 1, 2, 1}, .index = {6, -1, 6, 6, 0, 0, 0}, .window = 3};
  EXPECT_THAT(starts_of(discords(profile)), ::testing::ElementsAre(2, 5));
}

TEST(Motifs, MatchTheNaiveReference) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    const std::vector<double> series = series_with_a_gap(seed);
    const MatrixProfile profile = matrix_profile(series, 8 + seed, {.normalize = seed % 2 == 0});
    const double radius = 0.9 * std::sqrt(profile.window);
    std::vector<Starts> groups;
    for (const Motif& motif : motifs(series, profile, {.top = 4, .radius = radius})) {
      groups.push_back(starts_of(motif.occurrences));
      for (const auto [start, distance] : motif.occurrences) {
        EXPECT_NEAR(distance, naive_distance(series, groups.back()[0], start, profile), 1e-9);
      }
    }
    EXPECT_EQ(groups, naive_motifs(series, profile, 4, radius)) << seed;
  }
}

TEST(Motifs, GatherAPlantedPatternAndPassOverStuckRuns) {
  std::vector<double> series = noise(4000, 1);
  const std::vector<double> pattern = noise(50, 2);
  for (const int start : {200, 900, 2100, 3500}) {
    for (int k = 0; k < 50; ++k) series[start + k] = pattern[k] + 0.05 * series[start + k];
  }
  std::fill_n(series.begin() + 1200, 300, 0.5);
  std::fill_n(series.begin() + 2600, 80, 0.5);
  std::vector<std::int64_t> counts;
  for (const double value : series) counts.push_back((1LL << 62) + std::llround(value * 100));

  for (const SeriesView view : {SeriesView(series), SeriesView(counts)}) {
    for (const bool normalize : {true, false}) {
      const Motif top = motifs(view, matrix_profile(view, 50, {.normalize = normalize})).at(0);
      EXPECT_THAT(starts_of(top.occurrences),
                  ::testing::UnorderedElementsAre(200, 900, 2100, 3500));
    }
  }
}

TEST(Motifs, FindNoneInAConstantSeries) {
  const std::vector series(100, 3.0);
  EXPECT_TRUE(motifs(series, matrix_profile(series, 10)).empty());
}

TEST(Motifs, StopOnRequest) {
  const std::vector<double> series = noise(200, 1);
  const MatrixProfile profile = matrix_profile(series, 10);
  std::stop_source source;
  source.request_stop();
  EXPECT_THROW(motifs(series, profile, {}, {.stop = source.get_token()}), Cancelled);
}

TEST(MotifsAndDiscords, RefuseWhatDoesNotFit) {
  const std::vector<double> series = noise(100, 1);
  MatrixProfile profile = matrix_profile(series, 10);
  EXPECT_THROW(discords(profile, {.top = -1}), InvalidArgument);
  EXPECT_THROW(motifs(series, profile, {.radius = -1}), InvalidArgument);
  EXPECT_THROW(motifs(noise(99, 1), profile), InvalidArgument);
  EXPECT_THROW(motifs(series, matrix_profile(series, 10, series)), InvalidArgument);
  profile.index[5] = 1000;
  EXPECT_THROW(motifs(series, profile), InvalidArgument);
}

}  // namespace
}  // namespace kalta
