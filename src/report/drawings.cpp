#include "report/drawings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/sketch.hpp"

namespace kalta::report {
namespace {

constexpr std::int64_t numbers_in_picture = 600;
// A spike is shown among so many samples on either side.
constexpr std::int64_t least_rim = 16;
constexpr std::size_t most_pictures = 50;
constexpr std::size_t most_overlaid = 20;
constexpr std::size_t most_marked_occurrences = 200;

class ScanDrawings {
 public:
  ScanDrawings(const Layout& layout, const ScanResult& result, const Table* baseline)
      : layout_(layout), result_(result) {
    for (const Channel& channel : result.channels) charts_.push_back(layout.chart_of(channel));
    if (baseline == nullptr || result.anomalies.empty()) return;
    const bool by_id = result.baseline_channels.at(0).id.has_value();
    baseline_.emplace(*baseline, time_orders(*baseline, by_id));
  }

  [[nodiscard]] Json all() const {
    Json json;
    for (const char* key : {"ranking", "events", "motifs", "regime_changes"})
      json[key] = Json::array();
    for (const ChannelRank& rank : result_.ranking)
      json["ranking"].push_back(charts_[rank.channel]);
    for (const Anomaly& anomaly : result_.anomalies) {
      const bool has_picture = json["events"].size() < most_pictures;
      json["events"].push_back(event(anomaly, has_picture));
    }
    for (const ScanMotif& each : result_.motifs) json["motifs"].push_back(motif(each));
    for (const RegimeChange& change : result_.regime_changes) {
      json["regime_changes"].push_back(
          {{"channel", charts_[change.channel]}, {"x", layout_.x_of_row(change.row)}});
    }
    return json;
  }

 private:
  [[nodiscard]] Passage passage_of(std::int64_t channel, const Stretch& rows) const {
    return layout_.passage_of(layout_.chart(charts_[channel]).series, rows);
  }

  [[nodiscard]] Json event(const Anomaly& anomaly, bool has_picture) const {
    std::vector<std::int64_t> charts{charts_[anomaly.channel]};
    for (const Contributor& each : anomaly.contributors) {
      if (each.channel != anomaly.channel) charts.push_back(charts_[each.channel]);
    }
    const Passage own = passage_of(anomaly.channel, anomaly.rows);
    const std::int64_t rim = std::max(own.length / 2, least_rim);
    const std::int64_t before = std::min(rim, own.position);
    const std::int64_t after =
        std::min(rim, layout_.series()[own.series].size - own.position - own.length);
    const Passage around{own.series, own.position - before, before + own.length + after};
    Json json{{"channels", charts},
              {"span", layout_.span_of(own)},
              {"surroundings", layout_.span_of(around)}};
    if (!has_picture) return json;

    const Layout& normal = baseline_ ? *baseline_ : layout_;
    const std::int64_t normal_chart =
        baseline_ ? normal.chart_of(result_.baseline_channels[anomaly.channel]) : charts[0];
    const Passage match = normal.passage_of(normal.chart(normal_chart).series, anomaly.nearest);
    std::vector<double> usual =
        normal.trace(normal_chart).padded(match.position - before, around.length);
    // What lies around the match may be the event itself, which must not pass for normal.
    for (std::int64_t i = 0; i < around.length && !baseline_; ++i) {
      const std::int64_t in_event = match.position - before + i - own.position;
      if (in_event >= 0 && in_event < own.length) usual[i] = NAN;
    }
    const Trace values(layout_.trace(charts[0]).padded(around.position, around.length));
    json["picture"] = {{"own", sketch_of(values, numbers_in_picture)},
                       {"usual", sketch_of(Trace(std::move(usual)), numbers_in_picture)},
                       {"inside", {before, before + own.length - 1}},
                       {"edges", layout_.span_of(around)}};
    return json;
  }

  [[nodiscard]] Json motif(const ScanMotif& motif) const {
    const Trace& trace = layout_.trace(charts_[motif.channel]);
    const Passage first = passage_of(motif.channel, motif.occurrences.at(0));
    const std::vector<double> model = trace.padded(first.position, first.length);
    Json json{{"channel", charts_[motif.channel]}, {"length", first.length}};
    for (std::size_t i = 0; i < std::min(motif.occurrences.size(), most_marked_occurrences); ++i) {
      const Passage own = passage_of(motif.channel, motif.occurrences[i]);
      json["spans"].push_back(layout_.span_of(own));
      if (i < most_overlaid)
        json["shapes"].push_back(shape_of(trace.padded(own.position, first.length), model, true));
    }
    return json;
  }

  const Layout& layout_;
  const ScanResult& result_;
  /// For each channel of the result.
  std::vector<std::int64_t> charts_;
  std::optional<Layout> baseline_;
};

Json placed(const Layout& layout, const Passage& passage, std::span<const std::int64_t> columns) {
  Json json = located(layout.stretch_of(passage), layout.table().times);
  json["span"] = layout.span_of(passage);
  for (const std::int64_t column : columns)
    json["channels"].push_back(layout.chart_of(passage.series, column));
  return json;
}

}  // namespace

Json drawn_findings(const Layout& layout, const ScanResult& result, const Table* baseline) {
  Json json = ScanDrawings(layout, result, baseline).all();
  json["scan"] = scan_json(result, layout.table(), baseline);
  return json;
}

Json drawn_resemblances(const Layout& layout, const Resemblances& found) {
  const SearchOptions& options = found.options;
  Json query = found.source ? placed(layout, *found.source, found.columns) : Json::object();
  if (found.source) query["range"] = range_text(layout, *found.source);
  for (std::size_t i = 0; i < found.columns.size(); ++i) {
    query["columns"].push_back(layout.table().columns.at(found.columns[i]).name);
    query["shapes"].push_back(shape_of(found.query.at(i), found.query[i], false));
  }
  Json matches = Json::array();
  for (const auto& [passage, distance] : found.matches) {
    Json match = placed(layout, passage, found.columns);
    match["distance"] = distance;
    match["is_query"] = passage == found.source;
    for (std::size_t i = 0; i < found.columns.size() && matches.size() <= most_overlaid; ++i) {
      const Trace& trace = layout.trace(layout.chart_of(passage.series, found.columns[i]));
      match["shapes"].push_back(shape_of(trace.padded(passage.position, passage.length),
                                         found.query[i], options.normalize));
    }
    matches.push_back(std::move(match));
  }
  return {{"length", found.query.at(0).size()},
          {"is_correlation", options.normalize && options.band == 0},
          {"is_scaled", options.normalize},
          {"has_more", std::ssize(found.matches) == options.top},
          {"query", std::move(query)},
          {"matches", std::move(matches)}};
}

std::string range_text(const Layout& layout, const Passage& passage) {
  const Table& table = layout.table();
  const Stretch rows = layout.stretch_of(passage);
  if (!table.steps.empty())
    return fmt::format("{}..{}", table.steps[rows.earliest], table.steps[rows.latest]);
  const std::vector<std::int64_t>& times = table.times.nanoseconds;
  if (!times.empty() && !table.times.has_dates) {
    return fmt::format("{}s..{}s", static_cast<double>(times[rows.earliest]) / 1e9,
                       static_cast<double>(times[rows.latest]) / 1e9);
  }
  // Times that repeat would take in more rows.
  if (!times.empty()) {
    const TimeOrder& order = layout.series()[passage.series];
    const auto is_repeat = [&](std::int64_t position) {
      return position > 0 && position < order.size &&
             times[order.row(position - 1)] == times[order.row(position)];
    };
    if (!is_repeat(passage.position) && !is_repeat(passage.position + passage.length))
      return format_time(table.times, rows.earliest) + ".." + format_time(table.times, rows.latest);
  }
  return fmt::format("{}..{}", std::min(rows.earliest, rows.latest),
                     std::max(rows.earliest, rows.latest));
}

}  // namespace kalta::report
