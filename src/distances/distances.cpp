#include "kalta/distances.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "backend/cpu/distances/paths.hpp"
#include "core/float64.hpp"
#include "core/named.hpp"
#include "core/operation.hpp"
#include "distances/channels.hpp"
#include "distances/nearest.hpp"
#include "distances/pairs.hpp"
#include "runtime/arena.hpp"
#include "runtime/memory.hpp"

namespace kalta::distances {
namespace {

void check(std::string_view operation, const BatchView& rows, const BatchView& others,
           const Options& options) {
  if (options.band.value_or(0) < 0) {
    throw InvalidArgument(fmt::format("{}: band is {}; use 0 or more", operation, *options.band));
  }
  if (options.metric != Metric::dtw && (options.band || options.step_cost != StepCost::squared)) {
    throw InvalidArgument(fmt::format(
        "{}: band and step_cost are for DTW; leave them out or use the metric dtw", operation));
  }
  const std::int64_t shortest = std::min(rows.shortest(), others.shortest());
  const std::int64_t longest = std::max(rows.longest(), others.longest());
  const bool needs_one_length = options.metric != Metric::dtw && options.metric != Metric::sbd;
  if (needs_one_length && rows.size() > 0 && others.size() > 0 && shortest != longest) {
    throw InvalidArgument(fmt::format(
        "{}: the series have from {} to {} points; use series of one length, or dtw or sbd",
        operation, shortest, longest));
  }
}

Matrix measure(std::string_view operation, const BatchView& rows, const BatchView* others,
               const Options& options, const Execution& execution) {
  const BatchView& columns = others != nullptr ? *others : rows;
  check(operation, rows, columns, options);
  const Interleaved own(operation, rows, options.channels);
  const Interleaved theirs(operation, others != nullptr ? *others : BatchView(), options.channels);
  const double bytes = static_cast<double>(own.rows().size()) *
                       static_cast<double>(columns.size()) / static_cast<double>(options.channels) *
                       sizeof(double);
  runtime::require_host_memory(operation, bytes, "use between on a part of the rows at a time");
  return measure_pairs(operation, own.rows(), others != nullptr ? &theirs.rows() : nullptr, options,
                       execution);
}

std::vector<double> path_series(const BatchView& channels, const Options& options) {
  const detail::Operation operation{"warping_path"};
  if (channels.size() != options.channels)
    operation.refuse("a series has {} channels; use {}", channels.size(), options.channels);
  std::vector<double> values =
      Interleaved(operation.name, channels, options.channels).rows()[0].to_float64();
  if (values.empty() || !detail::all_finite(values))
    operation.refuse("a series is empty or holds NaN or infinity; fill its gaps");
  return values;
}

}  // namespace

Metric metric_named(std::string_view name) {
  return detail::enumerator_named<Metric>(
      "metric", name, {"dtw", "sbd", "euclidean", "squared_euclidean", "manhattan", "hamming"});
}

StepCost step_cost_named(std::string_view name) {
  return detail::enumerator_named<StepCost>("step_cost", name, {"squared", "absolute"});
}

Matrix pairwise(const BatchView& rows, const Options& options, const Execution& execution) {
  return measure("pairwise", rows, nullptr, options, execution);
}

Matrix between(const BatchView& rows, const BatchView& others, const Options& options,
               const Execution& execution) {
  return measure("between", rows, &others, options, execution);
}

double distance(const SeriesView& a, const SeriesView& b, const Options& options,
                const Execution& execution) {
  const BatchView others = b;
  return measure("distance", a, &others, options, execution)(0, 0);
}

Neighbors nearest(const BatchView& rows, const BatchView& others, std::int64_t k,
                  const Options& options, const Execution& execution) {
  const detail::Operation operation{"nearest"};
  check(operation.name, rows, others, options);
  operation.require_at_least("k", k, 1);
  runtime::require_host_memory(operation.name, 16 * static_cast<double>(k) * rows.size(),
                               "use a smaller k");
  return nearest_series(Interleaved(operation.name, rows, options.channels).rows(),
                        Interleaved(operation.name, others, options.channels).rows(), k, options,
                        execution);
}

WarpingPath warping_path(const BatchView& a, const BatchView& b, const Options& options,
                         const Execution& execution) {
  const detail::Operation operation{"warping_path"};
  if (options.metric != Metric::dtw) operation.refuse("only DTW has a path; use the metric dtw");
  check(operation.name, a, b, options);
  if (!detail::is_cpu_or_auto(execution.device))
    throw DeviceUnavailable("warping_path: it runs on the CPU alone; leave out the device");
  const std::vector<double> row = path_series(a, options);
  const std::vector<double> column = path_series(b, options);
  const bool is_absolute = options.step_cost == StepCost::absolute;
  const Comparison comparison = Comparison::warping(is_absolute, options.band, options.channels);
  runtime::require_host_memory(operation.name,
                               cpu::path_table_bytes(a.longest(), b.longest(), comparison.band),
                               "use a narrower band");
  WarpingPath path;
  runtime::Monitor monitor(operation.name, execution, 1);
  runtime::run_in_arena(execution.device, execution.threads, [&] {
    cpu::trace_paths(comparison, row, lay_out(column, 1, options.channels), 1, &path.distance,
                     [&](std::int64_t, std::int64_t i, std::int64_t j) {
                       path.in_a.push_back(i);
                       path.in_b.push_back(j);
                     });
  });
  monitor.finish();
  if (!is_absolute) path.distance = std::sqrt(path.distance);
  std::ranges::reverse(path.in_a);
  std::ranges::reverse(path.in_b);
  return path;
}

}  // namespace kalta::distances
