#include "random/request.hpp"

#include <fmt/core.h>

#include <cmath>

#include "random/memory.hpp"
#include "random/poisson.hpp"

namespace kalta::random {
namespace {

void check_dtype(std::string_view what, DType given, DType wanted) {
  if (given == wanted) return;
  throw StatusError(Status::type_error, fmt::format("random: {} are {}, not {}", what,
                                                    name_of(wanted), name_of(given)));
}

Kind real_kind(DType dtype, Kind as_float, Kind as_double) {
  if (dtype == DType::float32) return as_float;
  if (dtype == DType::float64) return as_double;
  throw StatusError(Status::type_error,
                    fmt::format("random: uniform, normal and log-normal values are float32 or "
                                "float64, not {}",
                                name_of(dtype)));
}

void check_moments(double mean, double stddev, DType dtype) {
  const auto is_finite = [dtype](double x) {
    return dtype == DType::float32 ? std::isfinite(static_cast<float>(x)) : std::isfinite(x);
  };
  if (is_finite(mean) && is_finite(stddev) && stddev >= 0) return;
  throw StatusError(Status::out_of_range,
                    fmt::format("random: the mean is {} and stddev is {}; use numbers that are "
                                "finite in {}, and a stddev of 0 or more",
                                mean, stddev, name_of(dtype)));
}

}  // namespace

Request::Request(const Settings& settings, const Distribution& distribution, DType dtype,
                 std::int64_t count) {
  const auto set_moments = [&](double mean, double stddev) {
    if (settings.options.check_moments) check_moments(mean, stddev, dtype);
    shift = mean;
    scale = stddev;
    shift_float = static_cast<float>(mean);
    scale_float = static_cast<float>(stddev);
  };

  if (std::holds_alternative<Bits>(distribution)) {
    check_dtype("this generator's bits", dtype,
                settings.family == SOBOL64 ? DType::uint64 : DType::uint32);
  } else if (std::holds_alternative<Uniform>(distribution)) {
    kind = real_kind(dtype, UNIFORM_FLOAT, UNIFORM_DOUBLE);
  } else if (const auto* normal = std::get_if<Normal>(&distribution)) {
    kind = real_kind(dtype, NORMAL_FLOAT, NORMAL_DOUBLE);
    set_moments(normal->mean, normal->stddev);
  } else if (const auto* lognormal = std::get_if<LogNormal>(&distribution)) {
    kind = real_kind(dtype, LOGNORMAL_FLOAT, LOGNORMAL_DOUBLE);
    set_moments(lognormal->mean, lognormal->stddev);
  } else {
    check_dtype("Poisson values", dtype, DType::uint32);
    const double lambda = std::get<Poisson>(distribution).lambda;
    check_lambda(lambda);
    kind = poisson_uses_normal(settings.family, lambda) ? POISSON_NORMAL : POISSON_TABLE;
    shift = lambda;
    scale = std::sqrt(shift);
    shift_float = static_cast<float>(lambda);
    scale_float = std::sqrt(shift_float);
  }

  if (const std::int64_t dimensions = settings.options.dimensions; count % dimensions != 0) {
    throw StatusError(Status::length_not_multiple,
                      fmt::format("random: the count is {}, but each point has {} dimensions; use "
                                  "a multiple of {}",
                                  count, dimensions, dimensions));
  }
}

}  // namespace kalta::random
