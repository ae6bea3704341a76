#include "kalta/scan.hpp"

#include <numeric>

#include "bindings.hpp"
#include "kalta/report.hpp"
#include "kalta/selection.hpp"
#include "kalta/split_scan.hpp"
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

Table copy_of(nb::handle given) {
  const Table table = table_of(given);
  std::vector<std::int64_t> rows(table.rows());
  std::iota(rows.begin(), rows.end(), 0);
  Table copy = table;
  copy.columns = take_rows({.columns = table.columns}, rows).columns;
  return copy;
}

/// A scan from its start to its report. It has its own copy of the data, which may change later.
class Scanning {
 public:
  Scanning(nb::handle data, const std::optional<nb::object>& baseline, const ScanOptions& options)
      : table_(copy_of(data)), by_id_(options.by_id) {
    if (baseline) baseline_ = copy_of(*baseline);
    without_gil([&] { split_ = std::make_unique<SplitScan>(table_, good(), options); });
  }

  [[nodiscard]] SplitScan& split() const { return *split_; }

  nb::dict finish(const Job& job) {
    ScanResult result =
        job.run([&](const Execution& execution) { return split_->finish(execution); });
    split_.reset();
    std::vector<double> scores = std::exchange(result.scores, {});
    result_ = result;
    result.scores = std::move(scores);
    return fields_of(std::move(result));
  }

  [[nodiscard]] std::string page(const std::string& title) const {
    return without_gil(
        [&] { return Report(table_, time_orders(table_, by_id_), title).page(result_, good()); });
  }

  /// A channel's rows in the order of time, its values, and the positions before which time has a
  /// hole.
  [[nodiscard]] nb::dict readings(std::size_t channel) const {
    const Channel& wanted = result_.channels.at(channel);
    TimeOrder order = time_orders(table_, by_id_).at(wanted.id.value_or(0));
    std::vector<std::int64_t> rows(order.size);
    for (std::int64_t i = 0; i < order.size; ++i) rows[i] = order.row(i);
    return named("rows", to_array(std::move(rows)), "values",
                 to_array(order.values(table_.columns[wanted.column]).values.to_float64()), "holes",
                 to_array(std::move(order.holes)));
  }

 private:
  [[nodiscard]] const Table* good() const { return baseline_ ? &*baseline_ : nullptr; }

  Table table_;
  std::optional<Table> baseline_;
  bool by_id_;
  std::unique_ptr<SplitScan> split_;
  ScanResult result_;
};

nb::bytes bytes_of(const std::string& text) { return nb::bytes(text.data(), text.size()); }
std::string_view text_in(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

}  // namespace

KALTA_BINDINGS(scan, m) {
  m.def("parse_duration", [](std::string_view text) { return parse_duration(text).count(); });
  nb::class_<Scanning>(m, "Scanning")
      .def("__init__",
           [](Scanning* self, nb::handle data, const std::optional<nb::object>& baseline,
              std::optional<std::int64_t> window, std::optional<double> window_seconds,
              std::int64_t top, std::int64_t motifs, std::int64_t surrogates,
              double false_alarm_rate, bool by_id, std::optional<double> time_budget) {
             new (self) Scanning(data, baseline,
                                 {window, duration_of(window_seconds), top, motifs, surrogates,
                                  false_alarm_rate, by_id, time_budget});
           })
      .def("size", [](const Scanning& self) { return self.split().size(); })
      .def("task", [](const Scanning& self,
                      std::int64_t channel) { return bytes_of(self.split().task(channel)); })
      .def("take", [](const Scanning& self, std::int64_t channel,
                      const nb::bytes& answer) { self.split().take(channel, text_in(answer)); })
      .def("finish", &Scanning::finish)
      .def("page", [](const Scanning& self,
                      const std::string& title) { return bytes_of(self.page(title)); })
      .def("readings", &Scanning::readings);
  m.def("answer", [](const nb::bytes& task, const Job& job) {
    const std::string_view bytes = text_in(task);
    return bytes_of(
        job.run([&](const Execution& execution) { return SplitScan::answer(bytes, execution); }));
  });
}

}  // namespace kalta::python
