#include "detect/relations.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "detect/consensus.hpp"
#include "detect/regression.hpp"
#include "detect/robust.hpp"
#include "runtime/parallel.hpp"

namespace kalta::detect {
namespace {

constexpr std::int64_t rows_in_a_relation = 1024;
// The channels on either side of one that may predict it. The median of all may too.
constexpr std::int64_t most_neighbors = 32;

class Relations {
 public:
  Relations(std::span<const Channel> channels, double threshold)
      : channels_(channels), threshold_(threshold) {
    std::vector<const Series*> references;
    std::vector<const Series*> all;
    for (const Channel& channel : channels) {
      references.push_back(&channel.reference());
      all.push_back(&channel.series);
    }
    if (channels.size() >= fewest_peers) {
      median_.series = median_of(all);
      if (channels.front().baseline) median_.baseline = median_of(references);
      references.push_back(&median_.reference());
    }
    const Series& longest = *std::ranges::max(references, {}, &Series::size);
    std::vector<std::int64_t> readings;
    for (std::int64_t i = 0; i < longest.size(); ++i) {
      if (!std::isnan(longest.values[i])) readings.push_back(i);
    }
    for (const Series* reference : references) {
      std::vector<double> values = without_extremes(at_times_of(longest, *reference));
      std::vector<float>& column = columns_.emplace_back();
      for_some(std::ssize(readings), rows_in_a_relation,
               [&](std::int64_t i) { column.push_back(values[readings[i]]); });
      const double centre = std::fmax(Sample(column).median(), -1e30);
      for (float& value : column) value = std::isnan(value) ? 0 : value - centre;
    }
  }

  [[nodiscard]] std::optional<Findings> examine_one(std::size_t place, const Request& request,
                                                    const Execution& execution,
                                                    runtime::Monitor& monitor) const {
    const Channel& channel = channels_[place];
    const Regression regression = regress(columns_, place, candidates_for(place), channels_.size());
    if (regression.terms.empty() || !(regression.deviation < 0.8 * channel.findings.deviation))
      return std::nullopt;

    Series rest = channel.series;
    std::optional<Series> good = channel.baseline;
    // An exact relation, as of a sum to its parts, leaves only the rounding of each.
    rest.resolution = std::max(rest.resolution, 2e-3);
    for (const auto [column, weight] : regression.terms) {
      const Channel& other = column < channels_.size() ? channels_[column] : median_;
      subtract(rest, weight, without_events(other));
      if (good) subtract(*good, weight, *other.baseline);
    }
    if (detail::count_finite((good ? *good : rest).values) < 2 * fewest_to_judge)
      return std::nullopt;
    Findings findings = examine(rest, good ? &*good : nullptr, request, execution, monitor);
    for (Event& event : findings.events) restate(event, channel.series, rest, findings.expectation);
    return findings;
  }

 private:
  [[nodiscard]] std::vector<std::size_t> candidates_for(std::int64_t place) const {
    std::vector<std::size_t> candidates;
    const std::int64_t first = std::max<std::int64_t>(
        std::min(place - most_neighbors, std::ssize(channels_) - 2 * most_neighbors), 0);
    for (std::int64_t i = first;
         i < std::min(first + 2 * most_neighbors + 1, std::ssize(channels_)); ++i)
      candidates.push_back(i);
    if (columns_.size() > channels_.size()) candidates.push_back(channels_.size());
    return candidates;
  }

  // A fault that one channel shows by itself is not to be blamed on those that it predicts.
  [[nodiscard]] Series without_events(const Channel& channel) const {
    Series series = channel.series;
    for (const Event& event : channel.findings.events) {
      if (event.score > threshold_)
        std::fill_n(series.values.begin() + event.samples.start, event.samples.length, NAN);
    }
    return series;
  }

  static void subtract(Series& from, double weight, const Series& other) {
    const std::vector<double> values = at_times_of(from, other);
    for (std::int64_t i = 0; i < from.size(); ++i) from.values[i] -= weight * values[i];
  }

  // In terms of the channel, at the sample where the relation is farthest out.
  static void restate(Event& event, const Series& series, const Series& rest,
                      const Expectation& expectation) {
    double error = 0;
    for (std::int64_t i = event.samples.start; i < event.samples.end(); ++i) {
      const double own = rest.values[i] - expectation.at(i);
      if (std::abs(own) >= std::abs(error))
        std::tie(error, event.observed) = std::pair(own, series.values[i]);
    }
    event.expected = event.observed - error;
    event.kind = AnomalyKind::relation;
  }

  std::span<const Channel> channels_;
  double threshold_;
  Channel median_;
  /// The same rows of each channel's reference, and last of their median.
  std::vector<std::vector<float>> columns_;
};

}  // namespace

void examine_relations(std::span<Channel> channels, std::span<const Plan> plans, double threshold,
                       std::int64_t spare, const Execution& execution, runtime::Monitor& monitor) {
  std::vector<std::optional<Findings>> found(channels.size());
  const Relations relations(channels, threshold);
  runtime::for_each_piece(std::ssize(channels), 1, [&](std::int64_t i, std::int64_t) {
    Request request{.plan = plans[i], .threshold = threshold, .spare = spare};
    request.plan.shortest_match = std::numeric_limits<std::int64_t>::max();
    found[i] = relations.examine_one(i, request, execution, monitor);
    if (!found[i]) return monitor.advance(plans[i].other_seconds);
    found[i]->expectation = {};
  });
  for (std::size_t i = 0; i < channels.size(); ++i) {
    if (!found[i]) continue;
    Findings& findings = channels[i].findings;
    for (std::size_t k = 0; k < findings.scores.size(); ++k) {
      if (found[i]->scores[k] > findings.scores[k]) findings.scores[k] = found[i]->scores[k];
    }
    for (const Event& event : found[i]->events) add_event(event, threshold, findings);
  }
}

}  // namespace kalta::detect
