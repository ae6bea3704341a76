#include "join/windows.hpp"

#include <algorithm>
#include <cmath>

#include "backend/cpu/join/direct.hpp"
#include "core/operation.hpp"
#include "join/moments.hpp"
#include "join/values.hpp"
#include "runtime/parallel.hpp"
#include "runtime/stop.hpp"

namespace kalta::join {
namespace {

/// Marks the windows that hold a gap, and fills each gap with the value before it so that sums can
/// run through. Returns whether any window is whole.
bool fill_gaps(Windows& windows, std::int64_t window) {
  const auto is_finite = [](double x) { return std::isfinite(x); };
  const auto begin = windows.value.begin();
  const auto end = windows.value.end();
  std::ranges::fill(windows.grade, kernels::GRADE_GAP);
  bool any_whole = false;
  for (auto gap = begin; gap != end;) {
    const auto run = std::find_if(gap, end, is_finite);
    std::fill(gap, run, gap != begin ? gap[-1] : run != end ? *run : 0);
    gap = std::find_if_not(run, end, is_finite);
    if (gap - run < window) continue;
    std::fill_n(windows.grade.begin() + (run - begin), gap - run - window + 1,
                kernels::GRADE_FLOAT32);
    any_whole = true;
  }
  return any_whole;
}

/// Returns whether any window is left.
bool make_gaps_of_constants(Windows& windows) {
  for (std::int64_t i = 0; i < windows.size(); ++i) {
    if (windows.norm[i] == 0) windows.grade[i] = kernels::GRADE_GAP;
  }
  return std::ranges::find(windows.grade, kernels::GRADE_FLOAT32) != windows.grade.end();
}

}  // namespace

void summarise(std::span<const double> values, std::int64_t window, std::span<double> means,
               std::span<double> norms) {
  const std::int64_t piece = window * (1 + (1 << 14) / window);
  runtime::for_each_piece(std::ssize(means), piece, [&](std::int64_t begin, std::int64_t end) {
    RollingMoments(window).fill(&values[begin], end - begin, &means[begin], &norms[begin]);
  });
}

void mark_constants(Windows& windows) {
  const auto first = std::ranges::find_if(windows.norm, [](double norm) { return norm > 0; });
  double last = first == windows.norm.end() ? 1 : *first;
  for (std::int64_t i = 0; i < windows.size(); ++i) {
    if (windows.norm[i] > 0) {
      last = windows.norm[i];
      continue;
    }
    windows.norm[i] = last;
    if (windows.grade[i] != kernels::GRADE_GAP) windows.grade[i] = kernels::GRADE_CONSTANT;
  }
}

double Direction::distance(std::int64_t i, std::int64_t j) const {
  return cpu::pair_distance(join.metric, rows.side(), i, columns.side(), j);
}

void Join::make_public(std::span<double> distances) const {
  if (!metric.normalize) return scale_by(distances, exponent);
  for (double& distance : distances) distance *= distance_factor;
}

Join prepare_join(const Request& request, Gaps gaps) {
  const detail::Operation operation{request.operation};
  const std::int64_t window = request.window;
  const bool normalize = request.options.normalize;
  Values values = load_values(request);
  Join join{.metric = {static_cast<std::int32_t>(window), normalize ? 1 : 0, values.centre},
            .distance_factor = normalize ? std::sqrt(static_cast<double>(window)) : 1,
            .exponent = normalize ? 0 : values.exponent,
            .excluded = request.excluded(),
            .k = request.options.k,
            .directions = request.has_two_directions() ? 2U : 1U,
            .channels = static_cast<std::int64_t>(request.channels)};
  for (runtime::Array<double>& value : values.series) {
    runtime::poll();
    const std::int64_t size = std::ssize(value) - window + 1;
    Windows windows{.value = std::move(value),
                    .mean = runtime::Array<double>(size),
                    .norm = runtime::Array<double>(size),
                    .grade = runtime::Array<std::uint8_t>(size),
                    .noise = std::vector<double>(size / kernels::NOISE_BLOCK + 1)};
    const char* name = join.series.empty() ? "series" : "second series";
    if (!fill_gaps(windows, window) && gaps == Gaps::not_everywhere) {
      operation.refuse(
          "every window of the {} holds NaN or infinity; it needs {} finite values in a row, so "
          "fill the gaps or use a shorter window",
          name, window);
    }
    summarise(windows.value, window, windows.mean, windows.norm);
    if (request.options.skip_constant && !make_gaps_of_constants(windows) &&
        gaps == Gaps::not_everywhere) {
      operation.refuse(
          "every window of the {} is constant or holds a gap; do not skip constant windows, or use "
          "a longer window",
          name);
    }
    if (normalize) mark_constants(windows);
    join.series.push_back(std::move(windows));
  }
  return join;
}

}  // namespace kalta::join
