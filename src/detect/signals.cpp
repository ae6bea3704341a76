#include "detect/signals.hpp"

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "detect/peaks.hpp"
#include "detect/robust.hpp"

namespace kalta::detect {
namespace {

Signals signals_of(const Series& series, Expectation expectation) {
  Signals signals{.expectation = std::move(expectation)};
  signals.detrended.resize(series.size());
  signals.residual.resize(series.size());
  for (std::int64_t i = 0; i < series.size(); ++i) {
    signals.detrended[i] = series.values[i] - signals.expectation.drift[i];
    signals.residual[i] = series.values[i] - signals.expectation.at(i);
  }
  return signals;
}

// The step between the values that a sensor can give, if it is taken often enough to be sure.
double quantum_of(std::span<const double> values) {
  constexpr std::size_t often = 8;
  std::vector<double> steps;
  for (std::size_t i = 1; i < values.size(); ++i) {
    const double step = std::abs(values[i] - values[i - 1]);
    if (step > 0) steps.push_back(step);
  }
  if (steps.size() < often) return 0;
  std::ranges::partial_sort(steps, steps.begin() + often);
  const bool has_larger = std::ranges::max(steps) > 1.5 * steps.front();
  return steps[often - 1] < 1.01 * steps.front() &&
                 (has_larger || steps.size() > std::min(values.size() / 20, 3 * often))
             ? steps.front()
             : 0;
}

bool mostly_rests(std::span<const double> values) {
  std::size_t rests = 0;
  for (std::size_t i = 1; i < values.size(); ++i) rests += values[i] == values[i - 1] ? 1 : 0;
  return 3 * rests > 2 * values.size();
}

// Whether both tails are those of normal noise, or if that is allowed, lighter.
bool has_normal_tails(std::vector<float> values, bool may_be_light) {
  const double median = Sample(values).median();
  const double count =
      std::ranges::count_if(values, [](float value) { return !std::isnan(value); });
  for (float& value : values) value -= median;
  for (int side = 0; side < 2; ++side) {
    const double tail = tail_against_normal(find_peaks(values, {}, peaks_to_test(count)),
                                            Sample(values).quantile(0.9), count);
    if (!((may_be_light ? tail - 1 : std::abs(tail - 1)) < normal_tolerance(count))) return false;
    for (float& value : values) value = -value;
  }
  return true;
}

}  // namespace

std::vector<float> Signals::undisplaced_residual() const {
  std::vector<float> values = residual;
  for (std::size_t i = 0; i < expectation.displacement.size(); ++i) {
    // Where a shift builds up or fades, a sample may not have moved with it.
    const float moved_back = values[i] - expectation.displacement[i];
    if (std::abs(moved_back) < std::abs(values[i])) values[i] = moved_back;
  }
  return values;
}

Subject::Subject(const Series& data, const Series* good) {
  Expectations expectations = expect(data, good);
  series = signals_of(data, std::move(expectations.series));
  if (good != nullptr) baseline = signals_of(*good, std::move(*expectations.baseline));

  // Taking out a season that varies can leave a smooth series rougher than it was.
  auto source = &Signals::residual;
  Predictor predictor(reference().residual);
  if (!series.expectation.season.empty()) {
    const Predictor of_whole(reference().detrended);
    if (of_whole.variance() < 0.8 * predictor.variance())
      std::tie(predictor, source) = std::pair(of_whole, &Signals::detrended);
  }
  series.errors = predictor.errors(series.*source);
  if (baseline) baseline->errors = predictor.errors(*baseline.*source);

  const std::vector<double>& normal = (good != nullptr ? *good : data).values;
  const double quantum = quantum_of(normal);
  is_coarse = Sample(normal).deviation(0.98) < 1.2 * quantum;
  if (is_coarse || mostly_rests(normal)) flicker = 2.2 * quantum;
  resolution = std::max({data.resolution, 1e-6, quantum / 2,
                         1e-3 * Sample(reference().detrended).deviation(0.98),
                         1e-4 * Sample(normal).deviation(0.98)});

  has_normal_errors = has_normal_tails(reference().errors.between, /*may_be_light=*/true);
  // Light tails there are those of a waveform, and not of noise.
  has_normal_residuals = has_normal_errors && has_normal_tails(reference().undisplaced_residual(),
                                                               /*may_be_light=*/false);
}

}  // namespace kalta::detect
