#include "kalta/clustering.hpp"

#include "series.hpp"

using namespace khiva;
namespace clustering = kalta::clustering;

namespace {

enum class Method { k_means, k_shape };

/// Khiva gives a tie to the highest label and Kalta to the lowest, so they count from opposite
/// ends.
std::array<Array, 2> cluster(Method method, const Series& series, std::int64_t k,
                             const float* tolerance, const int* max_iterations) {
  const std::int64_t n = series.length();
  const Dims centroid_dims(n, k);
  const Values zeros(n);
  clustering::Options options{.max_iterations = whole(max_iterations, "max_iterations", 0),
                              .tolerance = number(tolerance, "tolerance", 0),
                              .initial_centroids = kalta::BatchView(zeros, k, 0)};
  if (method == Method::k_shape) {
    options.sign_from_first_member = true;
    for (std::int64_t i = 0; i < series.count(); ++i) {
      options.initial_labels.push_back(k - 1 - i % k);
    }
  }
  clustering::Clusters clusters = method == Method::k_shape
                                      ? clustering::k_shape(series.batch(), k, options)
                                      : clustering::k_means(series.batch(), k, options);
  Values centroids;
  for (std::int64_t label = k - 1; label >= 0; --label) {
    const std::span<const double> centroid = clusters.centroids[label];
    centroids.insert(centroids.end(), centroid.begin(), centroid.end());
  }
  for (std::int64_t& label : clusters.labels) label = k - 1 - label;
  const Dims label_dims = method == Method::k_shape ? series.one_each() : series.rows_each();
  return {series.real(centroid_dims, centroids), Array(KHIVA_U32, label_dims, clusters.labels)};
}

}  // namespace

void k_means(const khiva_array* tss, const int* k, khiva_array* centroids, khiva_array* labels,
             const float* tolerance, const int* max_iterations, KHIVA_STATUS) {
  KHIVA_CALL.give({centroids, labels}, [&] {
    return cluster(Method::k_means, Series(tss, "tss", 2), whole(k, "k", 1), tolerance,
                   max_iterations);
  });
}

void k_shape(const khiva_array* tss, const int* k, khiva_array* centroids, khiva_array* labels,
             const float* tolerance, const int* max_iterations, KHIVA_STATUS) {
  KHIVA_CALL.give({centroids, labels}, [&] {
    return cluster(Method::k_shape, Series(tss, "tss", 2), whole(k, "k", 1), tolerance,
                   max_iterations);
  });
}
