// What the Python tests, which hold the naive references, cannot reach.

#include "kalta/distances.hpp"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>

#include "kalta/clustering.hpp"
#include "kalta/dimensionality.hpp"
#include "kalta/error.hpp"
#include "support/devices.hpp"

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
             pairwise(BatchView(even).slice(0, 18), {.band = 4, .channels = 3}, {"cpu"}),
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

TEST(Distances, EveryInstructionSetFindsTheBarycentre) {
  std::vector<std::vector<double>> bumps(19, std::vector<double>(30));
  for (int row = 0; row < 19; ++row) bumps[row][3 + row] = 91 + row;
  std::vector<double> expected(30);
  expected[12] = 100;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    const clustering::Clusters found =
        clustering::dtw_k_means(bumps, 1, {.initial_centroids = bumps[9]}, {"cpu"});
    hwy::SetSupportedTargetsForTest(0);
    EXPECT_EQ(found.centroids.values, expected) << hwy::TargetName(target);
  }
}

class EachDevice : public testing::DeviceTest {};

TEST_P(EachDevice, ComparesAsTheCpuDoes) {
  const auto even = chirps(102, 45, 0);
  std::vector<std::span<const double>> ragged;
  for (int row = 0; row < 102; ++row) ragged.push_back(std::span(even[row]).first(12 + row / 3));
  for (const std::int64_t channels : {1, 3}) {
    for (Options options :
         {Options{}, {.band = 4, .step_cost = StepCost::absolute}, {Metric::sbd}}) {
      options.channels = channels;
      EXPECT_EQ(pairwise(ragged, options, {device()}).values,
                pairwise(ragged, options, {"cpu"}).values);
      EXPECT_EQ(nearest(ragged, even, 2, options, {device()}).indices,
                nearest(ragged, even, 2, options, {"cpu"}).indices);
    }
    for (const auto cluster : {clustering::k_means, clustering::dtw_k_means, clustering::k_shape}) {
      const clustering::Options options{.max_iterations = 2, .channels = channels};
      EXPECT_EQ(cluster(even, 3, options, {device()}).centroids.values,
                cluster(even, 3, options, {"cpu"}).centroids.values);
    }
  }
}

KALTA_TEST_ON_DEVICES(EachDevice, std::vector<std::string>{"cuda:0", "opencl:0"});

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
