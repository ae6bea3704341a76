#include "detect/evidence.hpp"

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "detect/calibration.hpp"
#include "detect/robust.hpp"
#include "runtime/parallel.hpp"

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

/// What a measure adds to one cell of a layer.
struct Term {
  std::int64_t cell;
  double value;
};

/// For each of its curves, the window and the terms.
using Terms = std::vector<std::pair<std::int64_t, std::vector<Term>>>;

Terms terms_of(Measure measure, const Series& reference, const Context& context) {
  const Subject& subject = context.subject;
  std::vector<Curve> curves = measure(subject.reference(), context);
  std::vector<std::optional<Calibration>> calibrations(curves.size());
  runtime::for_each_piece(std::ssize(curves), 1, [&](std::int64_t i, std::int64_t) {
    if (!subject.baseline && curves[i].odd == Curve::Odd::low) skip_idle_start(curves[i]);
    curves[i].is_coarse = subject.is_coarse;
    calibrations[i].emplace(curves[i], reference, !subject.baseline);
  });
  if (subject.baseline) curves = measure(subject.series, context);
  Terms terms(curves.size());
  runtime::for_each_piece(std::ssize(curves), 1, [&](std::int64_t i, std::int64_t) {
    const Curve& curve = curves[i];
    const Calibration& calibration = calibrations[i].value();
    terms[i].first = curve.scale.window;
    for (std::int64_t cell = 0; cell < std::ssize(curve.values); ++cell) {
      const double evidence = calibration.evidence(curve.values[cell]);
      if (evidence > 0) terms[i].second.push_back({cell, measures_term(curve.weight * evidence)});
    }
  });
  context.monitor.advance(context.plan.other_seconds / 2 / all_measures().size());
  return terms;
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

  const std::span<const Measure> measures = all_measures();
  std::vector<Terms> all(measures.size());
  // The last takes longest, so it goes first. They are added in one order, for the same sums.
  runtime::for_each_piece(std::ssize(measures), 1, [&](std::int64_t turn, std::int64_t) {
    const std::int64_t i = std::ssize(measures) - 1 - turn;
    all[i] = terms_of(measures[i], reference, context);
  });
  for (const Terms& terms : all) {
    for (const auto& [window, own] : terms) {
      Layer& layer =
          *std::ranges::find(layers_, window, [](const Layer& each) { return each.scale.window; });
      for (const Term& term : own) layer.cells[term.cell] += term.value;
    }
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
  std::vector<float> scores(size);
  // It is a whole number of cells at any scale.
  constexpr std::int64_t piece = 1 << 15;
  runtime::for_each_piece(size, piece, [&](std::int64_t begin, std::int64_t end) {
    std::vector<double> terms(end - begin);
    for (const Layer& layer : layers_) {
      for (std::int64_t start = begin; start < end; start += layer.scale.cell()) {
        const double term = scales_term(layer.cells[layer.strongest_near(start)]);
        for (std::int64_t i = start; i < std::min(start + layer.scale.cell(), end); ++i)
          terms[i - begin] += term;
      }
    }
    std::ranges::transform(terms, scores.begin() + begin, scales_total);
  });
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
