#include "detect/evidence.hpp"

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "detect/calibration.hpp"
#include "detect/robust.hpp"

namespace kalta::detect {
namespace {

// Measures that agree add up nearly in full, by this norm. Scales repeat each other, so they add up
// by the fourth.
double measures_term(double evidence) { return evidence * std::sqrt(evidence); }
double measures_total(double terms) { return std::cbrt(terms * terms); }
double scales_term(double evidence) { return square(square(evidence)); }
double scales_total(double terms) { return std::sqrt(std::sqrt(terms)); }

// Many recordings start before the thing that they record does.
void skip_idle_start(Curve& curve) {
  const double usual = Sample(curve.values).median();
  for (float& value : curve.values) {
    if (value > 0.9 * usual) break;
    value = NAN;
  }
}

}  // namespace

std::int64_t Evidence::Layer::strongest_near(std::int64_t sample) const {
  const std::int64_t own = std::min(sample / scale.cell(), std::ssize(cells) - 1);
  const std::int64_t reach = scale.window == 1 ? 0 : 2;
  std::int64_t best = own;
  for (auto i = std::max<std::int64_t>(own - reach, 0);
       i <= std::min(own + reach, std::ssize(cells) - 1); ++i) {
    if (cells[i] > cells[best]) best = i;
  }
  return best;
}

Evidence::Evidence(const Series& reference, const Context& context) {
  const Subject& subject = context.subject;
  layers_.push_back({{}, std::vector<float>(subject.series.size())});
  for (const Scale scale : context.plan.scales)
    layers_.push_back({scale, std::vector<float>(scale.cells(subject.series.size()))});

  for (const Measure measure : all_measures()) {
    std::vector<Curve> curves = measure(subject.reference(), context);
    std::vector<Calibration> calibrations;
    for (Curve& curve : curves) {
      if (!subject.baseline && curve.odd == Curve::Odd::low) skip_idle_start(curve);
      curve.is_coarse = subject.is_coarse;
      calibrations.emplace_back(curve, reference, !subject.baseline);
    }
    if (subject.baseline) curves = measure(subject.series, context);
    for (std::size_t i = 0; i < curves.size(); ++i) {
      const Curve& curve = curves[i];
      Layer& layer = *std::ranges::find(layers_, curve.scale.window,
                                        [](const Layer& each) { return each.scale.window; });
      for (std::size_t cell = 0; cell < curve.values.size(); ++cell) {
        const double evidence = calibrations[i].evidence(curve.values[cell]);
        if (evidence > 0) layer.cells[cell] += measures_term(curve.weight * evidence);
      }
    }
    context.monitor.advance(context.plan.other_seconds / 2 / all_measures().size());
  }
  for (Layer& layer : layers_) {
    for (float& cell : layer.cells) cell = cell > 0 ? measures_total(cell) : 0;
  }
}

double Evidence::score(std::int64_t sample) const {
  double terms = 0;
  for (const Layer& layer : layers_)
    terms += scales_term(layer.cells[layer.strongest_near(sample)]);
  return scales_total(terms);
}

std::vector<float> Evidence::scores() const {
  const std::int64_t size = std::ssize(layers_.front().cells);
  std::vector<double> terms(size);
  for (const Layer& layer : layers_) {
    for (std::int64_t start = 0; start < size; start += layer.scale.cell()) {
      const double term = scales_term(layer.cells[layer.strongest_near(start)]);
      for (std::int64_t i = start; i < std::min(start + layer.scale.cell(), size); ++i)
        terms[i] += term;
    }
  }
  std::vector<float> scores(size);
  std::ranges::transform(terms, scores.begin(), scales_total);
  return scores;
}

void Evidence::clear(Run samples) {
  for (Layer& layer : layers_) {
    // A match reaches a cell farther than a window, and a prediction a little farther still.
    const std::int64_t reach = layer.scale.window == 1 ? 0 : layer.scale.reach() + 1;
    const std::int64_t cells = std::ssize(layer.cells);
    const std::int64_t first =
        std::clamp<std::int64_t>(samples.start / layer.scale.cell() - reach, 0, cells);
    const std::int64_t end = std::min((samples.end() - 1) / layer.scale.cell() + reach + 1, cells);
    std::fill(layer.cells.begin() + first, layer.cells.begin() + end, 0);
  }
}

}  // namespace kalta::detect
