#include "profile/windows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "backend/cpu/parallel.hpp"
#include "backend/cpu/profile/direct.hpp"
#include "kalta/error.hpp"
#include "profile/values.hpp"

namespace kalta::profile {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64 &&
                  std::numeric_limits<long double>::max_exponent >= 4096,
              "window statistics need a long double wider than float64");

/// Marks the windows that hold a gap, and fills each gap with the value before it so that sums can
/// run through. Returns whether any window is whole.
bool fill_gaps(Windows& windows, std::int64_t window) {
  const auto first = std::ranges::find_if(windows.value, [](double x) { return std::isfinite(x); });
  if (first == windows.value.end()) return false;
  double last = *first;
  std::int64_t run = 0;
  bool any_whole = false;
  for (std::int64_t i = 0; i < std::ssize(windows.value); ++i) {
    const bool finite = std::isfinite(windows.value[i]);
    run = finite ? run + 1 : 0;
    last = windows.value[i] = finite ? windows.value[i] : last;
    if (i + 1 < window) continue;
    windows.grade[i + 1 - window] = run >= window ? kernels::GRADE_FLOAT32 : kernels::GRADE_GAP;
    any_whole |= run >= window;
  }
  return any_whole;
}

struct Sums {
  long double values = 0;
  long double squares = 0;

  void add(long double value) {
    values += value;
    squares += value * value;
  }
};

/// The windows from `begin` to `end`, at most `window` of them, all hold one value: the pivot. Sums
/// run outwards from it and nothing is ever taken away, so a spike leaves no trace on windows that
/// do not hold it. A sum of squares is 0 only if all the values are equal.
void summarise_around_pivot(Windows& windows, std::int64_t window, std::int64_t begin,
                            std::int64_t end, std::vector<Sums>& before) {
  const double* value = windows.value.data();
  const std::int64_t pivot = begin + window - 1;
  const long double level = value[pivot];
  const long double share = 1.0L / window;
  Sums sums;
  for (std::int64_t i = pivot; i >= begin; --i) {
    sums.add(value[i] - level);
    if (i < end) before[i - begin] = sums;
  }
  Sums after;
  for (std::int64_t i = begin; i < end; ++i) {
    after.add(value[i + window - 1] - level);
    const long double total = before[i - begin].values + after.values;
    const long double squares = before[i - begin].squares + after.squares;
    windows.mean[i] = static_cast<double>((level - value[i]) + total * share);
    windows.norm[i] = static_cast<double>(std::sqrt(squares - total * total * share));
  }
}

void summarise(Windows& windows, std::int64_t window, detail::Monitor& monitor) {
  const std::int64_t piece = window * (1 + (1 << 14) / window);
  cpu::for_each_piece(windows.size(), piece, [&](std::int64_t begin, std::int64_t end) {
    monitor.poll();
    std::vector<Sums> before(std::min(window, end - begin));
    for (std::int64_t first = begin; first < end; first += window) {
      summarise_around_pivot(windows, window, first, std::min(first + window, end), before);
    }
  });
}

/// Returns whether any window is left.
bool make_gaps_of_constants(Windows& windows) {
  for (std::int64_t i = 0; i < windows.size(); ++i) {
    if (windows.norm[i] == 0) windows.grade[i] = kernels::GRADE_GAP;
  }
  return std::ranges::find(windows.grade, kernels::GRADE_FLOAT32) != windows.grade.end();
}

/// A constant window borrows the norm before it, which gives its thresholds a scale.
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

}  // namespace

double Direction::distance(std::int64_t i, std::int64_t j) const {
  const int constants = (rows.grade[i] == kernels::GRADE_CONSTANT ? 1 : 0) +
                        (columns.grade[j] == kernels::GRADE_CONSTANT ? 1 : 0);
  return constants > 0 ? 2.0 - constants
                       : cpu::measure_pair(join.metric, rows.side(), i, columns.side(), j);
}

Join prepare_join(const Request& request, detail::Monitor& monitor) {
  const std::int64_t window = request.window;
  const bool normalize = request.options.normalize;
  Values values = load_values(request.series);
  Join join{.metric = {static_cast<std::int32_t>(window), normalize ? 1 : 0, values.centre},
            .distance_factor = normalize ? std::sqrt(static_cast<double>(window)) : 1,
            .exponent = normalize ? 0 : values.exponent,
            .excluded = request.excluded(),
            .k = request.options.k,
            .directions = request.has_two_directions() ? 2U : 1U};
  for (detail::Array<double>& value : values.series) {
    monitor.poll();
    const std::int64_t size = std::ssize(value) - window + 1;
    Windows windows{.value = std::move(value),
                    .mean = detail::Array<double>(size),
                    .norm = detail::Array<double>(size),
                    .grade = detail::Array<std::uint8_t>(size),
                    .noise = std::vector<double>(size / kernels::NOISE_BLOCK + 1)};
    const char* name = join.series.empty() ? "series" : "second series";
    if (!fill_gaps(windows, window)) {
      throw InvalidArgument(fmt::format(
          "matrix_profile: every window of the {} holds NaN or infinity; it needs {} finite values "
          "in a row, so fill the gaps or use a shorter window",
          name, window));
    }
    summarise(windows, window, monitor);
    if (request.options.skip_constant && !make_gaps_of_constants(windows)) {
      throw InvalidArgument(fmt::format(
          "matrix_profile: every window of the {} is constant or holds a gap; do not skip constant "
          "windows, or use a longer window",
          name));
    }
    if (normalize) mark_constants(windows);
    join.series.push_back(std::move(windows));
  }
  return join;
}

}  // namespace kalta::profile
