#include "kalta/scan.hpp"

#include "bindings.hpp"
#include "table.hpp"

namespace kalta::python {
namespace {

using Seconds = std::chrono::duration<double>;

std::optional<Seconds> duration_of(std::optional<double> seconds) {
  return seconds ? std::optional(Seconds(*seconds)) : std::nullopt;
}

nb::dict fields_of(const Stretch& rows) {
  return named("start", rows.start, "length", rows.length, "earliest", rows.earliest, "latest",
               rows.latest);
}

// The keys are the fields of the classes in kalta._scan.
nb::dict fields_of(const Anomaly& anomaly, const nb::list& channels) {
  nb::list contributors;
  for (const Contributor& each : anomaly.contributors) {
    contributors.append(named("channel", channels[each.channel], "share", each.share, "expected",
                              each.expected, "observed", each.observed));
  }
  nb::dict fields;
  fields["rows"] = fields_of(anomaly.rows);
  fields["kind"] = to_string(anomaly.kind);
  fields["channel"] = channels[anomaly.channel];
  fields["score"] = anomaly.score;
  fields["nearest"] = fields_of(anomaly.nearest);
  fields["threshold"] = anomaly.threshold;
  fields["significant"] = anomaly.significant;
  fields["contributors"] = contributors;
  return fields;
}

nb::dict fields_of(ScanResult result) {
  nb::list channels;
  for (const Channel& channel : result.channels) channels.append(text_of(channel.name));
  nb::list anomalies;
  for (const Anomaly& item : result.anomalies) anomalies.append(fields_of(item, channels));
  nb::list motifs;
  for (const ScanMotif& item : result.motifs) {
    nb::list occurrences;
    for (const Stretch& rows : item.occurrences) occurrences.append(fields_of(rows));
    motifs.append(named("occurrences", occurrences, "channel", channels[item.channel],
                        "correlation", item.correlation, "p_value", item.p_value));
  }
  nb::list changes;
  for (const RegimeChange& item : result.regime_changes)
    changes.append(named("start", item.row, "channel", channels[item.channel], "strength",
                         item.strength, "kind", item.kind));
  nb::list ranking;
  for (const ChannelRank& item : result.ranking)
    ranking.append(named("channel", channels[item.channel], "score", item.score, "significant",
                         item.significant));

  nb::dict fields;
  fields["window"] = result.window;
  fields["window_seconds"] =
      result.step ? std::optional(result.step->count() * result.window) : std::nullopt;
  fields["window_reason"] = texts_of({result.window_reason})[0];
  fields["channels"] = channels;
  fields["anomalies"] = anomalies;
  fields["motifs"] = motifs;
  fields["regime_changes"] = changes;
  fields["notes"] = texts_of(result.notes);
  fields["verdict"] = to_string(result.verdict);
  fields["summary"] = texts_of({result.summary})[0];
  fields["significant_count"] = result.significant_count;
  fields["unexamined"] = texts_of(result.unexamined);
  fields["threshold"] = result.threshold;
  fields["scores"] = to_array(std::move(result.scores));
  fields["ranking"] = ranking;
  return fields;
}

}  // namespace

KALTA_BINDINGS(scan, m) {
  m.def("parse_duration", [](std::string_view text) { return parse_duration(text).count(); });
  m.def("scan", [](nb::handle data, std::optional<nb::object> baseline,
                   std::optional<std::int64_t> window, std::optional<double> window_seconds,
                   std::int64_t top, std::int64_t motifs, std::int64_t surrogates,
                   double false_alarm_rate, bool by_id, std::optional<double> time_budget,
                   const Job& job) {
    const ScanOptions options{
        window,     duration_of(window_seconds), top, motifs, surrogates, false_alarm_rate, by_id,
        time_budget};
    const Table table = table_of(data);
    const std::optional<Table> good = baseline ? std::optional(table_of(*baseline)) : std::nullopt;
    return fields_of(job.run([&](const Execution& execution) {
      return good ? scan(table, *good, options, execution) : scan(table, options, execution);
    }));
  });
}

}  // namespace kalta::python
