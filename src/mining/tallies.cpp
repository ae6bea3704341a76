#include "kalta/tallies.hpp"

#include <cmath>

#include "core/operation.hpp"
#include "join/tally_reduction.hpp"

namespace kalta {
namespace {

using Sides = std::vector<SeriesView>;

join::Request tally_request(const detail::Operation& operation, const Sides& series,
                            std::int64_t window, bool normalize, const TallyOptions& options) {
  join::Request request{.series = series,
                        .window = window,
                        .options = {.normalize = normalize,
                                    .exclusion = options.exclusion,
                                    .skip_constant = options.skip_constant,
                                    .checkpoint = options.checkpoint},
                        .operation = operation.name};
  request.validate();
  if (!options.part) return request;
  const auto& [start, windows] = *options.part;
  for (const int s : {0, 1}) {
    const std::int64_t own = (s == 0 ? series.front() : series.back()).size() - window + 1;
    if (start.at(s) < 0 || windows.at(s) > (std::int64_t{1} << 38) ||
        start.at(s) > windows.at(s) - own ||
        (request.is_self() && (start[0] != start[1] || windows[0] != windows[1]))) {
      operation.refuse(
          "the part does not lie within its series; give each stretch's start, and its series' "
          "windows");
    }
  }
  if (!request.is_self()) request.mutual_offset = start[1] - start[0];
  return request;
}

/// A pair weighs its correlation plus `offset`, in units of 2 to the power -`bits`.
join::TallyRule correlation_rule(std::int64_t keeps, double farthest, double offset, int bits) {
  return {{keeps, farthest, std::ldexp(1 + offset, bits) + 0.5, std::ldexp(0.5, bits)}};
}

NeighborCounts count_neighbors(const Sides& series, std::int64_t window,
                               const NeighborCountOptions& options, const Execution& execution) {
  const detail::Operation operation{"neighbor_counts"};
  operation.require_radius(options.radius);
  const join::Request request =
      tally_request(operation, series, window, options.normalize, options.join);
  const double farthest =
      options.normalize ? std::min(options.radius / std::sqrt(window), 3.0) : options.radius;
  join::Tallied tallied =
      take_tally(request, {{kernels::KEEP_TOTALS, farthest, 1.5, 0}, 1e-3}, execution);
  return {std::move(tallied.kept), std::move(tallied.second), tallied.report.working_devices()};
}

SumProfile sum_correlations(const Sides& series, std::int64_t window,
                            const SumProfileOptions& options, const Execution& execution) {
  constexpr int bits = 22;
  const detail::Operation operation{"sum_profile"};
  if (!(std::fabs(options.threshold) <= 1))
    operation.refuse("threshold is {}; use a correlation from -1 to 1", options.threshold);
  const double farthest =
      options.threshold == 1 ? -1 : std::nextafter(std::sqrt(2 - 2 * options.threshold), 0.0);
  join::TallyRule rule = correlation_rule(kernels::KEEP_TOTALS, farthest, 0, bits);
  rule.tolerance = 0x1p-26 / (farthest * farthest);
  const join::Tallied tallied =
      take_tally(tally_request(operation, series, window, true, options.join), rule, execution);
  const auto in_correlations = [&](const std::vector<std::int64_t>& totals) {
    std::vector<double> sums(totals.begin(), totals.end());
    for (double& sum : sums) sum *= 1.0 / (1 << bits);
    return sums;
  };
  return {in_correlations(tallied.kept), in_correlations(tallied.second),
          tallied.report.working_devices()};
}

MatrixSummary summarise_matrix(const Sides& series, std::int64_t window,
                               const MatrixSummaryOptions& options, const Execution& execution) {
  constexpr int bits = 30;
  constexpr std::int64_t most_cells = 1 << 24;
  // It keeps every weight above 0, which marks a cell without pairs.
  constexpr double offset = 2;
  const detail::Operation operation{"matrix_summary"};
  const auto [rows, columns] = options.shape;
  if (rows < 1 || columns < 1 || rows > most_cells / columns) {
    operation.refuse("shape is ({}, {}); use at least 1 of each, and at most {} cells", rows,
                     columns, most_cells);
  }
  join::Request request = tally_request(operation, series, window, true, options.join);
  if (request.is_self() && rows != columns) {
    // Such cells do not mirror each other.
    request.options.exclusion = request.exclusion();
    request.series.push_back(series.front());
  }
  const JoinPart part = options.join.part.value_or(
      JoinPart{.windows = {series.front().size() - window + 1, series.back().size() - window + 1}});
  join::TallyRule rule = correlation_rule(kernels::KEEP_GREATEST, 3, offset, bits);
  rule.tolerance = 1e-7;
  rule.bins = {{{rows, part.windows[0], part.start[0]}, {columns, part.windows[1], part.start[1]}}};
  const join::Tallied tallied = take_tally(request, rule, execution);
  MatrixSummary summary{{rows, columns}, tallied.report.working_devices()};
  for (const std::int64_t weight : tallied.kept)
    summary.correlation.values.push_back(weight == 0 ? NAN : std::ldexp(weight, -bits) - offset);
  return summary;
}

}  // namespace

NeighborCounts neighbor_counts(SeriesView a, std::int64_t window,
                               const NeighborCountOptions& options, const Execution& execution) {
  return count_neighbors({a}, window, options, execution);
}

NeighborCounts neighbor_counts(SeriesView a, std::int64_t window, SeriesView b,
                               const NeighborCountOptions& options, const Execution& execution) {
  return count_neighbors({a, b}, window, options, execution);
}

SumProfile sum_profile(SeriesView a, std::int64_t window, const SumProfileOptions& options,
                       const Execution& execution) {
  return sum_correlations({a}, window, options, execution);
}

SumProfile sum_profile(SeriesView a, std::int64_t window, SeriesView b,
                       const SumProfileOptions& options, const Execution& execution) {
  return sum_correlations({a, b}, window, options, execution);
}

MatrixSummary matrix_summary(SeriesView a, std::int64_t window, const MatrixSummaryOptions& options,
                             const Execution& execution) {
  return summarise_matrix({a}, window, options, execution);
}

MatrixSummary matrix_summary(SeriesView a, std::int64_t window, SeriesView b,
                             const MatrixSummaryOptions& options, const Execution& execution) {
  return summarise_matrix({a, b}, window, options, execution);
}

}  // namespace kalta
