#include <nlohmann/json.hpp>

#include "inspection.hpp"
#include "scan/formats.hpp"

namespace kalta::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;
constexpr std::size_t most_occurrences = 1000;

std::string dumped(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json located(const Stretch& rows, const Timeline& times) {
  Json json{{"start", rows.start}, {"length", rows.length}};
  if (times.nanoseconds.empty()) return json;
  json["time"] = format_time(times, rows.earliest);
  json["end_time"] = format_time(times, rows.latest);
  return json;
}

Json described(const Anomaly& anomaly, const Findings& findings) {
  Json json{{"kind", to_string(anomaly.kind)}};
  json.update(located(anomaly.rows, findings.table.times));
  json["score"] = anomaly.score;
  json["threshold"] = findings.result.threshold;
  json["significant"] = anomaly.significant;
  for (const Contributor& each : anomaly.contributors) {
    json["contributors"].push_back({{"channel", findings.result.channels[each.channel].name},
                                    {"share", each.share},
                                    {"expected", each.expected},
                                    {"observed", each.observed}});
  }
  json["nearest"] = located(anomaly.nearest, findings.normal.times);
  return json;
}

Json described(const ScanMotif& motif, const Findings& findings) {
  Json json = located(motif.occurrences.front(), findings.table.times);
  json["count"] = motif.occurrences.size();
  json["correlation"] = motif.correlation;
  if (motif.p_value) json["p_value"] = *motif.p_value;
  for (std::size_t i = 0; i < std::min(motif.occurrences.size(), most_occurrences); ++i) {
    json["occurrences"].push_back(located(motif.occurrences[i], findings.table.times));
  }
  return json;
}

Json described(const RegimeChange& change, const Findings& findings) {
  Json json{{"start", change.row}};
  const Timeline& times = findings.table.times;
  if (!times.nanoseconds.empty()) json["time"] = format_time(times, change.row);
  json["kind"] = change.kind;
  json["strength"] = change.strength;
  return json;
}

Json described(const ChannelRank& rank, const Findings& /*findings*/) {
  return {{"score", rank.score}, {"significant", rank.significant}};
}

Json described(const SeriesSpan& series) {
  Json json;
  if (series.id) json["id"] = *series.id;
  json["rows"] = series.rows;
  if (!series.start) return json;
  json["start"] = *series.start;
  json["end"] = *series.end;
  if (series.step) json["step_seconds"] = series.step->count();
  json["closure_count"] = series.closure_count;
  json["gap_count"] = series.gap_count;
  json["gaps"] = Json::array();
  for (const Gap& gap : series.gaps) {
    json["gaps"].push_back({{"after", gap.after}, {"before", gap.before}});
    if (gap.length) json["gaps"].back()["seconds"] = gap.length->count();
  }
  return json;
}

template <class Item>
Json listed(const std::vector<Item>& items, const Findings& findings) {
  Json list = Json::array();
  for (const Item& item : items) {
    list.push_back(described(item, findings));
    list.back()["channel"] = findings.result.channels[item.channel].name;
  }
  return list;
}

}  // namespace

std::string as_json(const Findings& findings) {
  const ScanResult& result = findings.result;
  Json json{{"version", format_version},
            {"verdict", to_string(result.verdict)},
            {"summary", result.summary},
            {"significant_count", result.significant_count},
            {"unexamined", result.unexamined}};
  for (const Channel& channel : result.channels) json["channels"].push_back(channel.name);
  json["rows"] = findings.table.columns.front().values.size();
  json["window"] = result.window;
  if (result.step) json["window_seconds"] = result.step->count() * result.window;
  json["window_reason"] = result.window_reason;
  json["baseline"] = findings.has_baseline();
  json["false_alarm_rate"] = result.false_alarm_rate.value();
  json["threshold"] = result.threshold;
  json["anomalies"] = listed(result.anomalies, findings);
  json["ranking"] = listed(result.ranking, findings);
  json["motifs"] = listed(result.motifs, findings);
  json["regime_changes"] = listed(result.regime_changes, findings);
  json["notes"] = result.notes;
  return dumped(json, 2) + '\n';
}

std::string as_json(const WatchEvent& event) {
  Json json{{"version", format_version},
            {"kind", to_string(event.kind)},
            {"start", event.start},
            {"length", event.length}};
  if (event.time) json["time"] = *event.time;
  json["score"] = event.score;
  json["threshold"] = event.threshold;
  json["channel"] = event.channel;
  json["ongoing"] = event.ongoing;
  json["id"] = event.id;
  json["resolved"] = !event.ongoing;
  if (!event.ongoing) json["became_normal"] = event.became_normal;
  for (const WatchContributor& each : event.contributors) {
    json["contributors"].push_back({{"channel", each.channel},
                                    {"share", each.share},
                                    {"expected", each.expected},
                                    {"observed", each.observed}});
  }
  return dumped(json, -1) + '\n';
}

std::string as_json(const Inspection& inspection) {
  Json json{{"version", format_version}, {"rows", inspection.rows}};
  for (const Guess& guess : inspection.guesses)
    json["guesses"].push_back(
        {{"subject", guess.subject}, {"value", guess.value}, {"option", guess.option}});
  for (const ColumnRole& column : inspection.columns) {
    json["columns"].push_back({{"name", column.name},
                               {"role", to_string(column.role)},
                               {"is_used", column.is_used},
                               {"reason", column.reason},
                               {"option", column.option}});
  }
  for (const SeriesSpan& series : inspection.series) json["series"].push_back(described(series));
  json["notes"] = inspection.notes;
  return dumped(json, 2) + '\n';
}

std::string as_json_string(std::string_view text) { return dumped(text, -1); }

}  // namespace kalta::cli
