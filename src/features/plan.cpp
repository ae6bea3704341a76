#include "features/plan.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "features/mexican_hat.hpp"

namespace kalta::features {
namespace {

using namespace kernels;

/// What a step asks of the shared stages and, for a series of n points, of memory and time.
struct Demand {
  int stages = 0;
  std::int64_t work = 0;
  double nanoseconds_per_point = 0;
  double highest_lag = 0;
};

Demand demand_of(const Request& step, std::int64_t n) {
  constexpr int lags = stage_centred | stage_lags;
  constexpr int spectrum = stage_centred | stage_spectrum;
  constexpr int order = stage_sorted | stage_order;
  switch (step.calculator) {
    case calc_summary:
      return {};
    case calc_median:
    case calc_quantile:
    case calc_symmetry:
    case calc_binned_entropy:
    case calc_repeats:
      return {stage_sorted};
    case calc_count:
      return {step.selector == count_share_beyond ? stage_centred : 0, 0, 0.2};
    case calc_peaks:
    case calc_mass:
      return {0, 2 * n, 0.8};
    case calc_trend:
      return {stage_centred, 2 * n, 1};
    case calc_autocorrelation:
      return {lags, 0, 0, step.argument};
    case calc_partial_autocorrelation:
      return {lags, 4 * n, 0.2 * std::min<double>(step.argument, n), step.argument};
    case calc_aggregate_autocorrelation:
    case calc_ljung_box:
      return {lags, n, 0, step.a};
    case calc_entropy:
      return {order, entropy_work(n), 10 + 0.015 * n};
    case calc_friedrich:
      return {order | stage_centred,
              friedrich_work(static_cast<i64>(step.a), static_cast<i64>(step.b)), 5};
    case calc_fourier_term:
    case calc_spectrum_shape:
      return {spectrum, n, 1};
    case calc_welch:
      return {stage_centred, 4 * n, 2};
    case calc_wavelet:
      return {0, n, 1};
    case calc_wavelet_peaks:
      return {0, wavelet_peak_work(n), step.a * (8 + std::min<double>(step.a, n)) + 0.004 * n};
    default:
      return {0, 0, 0.5};
  }
}

}  // namespace

Plan::Plan(std::span<const Request> requests) : columns_(std::ssize(requests)) {
  std::map<std::tuple<int, int, double, double>, std::vector<std::int64_t>> steps;
  for (std::int64_t column = 0; column < columns_; ++column) {
    const Request& request = requests[column];
    const bool selects_work = request.calculator == calc_count || request.calculator == calc_strike;
    steps[{request.calculator, selects_work ? request.selector : 0, request.a, request.b}]
        .push_back(column);
  }

  const std::size_t tables_start =
      plan_header_size + step_header_size * steps.size() + column_size * requests.size();
  std::vector<double> tables;
  parameters_.resize(plan_header_size);
  for (const auto& [key, columns] : steps) {
    const Request& step = steps_.emplace_back(
        requests[std::ranges::max(columns, {}, [&](auto at) { return requests[at].argument; })]);
    const Demand demand = demand_of(step, 0);
    stages_ |= demand.stages;
    highest_lag_ = std::max(highest_lag_, static_cast<std::int64_t>(demand.highest_lag));

    double b = step.b;
    if (step.calculator == calc_wavelet && step.b == static_cast<double>(mexican_hat)) {
      b = static_cast<double>(tables_start + tables.size());
      const Filter filter = mexican_hat_filter(step.a);
      tables.push_back(static_cast<double>(filter.taps.size()));
      tables.push_back(static_cast<double>(filter.middle));
      tables.insert(tables.end(), filter.taps.begin(), filter.taps.end());
    }
    parameters_.insert(parameters_.end(),
                       {static_cast<double>(step.calculator), static_cast<double>(columns.size()),
                        step.a, b, step.argument});
    for (const std::int64_t column : columns) {
      parameters_.insert(parameters_.end(), {static_cast<double>(column),
                                             static_cast<double>(requests[column].selector),
                                             requests[column].argument});
    }
  }
  parameters_.insert(parameters_.end(), tables.begin(), tables.end());
  parameters_[0] = stages_;
  parameters_[1] = static_cast<double>(highest_lag_);
  parameters_[2] = static_cast<double>(steps.size());
}

Needs Plan::needs(std::int64_t n) const {
  std::int64_t work = 0;
  double per_point = 0.5;
  if (stages_ & stage_sorted) per_point += stages_ & stage_order ? 10 : 3;
  if (stages_ & stage_spectrum) {
    work = spectrum_work(n);
    per_point += chirp_size(n) > 0 ? 50 : 10;
  }
  if (stages_ & stage_lags) {
    work = std::max(work, lag_work(n, n, highest_lag_ + 1));
    per_point += 0.2 * static_cast<double>(std::min<std::int64_t>({highest_lag_, n, 600}));
  }
  for (const Request& step : steps_) {
    const Demand demand = demand_of(step, n);
    work = std::max(work, demand.work);
    per_point += demand.nanoseconds_per_point;
  }
  return {columns_, stage_offsets(stages_, n).work + work, 50 + 10.0 * columns_ + per_point * n};
}

Job Plan::job(std::string_view operation) const {
  return {operation, KernelId::extract_features, parameters_,
          [this](std::int64_t n) { return needs(n); },
          [this](std::int64_t n, double nanoseconds) { return passes(n, nanoseconds); }};
}

// The first pass makes the shared stages.
std::vector<Pass> Plan::passes(std::int64_t n, double nanoseconds) const {
  std::vector<Pass> all{{.parts = 1}};
  double filled = nanoseconds;
  for (i32 step = 0; step < std::ssize(steps_); ++step) {
    const double time = (1 + demand_of(steps_[step], n).nanoseconds_per_point) * n;
    if (std::exchange(filled, filled + time) + time <= nanoseconds) {
      ++all.back().end_step;
      continue;
    }
    const bool has_parts =
        steps_[step].calculator == calc_entropy || steps_[step].calculator == calc_wavelet_peaks;
    const i32 parts = has_parts ? 1 + static_cast<i32>(time / nanoseconds) : 1;
    for (i32 part = 0; part < parts; ++part)
      all.push_back({static_cast<i32>(all.size()), step, step + 1, part, parts});
    filled = time;
  }
  return all;
}

}  // namespace kalta::features
