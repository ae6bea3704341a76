#include "kalta/normalization.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "backend/portable/run.hpp"
#include "kalta/error.hpp"

namespace kalta::normalization {
namespace {

Batch normalize(std::string_view operation, kernels::Normalization kind, const BatchView& rows,
                const MinMaxOptions& options, const Execution& execution) {
  if (!(options.epsilon >= 0)) {
    throw InvalidArgument(
        fmt::format("{}: epsilon is {}; use 0 or more", operation, options.epsilon));
  }
  if (!std::isfinite(options.high - options.low)) {
    throw InvalidArgument(fmt::format("{}: low is {} and high is {}; use finite numbers", operation,
                                      options.low, options.high));
  }
  const std::array parameters = {static_cast<double>(kind), options.epsilon, options.low,
                                 options.high};
  const auto needs = [](std::int64_t n) { return kernels::Needs{n, 0, 50.0 + n}; };
  return kernels::run({operation, kernels::KernelId::normalize_series, parameters, needs}, rows,
                      execution);
}

}  // namespace

Batch z_normalize(const BatchView& rows, const ZOptions& options, const Execution& execution) {
  return normalize("z_normalize", kernels::by_deviation, rows, {.epsilon = options.epsilon},
                   execution);
}

Batch min_max_normalize(const BatchView& rows, const MinMaxOptions& options,
                        const Execution& execution) {
  return normalize("min_max_normalize", kernels::by_min_max, rows, options, execution);
}

Batch mean_normalize(const BatchView& rows, const Execution& execution) {
  return normalize("mean_normalize", kernels::by_range, rows, {}, execution);
}

Batch decimal_scale(const BatchView& rows, const DecimalScaleOptions& options,
                    const Execution& execution) {
  return normalize("decimal_scale",
                   options.inclusive ? kernels::by_decimal_inclusive : kernels::by_decimal, rows,
                   {}, execution);
}

}  // namespace kalta::normalization
