#include "features/extract.hpp"

#include <fmt/core.h>

#include <unordered_set>

#include "features/catalog.hpp"
#include "kalta/error.hpp"

namespace kalta::features {
namespace {

constexpr std::string_view extracting = "features.extract";

/// Refuses a feature whose time grows with the square of the length, past a few minutes a series.
void check_length(std::string_view operation, std::string_view column, const Request& request,
                  std::int64_t length) {
  const bool is_entropy = request.calculator == kernels::calc_entropy;
  if (!is_entropy && request.calculator != kernels::calc_wavelet_peaks) return;
  const std::int64_t limit = is_entropy ? 1'000'000 : 10'000'000;
  if (length <= limit) return;
  throw InvalidArgument(fmt::format(
      "{}: {} takes at most {} points but a series has {}; leave it out, as the set {} does",
      operation, column, limit, length, is_entropy ? "efficient" : "minimal"));
}

Names distinct_columns(const Names& features) {
  Names columns;
  std::unordered_set<std::string> seen;
  for (const std::string& name : features) {
    for (std::string& column : expand(name)) {
      if (seen.insert(column).second) columns.push_back(std::move(column));
    }
  }
  return columns;
}

Plan plan_for(std::string_view operation, const Names& columns, const BatchView& rows) {
  std::vector<Request> requests;
  for (const std::string& column : columns) {
    requests.push_back(parse_column(operation, column));
    check_length(operation, column, requests.back(), rows.longest());
  }
  return Plan(requests);
}

}  // namespace

Names column_names(const Names& features) {
  Names columns = distinct_columns(features);
  for (const std::string& column : columns) parse_column(extracting, column);
  return columns;
}

FeatureTable extract(const BatchView& rows, const Names& features, const Execution& execution) {
  FeatureTable table{distinct_columns(features)};
  const Plan plan = plan_for(extracting, table.names, rows);
  table.values = kernels::run(plan.job(extracting), rows, std::ssize(table.names), execution);
  return table;
}

void extract_into(std::span<double> out, const BatchView& rows, const Names& features,
                  const Execution& execution) {
  const Plan plan = plan_for(extracting, distinct_columns(features), rows);
  kernels::run_into(out, plan.job(extracting), rows, execution);
}

Values extract_column(const BatchView& rows, std::string_view column, const Execution& execution) {
  const std::string_view feature = column.substr(0, column.find("__"));
  const Plan plan = plan_for(feature, {std::string(column)}, rows);
  return kernels::run(plan.job(feature), rows, 1, execution).values;
}

Batch local_maxima(const BatchView& rows, const Execution& execution) {
  const auto needs = [](std::int64_t n) { return kernels::Needs{n, 0, 50.0 + n}; };
  return kernels::run({"local_maxima", kernels::KernelId::mark_local_maxima, {}, needs}, rows,
                      execution);
}

}  // namespace kalta::features
