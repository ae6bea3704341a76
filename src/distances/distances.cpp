#include "kalta/distances.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/named.hpp"
#include "distances/pairs.hpp"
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
  const double bytes =
      static_cast<double>(rows.size()) * static_cast<double>(others.size()) * sizeof(double);
  runtime::require_host_memory(operation, bytes, "use between on a part of the rows at a time");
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
  check("pairwise", rows, rows, options);
  return measure_pairs("pairwise", rows, nullptr, options, execution);
}

Matrix between(const BatchView& rows, const BatchView& others, const Options& options,
               const Execution& execution) {
  check("between", rows, others, options);
  return measure_pairs("between", rows, &others, options, execution);
}

double distance(const SeriesView& a, const SeriesView& b, const Options& options,
                const Execution& execution) {
  const BatchView others = b;
  check("distance", a, others, options);
  return measure_pairs("distance", a, &others, options, execution)(0, 0);
}

}  // namespace kalta::distances
