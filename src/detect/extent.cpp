#include "detect/extent.hpp"

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "detect/robust.hpp"

namespace kalta::detect {
namespace {

constexpr std::int64_t longest_spike = 4;

// The run around `centre`, within `limits`, whose gains have the greatest sum. It looks no farther
// once it has lost `patience`.
template <class Gain>
Run grow(std::int64_t centre, Run limits, double patience, Gain gain) {
  const auto edge = [&](std::int64_t direction) {
    std::int64_t best = centre;
    double balance = 0;
    for (auto i = centre + direction; i >= limits.start && i < limits.end() && balance > -patience;
         i += direction) {
      const double own = gain(i);
      balance += std::isnan(own) ? 0 : own;
      if (balance > 0) std::tie(best, balance) = std::pair(i, 0.0);
    }
    return best;
  };
  const std::int64_t first = edge(-1);
  return {first, edge(1) - first + 1};
}

// The place in `run` of the value farthest from `centre`.
std::int64_t farthest(std::span<const float> values, Run run, double centre) {
  std::int64_t best = run.start;
  for (std::int64_t i = run.start; i < run.end(); ++i) {
    if (std::isnan(values[best]) || std::abs(values[i] - centre) > std::abs(values[best] - centre))
      best = i;
  }
  return best;
}

// The samples around the one at `peak` that are far from `centre` too. Most of a noisy or swinging
// fault is near the centre, so a far sample makes up for four near ones.
Run far_from(std::span<const float> values, std::int64_t peak, double centre, double deviation,
             Run limits) {
  const double cutoff = std::max(3 * deviation, std::abs(values[peak] - centre) / 4);
  return grow(peak, limits, 4, [&](std::int64_t i) {
    return std::isnan(values[i]) ? NAN : std::abs(values[i] - centre) > cutoff ? 1 : -0.26;
  });
}

}  // namespace

Locator::Locator(const Subject& subject, double threshold)
    : signals_(subject.series), threshold_(threshold) {
  std::vector<float> values = subject.reference().undisplaced_residual();
  // The wider estimate suits peaky data, but a long fault in it must not count.
  Sample residuals(values);
  deviation_ = std::fmax(std::min(residuals.deviation(0.98), 2 * residuals.deviation(0.5)),
                         subject.resolution);
  if (subject.baseline) deviation_ = std::fmax(deviation_, residuals.deviation(0.98));
  for (std::size_t i = values.size() - 1; i > 0; --i) values[i] -= values[i - 1];
  change_deviation_ = std::fmax(Sample(values).deviation(), subject.resolution);
}

Run Locator::clipped(std::int64_t start, std::int64_t end) const {
  start = std::clamp<std::int64_t>(start, 0, signals_.size() - 1);
  return {start, std::clamp(end, start + 1, signals_.size()) - start};
}

double Locator::mean_residual(Run run) const {
  double sum = 0;
  double count = 0;
  for (const float value : std::span(signals_.residual).subspan(run.start, run.length)) {
    if (std::isnan(value)) continue;
    sum += value;
    ++count;
  }
  return sum / count;
}

std::optional<Run> Locator::beyond_all_usual(Run within) const {
  const std::span<const float> residual = signals_.residual;
  const std::int64_t peak = farthest(residual, within, 0);
  const double height = std::abs(residual[peak]);
  if (!(height > 5 * deviation_)) return std::nullopt;
  // A heartbeat is far from the mean too, but so is the next.
  const auto share_as_high = [&](std::span<const float> values) {
    double count = 0;
    double all = 0;
    for_some(std::ssize(values), 4096, [&](std::int64_t i) {
      count += std::abs(values[i]) > height / 1.5 ? 1 : 0;
      ++all;
    });
    return count / all;
  };
  const Run run = far_from(residual, peak, 0, deviation_, {0, signals_.size()});
  const bool is_usual = signals_.expectation.season.empty() && 4 * run.length < within.length &&
                        share_as_high(residual) * within.length > 0.1 * run.length;
  return is_usual ? std::nullopt : std::optional(run);
}

std::optional<Run> Locator::beyond_its_surroundings(Run within) const {
  const std::span<const float> residual = signals_.residual;
  const Run wide = clipped(within.start - within.length - 8, within.end() + within.length + 8);
  std::vector<float> around(&residual[wide.start], &residual[within.start]);
  around.insert(around.end(), residual.begin() + within.end(), residual.begin() + wide.end());
  Sample sample(around);
  const double centre = sample.median();
  const double spread = std::max(sample.quantile(1) - centre, centre - sample.quantile(0));
  const std::int64_t peak = farthest(residual, within, centre);
  if (!(std::abs(residual[peak] - centre) > 2 * spread)) return std::nullopt;
  return far_from(residual, peak, centre, spread / 3, within);
}

std::optional<Run> Locator::shifted(Run core, Run within) const {
  const double mean = mean_residual(core);
  if (!(std::abs(mean) > deviation_)) return std::nullopt;
  return grow(core.start + core.length / 2, within, infinity, [&](std::int64_t i) {
    return std::clamp(signals_.residual[i] / mean - 0.5, -1.5, 1.5);
  });
}

Event Locator::locate(const Evidence& evidence, std::int64_t sample, double score) const {
  const auto strength = [&](const Evidence::Layer& layer) {
    return layer.cells[layer.strongest_near(sample)];
  };
  const double strongest = strength(std::ranges::max(evidence.layers(), {}, strength));
  const Evidence::Layer& layer = *std::ranges::find_if(evidence.layers(), [&](const auto& each) {
    return strength(each) >= std::min(0.6 * strongest, threshold_);
  });
  const double cutoff = std::min<double>(0.6 * strength(layer), 0.6 * threshold_);
  const Run cells = grow(layer.strongest_near(sample), {0, std::ssize(layer.cells)}, 4,
                         [&](std::int64_t i) { return layer.cells[i] > cutoff ? 1 : -0.6; });
  const std::int64_t window = layer.scale.window;
  const Run seen = clipped(cells.start * layer.scale.cell(), cells.end() * layer.scale.cell());
  if (window == 1) {
    // A drift beyond the baseline's is followed by blocks, so its edges are vague.
    const std::optional<Run> far = beyond_all_usual(seen);
    const bool is_like = far && far->length < 8 * seen.length + 8;
    return {.samples = !is_like                                                ? seen
                       : 4 * far->length > 3 * seen.length && seen.length > 32 ? *far
                                                                               : hull(seen, *far),
            .score = score,
            .blur = 1,
            .window = 1};
  }

  // Windows that only touch the event see it too.
  const std::int64_t rim = std::min((seen.length - window) / 2, window / 2);
  const Run core = clipped(seen.start + rim, seen.end() - rim);
  const Run within = clipped(seen.start - window / 2, seen.end() + window / 2);
  for (const std::optional<Run>& sharp :
       {beyond_all_usual(within), shifted(core, within), beyond_its_surroundings(within)}) {
    // Its blur can explain a core of a window or so, but no more.
    if (sharp && sharp->length + 1.5 * window >= core.length && distance_between(*sharp, seen) <= 0)
      return {.samples = *sharp,
              .score = score,
              .blur = std::min(window, sharp->length) / 8 + 1,
              .window = std::min(window, sharp->length)};
  }
  return {.samples = core, .score = score, .blur = window, .window = window};
}

// The samples just outside a sharp edge are badly predicted too.
Run Locator::trimmed(Run run) const {
  const auto height = [&](std::int64_t sample) { return std::abs(signals_.residual[sample]); };
  const auto outside = [&](std::int64_t end, std::int64_t inwards) {
    for (std::int64_t count = 1; count <= 2 && count < run.length; ++count) {
      const double inner = height(end + count * inwards);
      const double outer = std::max(height(end), height(end + (count - 1) * inwards));
      if (inner > 5 * deviation_ && outer < std::min(inner / 4, 4 * deviation_)) return count;
    }
    return std::int64_t{0};
  };
  const std::int64_t before = outside(run.start, 1);
  run = {run.start + before, run.length - before};
  run.length -= outside(run.end() - 1, -1);
  return run;
}

void Locator::describe(Event& event) const {
  const Run run = event.samples = trimmed(event.samples);
  double count = 0;
  double expected = 0;
  double squares = 0;
  double changes = 0;
  for (std::int64_t i = run.start; i < run.end(); ++i) {
    const double residual = signals_.residual[i];
    if (std::isnan(residual)) continue;
    ++count;
    expected += signals_.expectation.at(i);
    squares += square(residual);
    if (i > run.start && !std::isnan(signals_.residual[i - 1]))
      changes += square(residual - signals_.residual[i - 1]);
  }
  const double mean = mean_residual(run);
  const bool is_one_sided = square(mean) > 0.5 * squares / count;
  const bool is_level = is_one_sided && (std::abs(mean) > 2 * deviation_ ||
                                         (std::abs(mean) > deviation_ && run.length >= 16));
  const bool is_noise = changes > squares && changes / count > square(1.5 * change_deviation_);
  event.kind = run.length <= longest_spike && event.window <= longest_spike ? AnomalyKind::spike
               : is_level                                                   ? AnomalyKind::level
               : is_noise                                                   ? AnomalyKind::noise
                                                                            : AnomalyKind::shape;
  const std::int64_t peak = farthest(signals_.residual, run, 0);
  event.expected =
      event.kind == AnomalyKind::level ? expected / count : signals_.expectation.at(peak);
  event.observed =
      event.expected + (event.kind == AnomalyKind::level ? mean : signals_.residual[peak]);
}

}  // namespace kalta::detect
