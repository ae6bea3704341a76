#pragma once

#include <span>
#include <vector>

#include "backend/portable/run.hpp"

namespace kalta::features {

/// The limit of a parameter whose cost does not shrink with the series.
constexpr std::int64_t most_bins = 1'000'000;

/// One column, in the terms of kernels/features/plan.h. Columns with the same calculator, `a` and
/// `b` share a step.
struct Request {
  kernels::Calculator calculator;
  int selector = 0;
  double argument = 0;
  double a = 0;
  double b = 0;
};

/// The `b` of a wavelet's request.
enum Wavelet { ricker, mexican_hat };

/// The steps that compute some columns.
class Plan {
 public:
  explicit Plan(std::span<const Request> requests);

  /// The plan must outlive it.
  [[nodiscard]] kernels::Job job(std::string_view operation) const;

 private:
  [[nodiscard]] std::vector<kernels::Pass> passes(std::int64_t n, double nanoseconds) const;

  [[nodiscard]] kernels::Needs needs(std::int64_t n) const;

  std::int64_t columns_;
  int stages_ = 0;
  std::int64_t highest_lag_ = 0;
  /// The request of each step that has the highest argument.
  std::vector<Request> steps_;
  std::vector<double> parameters_;
};

}  // namespace kalta::features
