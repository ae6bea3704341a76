#include "kalta/clustering.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "backend/cpu/distances/paths.hpp"
#include "clustering/assigner.hpp"
#include "clustering/centroids.hpp"
#include "core/arithmetic.hpp"
#include "core/float64.hpp"
#include "distances/channels.hpp"
#include "kalta/error.hpp"
#include "kalta/random.hpp"
#include "runtime/arena.hpp"
#include "runtime/array.hpp"
#include "runtime/memory.hpp"
#include "runtime/parallel.hpp"

namespace kalta::clustering {
namespace {

enum class Method { k_means, dtw_k_means, k_shape };

std::string_view name_of(Method method) {
  return std::array{"k_means", "dtw_k_means", "k_shape"}.at(static_cast<int>(method));
}

distances::Comparison comparison_for(Method method, const Options& options) {
  if (method == Method::k_means) return {kernels::compare_squares};
  if (method == Method::k_shape)
    return {.kernel = kernels::compare_correlation_peak, .channels = options.channels};
  return distances::Comparison::warping(false, options.band, options.channels);
}

void check(Method method, const BatchView& rows, std::int64_t k, const Options& options) {
  const auto refuse = [&](const std::string& reason) {
    throw InvalidArgument(fmt::format("{}: {}", name_of(method), reason));
  };
  const std::int64_t length = detail::common_length(name_of(method), rows);
  const BatchView& given = options.initial_centroids;
  const std::vector<std::int64_t>& labels = options.initial_labels;
  if (length == 0) refuse("there are no points; use at least one series of at least one point");
  if (k < 1 || (k > rows.size() && given.size() == 0)) {
    refuse(fmt::format("k is {0} for {1} series; use one from 1 to {1}", k, rows.size()));
  }
  if (options.band && (method != Method::dtw_k_means || *options.band < 0))
    refuse(fmt::format("band is {}; use 0 or more, and only under DTW", *options.band));
  if (method == Method::dtw_k_means) {
    const std::int64_t points = length / options.channels;
    runtime::require_host_memory(
        name_of(method),
        cpu::path_table_bytes(points, points, comparison_for(method, options).band),
        "use a narrower band");
  }
  if (options.starts < 1) refuse(fmt::format("starts is {}; use at least 1", options.starts));
  if (options.starts > 1 && (given.size() > 0 || !labels.empty())) {
    refuse("several starts would all be the one that is given; leave out starts");
  }
  if (options.max_iterations < 0) {
    refuse(fmt::format("max_iterations is {}; use 0 or more", options.max_iterations));
  }
  if (!(options.tolerance.value_or(0) >= 0)) {
    refuse(fmt::format("tolerance is {}; use 0 or more", *options.tolerance));
  }
  if (given.size() > 0 &&
      (given.size() != k || given.shortest() != length || given.longest() != length)) {
    refuse(fmt::format("initial_centroids has {} series of up to {} points; use {} of {}",
                       given.size(), given.longest() / options.channels, k,
                       length / options.channels));
  }
  const auto is_label = [k](std::int64_t label) { return label >= 0 && label < k; };
  if (!labels.empty() &&
      (std::ssize(labels) != rows.size() || !std::ranges::all_of(labels, is_label))) {
    refuse(fmt::format("initial_labels must give each of the {} series a label from 0 to {}",
                       rows.size(), k - 1));
  }
}

/// A copy, z-normalised for k-Shape.
Matrix prepared(Method method, const BatchView& rows, std::int64_t channels,
                std::string_view what) {
  const std::int64_t length = rows.longest();
  Matrix copy{rows.size(), length, runtime::large_vector(rows.total_length())};
  std::vector<char> is_finite(copy.rows);
  constexpr std::int64_t values_per_piece = 1 << 16;
  runtime::for_each_piece(copy.rows, 1 + values_per_piece / length, [&](auto begin, auto end) {
    for (std::int64_t row = begin; row < end; ++row) {
      const std::span<double> values(&copy.values[row * length], length);
      detail::copy_as_float64(rows[row], values.data());
      is_finite[row] = detail::all_finite(values) ? 1 : 0;
      if (is_finite[row] != 0 && method == Method::k_shape)
        distances::standardize_channels(values, channels);
    }
  });
  if (const auto gap = std::ranges::find(is_finite, 0); gap != is_finite.end()) {
    throw InvalidArgument(fmt::format("{}: {} {} holds NaN or infinity; fill its gaps or drop it",
                                      name_of(method), what, gap - is_finite.begin()));
  }
  return copy;
}

class Clusterer {
 public:
  Clusterer(Method method, const BatchView& rows, std::int64_t k, const Options& options,
            const Execution& execution)
      : method_(method),
        k_(k),
        options_(options),
        series_(prepared(method, rows, options.channels, "series")),
        monitor_(name_of(method), execution, static_cast<double>(options.starts)),
        assigner_(name_of(method), comparison_for(method, options), series_, execution.device,
                  monitor_),
        random_(random::Algorithm::philox, {.seed = options.seed},
                {.device = "cpu", .threads = 1}) {}

  Clusters run() {
    Clusters best = refine(start());
    for (std::int64_t attempt = 1; attempt < options_.starts; ++attempt) {
      Clusters other = refine(start());
      if (other.inertia < best.inertia) best = std::move(other);
    }
    monitor_.finish();
    return best;
  }

 private:
  Matrix start() {
    if (options_.initial_centroids.size() > 0) {
      return prepared(method_, options_.initial_centroids, options_.channels, "initial centroid");
    }
    if (options_.initial_labels.empty()) return draw_centroids();
    return {k_, series_.columns, std::vector<double>(k_ * series_.columns)};
  }

  /// Series drawn in proportion to `weights`, or evenly if those give no guide.
  std::vector<SeriesView> draw(std::int64_t count, std::span<const double> weights) {
    std::vector<double> totals(series_.rows);
    std::partial_sum(weights.begin(), weights.end(), totals.begin());
    if (!std::isnormal(totals.back())) std::iota(totals.begin(), totals.end(), 1.0);
    std::vector<SeriesView> drawn;
    for (const double share : random_.uniform(count)) {
      const auto found = std::ranges::lower_bound(totals, share * totals.back());
      drawn.emplace_back(series_[found - totals.begin()]);
    }
    return drawn;
  }

  /// Each centroid after the first is the best of a few series, which are drawn in proportion to
  /// their cost so far.
  Matrix draw_centroids() {
    const auto trials = 2 + static_cast<std::int64_t>(std::log(static_cast<double>(k_)));
    const auto lesser = [](double a, double b) { return std::min(a, b); };
    std::vector<SeriesView> chosen = draw(1, {});
    std::vector<double> costs = assigner_.costs(chosen).values;
    while (std::ssize(chosen) < k_) {
      const std::vector<SeriesView> candidates = draw(trials, costs);
      const Matrix theirs = assigner_.costs(candidates);
      std::vector<double> totals;
      for (std::int64_t trial = 0; trial < trials; ++trial) {
        totals.push_back(std::inner_product(costs.begin(), costs.end(), theirs[trial].begin(), 0.0,
                                            std::plus(), lesser));
      }
      const std::int64_t best = std::ranges::min_element(totals) - totals.begin();
      chosen.push_back(candidates[best]);
      std::ranges::transform(costs, theirs[best], costs.begin(), lesser);
    }
    return {k_, series_.columns, BatchView(chosen).to_float64().values};
  }

  std::vector<double> centroid_of(std::span<const std::int64_t> members,
                                  std::span<const std::int64_t> former, std::span<const double> old,
                                  const Assignment& assignment) {
    if (method_ == Method::k_means) return mean_from(series_, members, former, old);
    if (method_ == Method::k_shape)
      return shape_of(series_, members, assignment.delays, options_.channels,
                      options_.sign_from_first_member, monitor_);
    // Zeros, as from initial_labels alone, have no shape to warp to.
    const bool is_blank = std::ranges::count(old, 0.0) == std::ssize(old);
    const std::vector<double> mean = is_blank ? mean_of(series_, members) : std::vector<double>();
    return barycentre_of(series_, members, is_blank ? mean : old,
                         comparison_for(method_, options_));
  }

  /// Returns how far they moved in all.
  double move_centroids(Matrix& centroids, const Assignment& assignment) {
    std::vector<std::vector<std::int64_t>> members(k_);
    for (std::int64_t i = 0; i < series_.rows; ++i) members[assignment.labels[i]].push_back(i);
    std::vector<double> moves(k_);
    runtime::for_each_piece(k_, 1, [&](std::int64_t label, std::int64_t) {
      if (members[label].empty()) return;
      std::vector<double> centroid =
          centroid_of(members[label], members_[label], centroids[label], assignment);
      double* old = &centroids.values[label * centroids.columns];
      for (double& value : centroid) value -= std::exchange(*old++, value);
      moves[label] = std::sqrt(detail::dot(centroid, centroid));
    });
    members_ = std::move(members);
    return std::reduce(moves.begin(), moves.end());
  }

  Clusters refine(Matrix centroids) {
    Clusters result;
    members_.assign(k_, {});
    Assignment assignment =
        assigner_.assign(centroids, options_.max_iterations > 0 ? options_.initial_labels
                                                                : std::vector<std::int64_t>());
    // Nobody knows how many rounds there will be, so each counts for a tenth of what is left.
    double share_left = 1;
    for (; result.iterations < options_.max_iterations && !result.converged; ++result.iterations) {
      const double moved = move_centroids(centroids, assignment);
      Assignment next = assigner_.assign(centroids);
      result.converged =
          options_.tolerance ? moved <= *options_.tolerance : next.labels == assignment.labels;
      assignment = std::move(next);
      monitor_.advance(share_left / 10);
      share_left -= share_left / 10;
    }
    monitor_.advance(share_left);
    result.centroids = std::move(centroids);
    result.labels = std::move(assignment.labels);
    result.inertia = std::reduce(assignment.costs.begin(), assignment.costs.end());
    result.distances = std::move(assignment.costs);
    for (double& distance : result.distances) distance = std::sqrt(distance);
    return result;
  }

  Method method_;
  std::int64_t k_;
  const Options& options_;
  Matrix series_;
  runtime::Monitor monitor_;
  Assigner assigner_;
  random::Generator random_;
  /// Those from which each centroid was last found.
  std::vector<std::vector<std::int64_t>> members_;
};

Clusters cluster(Method method, const BatchView& given, std::int64_t k, Options options,
                 const Execution& execution) {
  const distances::Interleaved series(name_of(method), given, options.channels);
  const distances::Interleaved starts(name_of(method), options.initial_centroids, options.channels);
  const BatchView& rows = series.rows();
  options.initial_centroids = starts.rows();
  check(method, rows, k, options);
  Clusters clusters;
  constexpr std::int64_t usual_iterations = 20;
  const double comparisons =
      static_cast<double>(options.starts) * static_cast<double>(k) *
      static_cast<double>(1 + std::min(options.max_iterations, usual_iterations));
  backend::require_single_device(name_of(method), execution.device);
  backend::run_on_chosen(
      execution, Assigner::estimate(comparison_for(method, options), rows, comparisons, execution),
      [&](const Execution& placed) {
        runtime::run_in_arena(placed.device, placed.threads, [&] {
          clusters = Clusterer(method, rows, k, options, placed).run();
        });
      });
  clusters.centroids = distances::separated(std::move(clusters.centroids), options.channels);
  return clusters;
}

}  // namespace

Clusters k_means(const BatchView& rows, std::int64_t k, const Options& options,
                 const Execution& execution) {
  return cluster(Method::k_means, rows, k, options, execution);
}

Clusters dtw_k_means(const BatchView& rows, std::int64_t k, const Options& options,
                     const Execution& execution) {
  return cluster(Method::dtw_k_means, rows, k, options, execution);
}

Clusters k_shape(const BatchView& rows, std::int64_t k, const Options& options,
                 const Execution& execution) {
  return cluster(Method::k_shape, rows, k, options, execution);
}

}  // namespace kalta::clustering
