#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "output.hpp"
#include "scan_output.hpp"

namespace kalta::cli {
namespace {

using Row = std::vector<std::string>;

// Pads every column but the last to its widest cell, and drops those with an empty heading.
std::string aligned(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (std::size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (!rows.front()[i].empty())
        text += fmt::format("  {:{}}", row[i], std::max<std::size_t>(widths[i], 1));
    }
    text += '\n';
  }
  return text;
}

class TextView {
 public:
  explicit TextView(const Table& table)
      : times_(table.times), values_(table.columns.front().values.to_float64()) {}

  [[nodiscard]] std::string anomalies(const std::vector<Anomaly>& list) const {
    if (list.empty()) return "No anomalies.\n";
    std::vector<Row> rows{{"#", "kind", "score", time_heading(), "rows", "values"}};
    for (const Anomaly& anomaly : list) {
      rows.push_back({std::to_string(rows.size()), name_of(anomaly.kind),
                      fmt::format("{:.1f}", anomaly.score), time_of(anomaly.rows),
                      span_of(anomaly.rows), sparkline(anomaly.rows)});
    }
    return "Anomalies, most notable first\n" + aligned(rows);
  }

  [[nodiscard]] std::string motifs(const std::vector<ScanMotif>& list) const {
    if (list.empty()) return "No motifs.\n";
    std::vector<Row> rows{{"#", "count", "match", time_heading(), "rows", "values"}};
    for (const ScanMotif& motif : list) {
      const Stretch& first = motif.occurrences.front();
      rows.push_back({std::to_string(rows.size()), std::to_string(motif.occurrences.size()),
                      fmt::format("{:.3f}", motif.correlation), time_of(first), span_of(first),
                      sparkline(first)});
    }
    return "Motifs, closest match first\n" + aligned(rows);
  }

 private:
  [[nodiscard]] std::string time_heading() const {
    return times_.nanoseconds.empty() ? "" : "time";
  }

  [[nodiscard]] std::string time_of(const Stretch& rows) const {
    if (times_.nanoseconds.empty()) return "";
    if (!times_.has_dates) {
      const std::chrono::nanoseconds elapsed{times_.nanoseconds[rows.earliest]};
      return fmt::format("{} s", std::chrono::duration<double>(elapsed).count());
    }
    std::string text = format_time(times_, rows.earliest);
    std::replace(text.begin(), text.end(), 'T', ' ');
    return text;
  }

  static std::string span_of(const Stretch& rows) {
    return fmt::format("{}-{}", rows.start, rows.start + rows.length - 1);
  }

  // Each mark shows the value of its share of the rows that is farthest from the middle, so that a
  // narrow spike survives.
  [[nodiscard]] std::string sparkline(const Stretch& rows) const {
    constexpr std::array marks{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    constexpr std::size_t widest = 24;
    std::vector<double> values(values_.begin() + rows.start,
                               values_.begin() + rows.start + rows.length);
    if (rows.earliest - rows.start > rows.length / 2) std::reverse(values.begin(), values.end());
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    if (values.empty()) return "";
    std::vector<double> sorted = values;
    std::sort(sorted.begin(), sorted.end());
    const double middle = sorted[sorted.size() / 2];
    const auto nearer = [&](double a, double b) {
      return std::abs(a - middle) < std::abs(b - middle);
    };
    const double half_range = sorted.back() / 2 - sorted.front() / 2;

    std::string line;
    const std::size_t width = std::min(widest, values.size());
    for (std::size_t i = 0; i < width; ++i) {
      const double value =
          *std::max_element(values.data() + i * values.size() / width,
                            values.data() + (i + 1) * values.size() / width, nearer);
      const double height = half_range > 0 ? (value / 2 - sorted.front() / 2) / half_range : 0;
      line += marks.at(std::lround(height * (marks.size() - 1)));
    }
    return line;
  }

  const Timeline& times_;
  std::vector<double> values_;
};

}  // namespace

std::string scan_as_text(const ScanResult& result, const Table& table) {
  const Column& column = table.columns.front();
  const TextView view(table);
  std::string spacing;
  std::string duration;
  if (result.step) {
    spacing = fmt::format(", {} apart", format_duration(*result.step));
    duration = fmt::format(" ({})", format_duration(*result.step * result.window));
  }
  return fmt::format("Column '{}': {} rows{}\nWindow: {} samples{}, {}\n\n{}\n{}",
                     printable(column.name), column.values.size(), spacing, result.window, duration,
                     result.window_reason, view.anomalies(result.anomalies),
                     view.motifs(result.motifs));
}

}  // namespace kalta::cli
