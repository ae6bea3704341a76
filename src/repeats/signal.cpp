#include "repeats/signal.hpp"

#include <algorithm>
#include <cmath>

namespace kalta::repeats {
namespace {

auto first_ending_after(const std::vector<detail::Run>& runs, std::int64_t position) {
  return std::partition_point(runs.begin(), runs.end(),
                              [&](detail::Run run) { return run.end() <= position; });
}

}  // namespace

Grain Grain::coarsest(std::int64_t length, std::int64_t fewest) {
  const std::int64_t step = std::max<std::int64_t>(length / fewest, 1);
  return {step, length / step};
}

Signal::Signal(std::span<const double> values)
    : values_(values),
      centre_(detail::quantile(values, 0.5)),
      sums_(values.size() + 1),
      gaps_(detail::gaps(values)),
      stuck_runs_(detail::constant_runs(values, 3)) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    sums_[i + 1] = sums_[i] + (std::isnan(values[i]) ? 0 : values[i] - centre_);
  }
}

bool Signal::is_whole(std::int64_t start, std::int64_t length) const {
  if (start < 0 || start + length > size()) return false;
  const auto gap = first_ending_after(gaps_, start);
  return gap == gaps_.end() || gap->start >= start + length;
}

bool Signal::can_occur(std::int64_t start, std::int64_t length) const {
  if (!is_whole(start, length)) return false;
  // A run that fills over half of the window holds its middle.
  const auto run = first_ending_after(stuck_runs_, start + length / 2);
  return run == stuck_runs_.end() || run->length < length ||
         std::min(run->end(), start + length) - std::max(run->start, start) <= length / 2;
}

std::vector<double> Signal::means(std::int64_t start, Grain grain) const {
  std::vector<double> result(grain.count, NAN);
  auto gap = first_ending_after(gaps_, start);
  for (double& value : result) {
    const std::int64_t end = start + grain.step;
    while (gap != gaps_.end() && gap->end() <= start) ++gap;
    if (start >= 0 && end <= size() && (gap == gaps_.end() || gap->start >= end)) {
      value = mean(start, grain.step);
    }
    start = end;
  }
  return result;
}

}  // namespace kalta::repeats
