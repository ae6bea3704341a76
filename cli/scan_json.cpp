#include <nlohmann/json.hpp>

#include "scan_output.hpp"

namespace kalta::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;

Json located(const Stretch& rows, const Timeline& times) {
  Json json{{"start", rows.start}, {"length", rows.length}};
  if (!times.nanoseconds.empty()) json["time"] = format_time(times, rows.earliest);
  return json;
}

Json described(const Anomaly& anomaly, const Timeline& times) {
  Json json{{"kind", name_of(anomaly.kind)}};
  json.update(located(anomaly.rows, times));
  json["score"] = anomaly.score;
  json["nearest"] = located(anomaly.nearest, times);
  return json;
}

Json described(const ScanMotif& motif, const Timeline& times) {
  Json json = located(motif.occurrences.front(), times);
  json["count"] = motif.occurrences.size();
  json["correlation"] = motif.correlation;
  for (const Stretch& rows : motif.occurrences) json["occurrences"].push_back(located(rows, times));
  return json;
}

}  // namespace

std::string scan_as_json(const ScanResult& result, const Table& table) {
  const Column& column = table.columns.front();
  Json json{{"version", format_version},
            {"column", column.name},
            {"rows", column.values.size()},
            {"window", result.window}};
  if (result.step) json["window_seconds"] = result.step->count() * result.window;
  json["window_reason"] = result.window_reason;
  json["anomalies"] = Json::array();
  json["motifs"] = Json::array();
  for (const Anomaly& anomaly : result.anomalies) {
    json["anomalies"].push_back(described(anomaly, table.times));
  }
  for (const ScanMotif& motif : result.motifs)
    json["motifs"].push_back(described(motif, table.times));
  json["notes"] = result.notes;
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace kalta::cli
