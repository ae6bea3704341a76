#include <fmt/core.h>

#include "output.hpp"
#include "scan/formats.hpp"

namespace kalta::cli {

std::string as_csv(const Findings& findings) {
  const auto time_of = [](const Table& table, std::int64_t row) {
    return table.times.nanoseconds.empty() ? "" : csv_cell(format_time(table.times, row));
  };
  std::string text = "kind,channel,start,length,time,end_time,score,nearest_start,nearest_time\n";
  for (const Anomaly& anomaly : findings.result.anomalies) {
    text +=
        fmt::format("{},{},{},{},{},{},{},{},{}\n", to_string(anomaly.kind),
                    csv_cell(findings.result.channels[anomaly.channel].name), anomaly.rows.start,
                    anomaly.rows.length, time_of(findings.table, anomaly.rows.earliest),
                    time_of(findings.table, anomaly.rows.latest), anomaly.score,
                    anomaly.nearest.start, time_of(findings.normal, anomaly.nearest.earliest));
  }
  return text;
}

}  // namespace kalta::cli
