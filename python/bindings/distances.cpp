#include "kalta/distances.hpp"

#include "bindings.hpp"
#include "kalta/clustering.hpp"

namespace kalta::python {
namespace {

template <auto Cluster>
nb::dict cluster(const Rows& rows, std::int64_t k, std::uint64_t seed, std::int64_t starts,
                 std::int64_t max_iterations, std::optional<double> tolerance,
                 const Rows& initial_centroids, std::vector<std::int64_t> initial_labels,
                 bool sign_from_first_member, std::int64_t channels,
                 std::optional<std::int64_t> band, const Job& job) {
  const clustering::Options options{.seed = seed,
                                    .starts = starts,
                                    .max_iterations = max_iterations,
                                    .tolerance = tolerance,
                                    .initial_centroids = initial_centroids,
                                    .initial_labels = std::move(initial_labels),
                                    .sign_from_first_member = sign_from_first_member,
                                    .channels = channels,
                                    .band = band};
  clustering::Clusters clusters =
      job.run([&](const Execution& execution) { return Cluster(rows, k, options, execution); });
  nb::dict fields;
  fields["centroids"] = to_array(std::move(clusters.centroids));
  fields["labels"] = to_array(std::move(clusters.labels));
  fields["distances"] = to_array(std::move(clusters.distances));
  fields["inertia"] = clusters.inertia;
  fields["iterations"] = clusters.iterations;
  fields["converged"] = clusters.converged;
  return fields;
}

}  // namespace

KALTA_BINDINGS(distances, m) {
  using distances::Options;
  nb::class_<Options>(m, "Options");
  m.def("options", [](std::string_view metric, std::optional<std::int64_t> band,
                      std::string_view step_cost, std::int64_t channels) {
    return Options{distances::metric_named(metric), band, distances::step_cost_named(step_cost),
                   channels};
  });
  m.def("pairwise", [](const Rows& rows, const Options& options, const Job& job) {
    return to_array(
        job.run([&](const Execution& e) { return distances::pairwise(rows, options, e); }));
  });
  m.def("between",
        [](const Rows& rows, const Rows& others, const Options& options, const Job& job) {
          return to_array(job.run(
              [&](const Execution& e) { return distances::between(rows, others, options, e); }));
        });
  m.def("distance", [](SeriesView a, SeriesView b, const Options& options, const Job& job) {
    return job.run([&](const Execution& e) { return distances::distance(a, b, options, e); });
  });
  m.def("nearest", [](const Rows& rows, const Rows& others, std::int64_t k, const Options& options,
                      const Job& job) {
    distances::Neighbors found = job.run(
        [&](const Execution& e) { return distances::nearest(rows, others, k, options, e); });
    nb::dict fields = named("index", to_array(std::move(found.indices), {found.distances.rows, k}));
    fields["distance"] = to_array(std::move(found.distances));
    return fields;
  });
  m.def("warping_path", [](const Rows& a, const Rows& b, const Options& options, const Job& job) {
    distances::WarpingPath path =
        job.run([&](const Execution& e) { return distances::warping_path(a, b, options, e); });
    return named("distance", path.distance, "in_a", to_array(std::move(path.in_a)), "in_b",
                 to_array(std::move(path.in_b)));
  });
}

KALTA_BINDINGS(clustering, m) {
  m.def("k_means", &cluster<clustering::k_means>);
  m.def("dtw_k_means", &cluster<clustering::dtw_k_means>);
  m.def("k_shape", &cluster<clustering::k_shape>);
}

}  // namespace kalta::python
