#include "detect/matches.hpp"

#include <algorithm>
#include <cmath>

#include "core/operation.hpp"
#include "detect/robust.hpp"
#include "kalta/matrix_profile.hpp"
#include "runtime/small_jobs.hpp"

namespace kalta::detect {
namespace {

// Wilder values would slow the engine, and the other measures see them.
constexpr double wildest_point = 1e3;

// The means of `step` samples at a time. The season stands in for a missing sample.
std::vector<double> means_of(const Signals& signals, std::int64_t step) {
  const std::vector<float>& season = signals.expectation.season;
  std::vector<double> means(signals.size() / step);
  for (std::int64_t i = 0; i < std::ssize(means); ++i) {
    std::int64_t count = 0;
    for (std::int64_t k = i * step; k < (i + 1) * step; ++k) {
      const float value =
          std::isnan(signals.detrended[k]) && !season.empty() ? season[k] : signals.detrended[k];
      if (std::isnan(value)) continue;
      means[i] += value;
      ++count;
    }
    means[i] =
        4 * count >= 3 * step ? std::clamp(means[i] / count, -wildest_point, wildest_point) : NAN;
  }
  return means;
}

std::vector<double> points_of(const Signals& signals, const Signals& reference, std::int64_t step) {
  std::vector<double> points = means_of(signals, step);
  // A bridge is an odd shape, unless the reference has so many gaps that few windows are whole.
  const std::vector<double> normal = &signals == &reference ? points : means_of(reference, step);
  if (detail::gaps(normal).size() * 8 * points_in_match > normal.size()) bridge_gaps(points, 3);
  for (const ClockShift& shift : signals.expectation.clock_shifts) {
    if (shift.sample / step < std::ssize(points)) points[shift.sample / step] = NAN;
  }
  return points;
}

/// Each window's distance to its match, or NaN, and the place of that match.
struct Nearest {
  std::vector<float> distance;
  std::vector<std::int64_t> index;
};

class Joiner {
 public:
  Joiner(const Signals& signals, Scale scale, const Context& context)
      : context_(context),
        step_(std::max<std::int64_t>(scale.window / points_in_match, 1)),
        length_(scale.window / step_),
        points_(points_of(signals, context.subject.reference(), step_)),
        windows_(std::ssize(points_) - length_ + 1),
        nearest_{std::vector<float>(windows_, NAN), std::vector<std::int64_t>(windows_, -1)} {}

  Nearest within_pieces() && {
    for_each_piece({0, windows_},
                   [&](Run piece, const Execution& own) { join(piece, {}, 0, length_, own); });
    return std::move(nearest_);
  }

  /// The last piece of a baseline is what all else is matched with. New data finds no match from
  /// its own hour there, so neither may the piece itself.
  Nearest as_baseline() && {
    const Run last = last_piece(points_);
    join(last, {}, 0, std::max(length_, last.length / 8), context_.execution);
    for_each_piece({0, last.start}, [&](Run piece, const Execution& own) {
      join(piece, points_in(points_, last), last.start, 0, own);
    });
    return std::move(nearest_);
  }

  Nearest against(const Signals& baseline) && {
    const std::vector<double> good = points_of(baseline, baseline, step_);
    const Run last = last_piece(good);
    for_each_piece({0, windows_}, [&](Run piece, const Execution& own) {
      join(piece, points_in(good, last), last.start, 0, own);
    });
    return std::move(nearest_);
  }

 private:
  [[nodiscard]] Run last_piece(std::span<const double> points) const {
    const std::int64_t windows = std::ssize(points) - length_ + 1;
    const std::int64_t count = std::min(windows, context_.plan.piece);
    return {windows - count, count};
  }

  [[nodiscard]] std::span<const double> points_in(std::span<const double> points,
                                                  Run windows) const {
    return points.subspan(windows.start, windows.length + length_ - 1);
  }

  template <class Work>
  void for_each_piece(Run windows, Work work) {
    const std::int64_t pieces = (windows.length + context_.plan.piece - 1) / context_.plan.piece;
    runtime::for_each_small_job(
        pieces, context_.execution, [&](std::int64_t i, const Execution& execution) {
          const std::int64_t first = windows.length * i / pieces;
          work(Run{windows.start + first, windows.length * (i + 1) / pieces - first}, execution);
        });
  }

  // With itself, if there are no `others`.
  void join(Run piece, std::span<const double> others, std::int64_t first_other,
            std::int64_t exclusion, const Execution& where) {
    const std::span<const double> own = points_in(points_, piece);
    const double seconds = piece.length *
                           seconds_a_window(others.empty() ? piece.length / 2.0 : others.size()) /
                           context_.plan.join_speedup;
    const bool is_possible =
        detail::has_whole_window(own, length_) &&
        (others.empty() ? piece.length > exclusion + 1 : detail::has_whole_window(others, length_));
    if (!is_possible) return context_.monitor.advance(seconds);
    const Execution execution = runtime::as_step(where, context_.monitor, seconds);
    const MatrixProfile profile =
        others.empty() ? matrix_profile(own, length_, {.exclusion = exclusion}, execution)
                       : matrix_profile(own, length_, others, {}, execution);
    for (std::int64_t i = 0; i < piece.length; ++i) {
      if (profile.index[i] < 0) continue;
      nearest_.distance[piece.start + i] = profile.distance[i];
      nearest_.index[piece.start + i] =
          profile.index[i] + (others.empty() ? piece.start : first_other);
    }
  }

  const Context& context_;
  std::int64_t step_;
  std::int64_t length_;
  std::vector<double> points_;
  std::int64_t windows_;
  Nearest nearest_;
};

}  // namespace

Matches match_windows(const Signals& signals, Scale scale, const Context& context) {
  const Subject& subject = context.subject;
  Joiner joiner(signals, scale, context);
  const bool is_reference = &signals == &subject.reference();
  Nearest nearest = !subject.baseline ? std::move(joiner).within_pieces()
                    : is_reference    ? std::move(joiner).as_baseline()
                                      : std::move(joiner).against(*subject.baseline);
  std::vector<float>& kept = context.baseline_distances[scale.window];
  if (subject.baseline && is_reference) kept = nearest.distance;
  const std::vector<float>& normal = subject.baseline ? kept : nearest.distance;

  const double least = std::fmax(Sample(normal).median() / 10, least_distance);
  std::vector<float> isolation(nearest.distance.size(), NAN);
  for (std::size_t i = 0; i < isolation.size(); ++i) {
    if (nearest.index[i] >= 0)
      isolation[i] = nearest.distance[i] / (normal[nearest.index[i]] + least);
  }
  return {std::move(nearest.distance), std::move(isolation)};
}

}  // namespace kalta::detect
