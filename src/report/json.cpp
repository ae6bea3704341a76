#include "report/json.hpp"

#include "kalta/report.hpp"

namespace kalta::report {
namespace {

constexpr int format_version = 1;
constexpr std::size_t most_occurrences = 1000;

struct Scanned {
  const ScanResult& result;
  const Table& table;
  /// The baseline if there is one, or else `table`.
  const Table& normal;
};

Json described(const Anomaly& anomaly, const Scanned& scan) {
  Json json{{"kind", to_string(anomaly.kind)}};
  json.update(located(anomaly.rows, scan.table.times));
  json["score"] = anomaly.score;
  json["threshold"] = scan.result.threshold;
  json["significant"] = anomaly.significant;
  for (const Contributor& each : anomaly.contributors) {
    json["contributors"].push_back({{"channel", scan.result.channels[each.channel].name},
                                    {"share", each.share},
                                    {"expected", each.expected},
                                    {"observed", each.observed}});
  }
  json["nearest"] = located(anomaly.nearest, scan.normal.times);
  return json;
}

Json described(const ScanMotif& motif, const Scanned& scan) {
  Json json = located(motif.occurrences.front(), scan.table.times);
  json["count"] = motif.occurrences.size();
  json["correlation"] = motif.correlation;
  if (motif.p_value) json["p_value"] = *motif.p_value;
  for (std::size_t i = 0; i < std::min(motif.occurrences.size(), most_occurrences); ++i) {
    json["occurrences"].push_back(located(motif.occurrences[i], scan.table.times));
  }
  return json;
}

Json described(const RegimeChange& change, const Scanned& scan) {
  Json json{{"start", change.row}};
  const Timeline& times = scan.table.times;
  if (!times.nanoseconds.empty()) json["time"] = format_time(times, change.row);
  json["kind"] = change.kind;
  json["strength"] = change.strength;
  return json;
}

Json described(const ChannelRank& rank, const Scanned& /*scan*/) {
  return {{"score", rank.score}, {"significant", rank.significant}};
}

template <class Item>
Json listed(const std::vector<Item>& items, const Scanned& scan) {
  Json list = Json::array();
  for (const Item& item : items) {
    list.push_back(described(item, scan));
    list.back()["channel"] = scan.result.channels[item.channel].name;
  }
  return list;
}

}  // namespace

Json located(const Stretch& rows, const Timeline& times) {
  Json json{{"start", rows.start}, {"length", rows.length}};
  if (times.nanoseconds.empty()) return json;
  json["time"] = format_time(times, rows.earliest);
  json["end_time"] = format_time(times, rows.latest);
  return json;
}

Json scan_json(const ScanResult& result, const Table& table, const Table* baseline) {
  const Scanned scan{result, table, baseline != nullptr ? *baseline : table};
  Json json{{"version", format_version},
            {"verdict", to_string(result.verdict)},
            {"summary", result.summary},
            {"significant_count", result.significant_count},
            {"unexamined", result.unexamined}};
  for (const Channel& channel : result.channels) json["channels"].push_back(channel.name);
  json["rows"] = table.rows();
  json["window"] = result.window;
  if (result.step) json["window_seconds"] = result.step->count() * result.window;
  json["window_reason"] = result.window_reason;
  json["baseline"] = baseline != nullptr;
  json["false_alarm_rate"] = result.false_alarm_rate.value();
  json["threshold"] = result.threshold;
  json["anomalies"] = listed(result.anomalies, scan);
  json["ranking"] = listed(result.ranking, scan);
  json["motifs"] = listed(result.motifs, scan);
  json["regime_changes"] = listed(result.regime_changes, scan);
  json["notes"] = result.notes;
  return json;
}

}  // namespace kalta::report

std::string kalta::to_json(const ScanResult& result, const Table& table, const Table* baseline) {
  return report::dumped(report::scan_json(result, table, baseline), 2) + '\n';
}
