// What the Python tests, which hold the naive references, cannot reach.

#include "kalta/distances.hpp"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>

#include "kalta/clustering.hpp"
#include "kalta/dimensionality.hpp"
#include "kalta/error.hpp"

namespace kalta::distances {
namespace {

std::vector<std::vector<double>> chirps(int count, int length, int growth) {
  std::vector<std::vector<double>> rows(count);
  for (int row = 0; row < count; ++row) {
    for (int i = 0; i < length + growth * row; ++i) {
      rows[row].push_back(std::round(9 * std::sin(0.01 * (row + 1) * i * i)) / 7);
    }
  }
  return rows;
}

TEST(Distances, EveryInstructionSetAgrees) {
  const auto ragged = chirps(19, 2, 3);
  const auto even = chirps(19, 21, 0);
  const auto measure_all = [&] {
    std::vector<double> all;
    for (const Matrix& matrix : {
             pairwise(ragged, {}, {"cpu"}),
             pairwise(ragged, {.band = 4, .step_cost = StepCost::absolute}, {"cpu"}),
             pairwise(ragged, {Metric::sbd}, {"cpu"}),
             pairwise(even, {Metric::euclidean}, {"cpu"}),
             pairwise(even, {Metric::manhattan}, {"cpu"}),
             pairwise(even, {Metric::hamming}, {"cpu"}),
         }) {
      all.insert(all.end(), matrix.values.begin(), matrix.values.end());
    }
    return all;
  };
  const std::vector<double> expected = measure_all();
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    const std::vector<double> found = measure_all();
    hwy::SetSupportedTargetsForTest(0);
    // Older processors have no fused multiply-add.
    for (std::size_t i = 0; i < found.size(); ++i) {
      ASSERT_NEAR(found[i], expected[i], 1e-13) << hwy::TargetName(target) << ", entry " << i;
    }
  }
}

TEST(Distances, ProgressRisesToOne) {
  std::vector<double> fractions;
  const auto record = [&](const Progress& progress) { fractions.push_back(progress.fraction); };
  pairwise(chirps(40, 1000, 50), {}, {.device = "cpu", .on_progress = record});
  EXPECT_TRUE(std::ranges::is_sorted(fractions));
  EXPECT_EQ(fractions.back(), 1);
}

TEST(Distances, AStopRequestCancels) {
  std::stop_source source;
  source.request_stop();
  const Execution stopped{.device = "cpu", .stop = source.get_token()};
  const auto rows = chirps(5, 9, 0);
  EXPECT_THROW(pairwise(rows, {}, stopped), Cancelled);
  EXPECT_THROW(clustering::k_means(rows, 2, {}, stopped), Cancelled);
  EXPECT_THROW(clustering::k_shape(rows, 2, {}, stopped), Cancelled);
  EXPECT_THROW(dimensionality::pip(rows, 3, {}, stopped), Cancelled);
}

TEST(Distances, UnknownNamesAreRefused) {
  EXPECT_EQ(metric_named("manhattan"), Metric::manhattan);
  EXPECT_THROW(metric_named("cosine"), InvalidArgument);
}

}  // namespace
}  // namespace kalta::distances
