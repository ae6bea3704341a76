#include <nlohmann/json.hpp>

#include "inspection.hpp"
#include "scan/formats.hpp"

namespace kalta::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;

std::string dumped(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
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

}  // namespace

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
