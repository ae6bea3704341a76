#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "output.hpp"
#include "scan/formats.hpp"

namespace kalta::cli {
namespace {

std::string time_cell(const Table& table, std::int64_t row) {
  return table.times.nanoseconds.empty() ? "" : csv_cell(format_time(table.times, row));
}

std::string number_cell(double value) {
  return std::isnan(value) ? "" : fmt::format("{:.6g}", value);
}

}  // namespace

std::string as_csv(const Findings& findings) {
  const std::vector<Channel>& channels = findings.result.channels;
  std::string text =
      "kind,channel,start,length,time,end_time,score,nearest_start,nearest_time,significant,"
      "expected,observed,contributors\n";
  for (const Anomaly& anomaly : findings.result.anomalies) {
    std::string names;
    for (const Contributor& each : anomaly.contributors)
      names += (names.empty() ? "" : "; ") + channels[each.channel].name;
    const Contributor& lead = anomaly.contributors.front();
    text += fmt::format("{},{},{},{},{},{},{},{},{},{},{},{},{}\n", to_string(anomaly.kind),
                        csv_cell(channels[anomaly.channel].name), anomaly.rows.start,
                        anomaly.rows.length, time_cell(findings.table, anomaly.rows.earliest),
                        time_cell(findings.table, anomaly.rows.latest), anomaly.score,
                        anomaly.nearest.start, time_cell(findings.normal, anomaly.nearest.earliest),
                        anomaly.significant, number_cell(lead.expected), number_cell(lead.observed),
                        csv_cell(names));
  }
  return text;
}

void write_scores(const Findings& findings, Output& output) {
  constexpr std::size_t piece = 1 << 16;
  const Table& table = findings.table;
  const bool has_times = !table.times.nanoseconds.empty();
  const bool has_ids = table.ids.size() > 1;
  std::string text = fmt::format("row,{}{}score\n", has_times ? "time," : "", has_ids ? "id," : "");
  for (std::int64_t row = 0; row < std::ssize(findings.result.scores); ++row) {
    text += std::to_string(row) + ',';
    if (has_times) text += time_cell(table, row) + ',';
    if (has_ids) text += csv_cell(table.ids[table.id_of_row[row]]) + ',';
    const double score = findings.result.scores[row];
    text += std::isnan(score) ? "\n" : fmt::format("{}\n", score);
    if (text.size() >= piece) output.write(std::exchange(text, ""));
  }
  output.write(text);
}

}  // namespace kalta::cli
