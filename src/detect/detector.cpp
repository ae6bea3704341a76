#include "detect/detector.hpp"

#include <algorithm>
#include <cmath>

#include "detect/events.hpp"
#include "detect/robust.hpp"

namespace kalta::detect {
namespace {

void raise_scores(const Event& event, double threshold, std::vector<float>& scores) {
  const float least = event.score > threshold ? threshold + (event.score - threshold) / 4 : 0;
  for (float& score : std::span(scores).subspan(event.samples.start, event.samples.length))
    score = std::max(score, std::nextafter(least, HUGE_VALF));
}

}  // namespace

Findings examine(const Series& series, const Series* baseline, const Request& request,
                 const Execution& execution, runtime::Monitor& monitor) {
  Subject subject(series, baseline);
  monitor.advance(request.plan.other_seconds / 2);
  // Windows far longer than a cycle have too few peaks to calibrate, and the shift measure covers
  // them.
  const double longest =
      std::max<double>(256, series.periods.empty() ? 0 : 2 * std::ranges::max(series.periods));
  Plan plan = request.plan;
  std::erase_if(plan.scales, [&](Scale scale) { return scale.window > longest; });
  Evidence evidence(baseline != nullptr ? *baseline : series, {subject, plan, execution, monitor});
  const std::vector<float> whole = evidence.scores();
  // No stretch of a series that repeats exactly is less typical than another.
  const bool is_exact = std::ranges::none_of(
      subject.series.residual, [&](float each) { return std::abs(each) > subject.resolution; });
  Findings findings{
      .events = find_events(evidence, subject, request.threshold, is_exact ? 0 : request.spare,
                            series.periods.empty() ? 0 : series.periods.front()),
      .scores = evidence.scores(),
      .deviation = Sample(subject.reference().residual).deviation()};
  for (float& score : findings.scores) score = std::min<float>(score, 0.999 * request.threshold);
  for (const Event& event : findings.events) {
    if (event.score <= request.threshold) continue;
    std::copy_n(whole.begin() + event.samples.start, event.samples.length,
                findings.scores.begin() + event.samples.start);
    raise_scores(event, request.threshold, findings.scores);
  }
  for (std::int64_t i = 0; i < series.size(); ++i) {
    if (std::isnan(series.values[i])) findings.scores[i] = NAN;
  }
  findings.expectation = std::move(subject.series.expectation);
  return findings;
}

void add_event(Event event, double threshold, Findings& findings) {
  const auto touches = [&](const Event& known) {
    return distance_between(known.samples, event.samples) <=
           std::max<std::int64_t>({known.window, event.window, 1});
  };
  const Event added = event;
  std::vector<Event> touched;
  std::ranges::copy_if(findings.events, std::back_inserter(touched), touches);
  if (event.score <= threshold && !touched.empty()) return;
  std::erase_if(findings.events, touches);
  for (const Event& known : touched) {
    if (known.score <= threshold) continue;
    const Run samples = hull(event.samples, known.samples);
    const double score = std::max(event.score, known.score);
    // An event that the series shows by itself needs no other explanation.
    const double share = added.kind == AnomalyKind::relation ? 1 / 3.0 : 1;
    if (known.samples.length > share * event.samples.length) event = known;
    std::tie(event.samples, event.score) = std::pair(samples, score);
  }
  findings.events.push_back(event);
  raise_scores(event, threshold, findings.scores);
}

}  // namespace kalta::detect
