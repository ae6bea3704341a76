#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kalta/batch.hpp"
#include "kalta/execution.hpp"
#include "kalta/export.hpp"

namespace kalta::clustering {

struct Options {
  /// Chooses the starting centroids, by greedy k-means++ (Arthur and Vassilvitskii, 2007) on a
  /// Philox stream. A seed gives the same clusters on every device.
  std::uint64_t seed = 0;
  /// How many random starts to try. The one with the least inertia is returned.
  std::int64_t starts = 1;
  /// The most rounds of moving the centroids and then assigning the series. With 0, the series are
  /// only assigned to the starting centroids.
  std::int64_t max_iterations = 100;
  /// Stop once a round moves the centroids by no more than this, their Euclidean distances added
  /// up. Without it, stop once a round changes no label.
  std::optional<double> tolerance;
  /// k series to start from in place of a random choice.
  BatchView initial_centroids;
  /// A label for each series, to start from in place of the nearest centroids. The centroids then
  /// start as zeros unless they are given.
  std::vector<std::int64_t> initial_labels;
  /// For k-Shape, whose centroids are defined only up to their sign: take the sign that is nearer
  /// the cluster's first member, not the one that is nearer its members' sum.
  bool sign_from_first_member = false;
  /// Each series and each centroid is so many successive rows, as in distances::Options.
  std::int64_t channels = 1;
  /// For dtw_k_means, as in distances::Options.
  std::optional<std::int64_t> band;
};

struct Clusters {
  /// A row for each cluster, or for each of its channels.
  Matrix centroids;
  /// Each series' nearest centroid. Ties go to the lowest label.
  std::vector<std::int64_t> labels;
  /// Each series' distance to that centroid.
  std::vector<double> distances;
  /// The sum of the squares of those distances.
  double inertia = 0;
  std::int64_t iterations = 0;
  /// Whether it stopped by its rule, and not at max_iterations.
  bool converged = false;
};

// All take finite series of one length, and a `k` from 1 to the number of series, or
// any positive `k` with initial_centroids; else they throw InvalidArgument. A cluster that loses
// all its members keeps its centroid. One device compares the series with the centroids, and the
// host's threads move the centroids.

/// Lloyd's k-means, under the Euclidean distance. A round takes O(k n) time for each series.
KALTA_API Clusters k_means(const BatchView& rows, std::int64_t k, const Options& options = {},
                           const Execution& execution = {});

/// The same under DTW with squared costs. A centroid is the barycentre of its members (Petitjean et
/// al., 2011): each of its points moves to the mean of those that their paths pair it with, up to
/// 30 times a round. Each of those takes O(n * band) time for each series.
KALTA_API Clusters dtw_k_means(const BatchView& rows, std::int64_t k, const Options& options = {},
                               const Execution& execution = {});

/// k-Shape (Paparrizos and Gravano, 2015), under the shape-based distance. A centroid is the
/// z-normalised leading eigenvector of its members' scatter, once each is shifted to fit the last
/// centroid and z-normalised again. A constant series or centroid is at distance 1 from all. A
/// round takes O(k n log n) time for each series.
KALTA_API Clusters k_shape(const BatchView& rows, std::int64_t k, const Options& options = {},
                           const Execution& execution = {});

}  // namespace kalta::clustering
