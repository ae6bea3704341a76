#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "columns.hpp"
#include "kalta/time_order.hpp"
#include "output.hpp"
#include "scan/formats.hpp"

namespace kalta::cli {
namespace {

// Each mark shows the value of its share that is farthest from the middle, so that a narrow spike
// survives.
std::string sparkline(std::span<const double> stretch) {
  constexpr std::array marks{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr std::size_t widest = 24;
  std::vector<double> values(stretch.begin(), stretch.end());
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
    const double value = *std::max_element(values.data() + i * values.size() / width,
                                           values.data() + (i + 1) * values.size() / width, nearer);
    const double height = half_range > 0 ? (value / 2 - sorted.front() / 2) / half_range : 0;
    line += marks.at(std::lround(height * (marks.size() - 1)));
  }
  return line;
}

std::string time_of(const Timeline& times, std::int64_t row) {
  if (times.nanoseconds.empty()) return "";
  if (!times.has_dates)
    return fmt::format("{} s", static_cast<double>(times.nanoseconds[row]) / 1e9);
  std::string text = format_time(times, row);
  std::replace(text.begin(), text.end(), 'T', ' ');
  return text;
}

// With four digits, or as many more as show their difference.
std::pair<std::string, std::string> told_apart(double expected, double observed) {
  const double ratio = std::abs(expected / (observed - expected));
  const int digits =
      std::isfinite(ratio) ? static_cast<int>(std::clamp(std::log10(ratio) + 3, 4.0, 15.0)) : 4;
  const auto text = [&](double value) {
    return std::isnan(value)
               ? "none"
               : fmt::format("{:.{}g}", value,
                             std::abs(value) < 1e7 && std::abs(value) >= 1e4 ? std::max(digits, 7)
                                                                             : digits);
  };
  return {text(expected), text(observed)};
}

std::string span_of(const Stretch& rows) {
  return fmt::format("{}-{}", rows.start, rows.start + rows.length - 1);
}

class TextView {
 public:
  explicit TextView(const Findings& findings)
      : findings_(findings), result_(findings.result), times_(findings.table.times) {}

  [[nodiscard]] std::string heading() const {
    std::string text = result_.channels.size() == 1
                           ? fmt::format("Column '{}'", printable(result_.channels.front().name))
                           : fmt::format("{} channels", result_.channels.size());
    text += fmt::format(": {} rows", findings_.table.columns.front().values.size());
    if (result_.step) text += fmt::format(", {} apart", format_duration(*result_.step));
    text += fmt::format("\nWindow: {} samples", result_.window);
    if (result_.step) text += fmt::format(" ({})", format_duration(*result_.step * result_.window));
    return fmt::format("{}, {}\n", text, printable(result_.window_reason));
  }

  std::string anomalies() {
    const auto rest = std::ranges::find(result_.anomalies, false, &Anomaly::significant);
    return table_of(
               {result_.anomalies.begin(), rest},
               fmt::format("Significant anomalies, with a score over {:.2f}", result_.threshold)) +
           table_of({rest, result_.anomalies.end()}, "Not significant, merely the least typical");
  }

  [[nodiscard]] std::string ranking() const {
    constexpr std::size_t fewest_channels = 8;
    constexpr std::size_t most_shown = 10;
    if (result_.ranking.size() < fewest_channels) return "";
    std::vector<Row> rows{{"#", "score", "channel", "significant"}};
    for (const ChannelRank& rank : result_.ranking) {
      if (rows.size() > most_shown) break;
      rows.push_back({std::to_string(rows.size()), fmt::format("{:.2f}", rank.score),
                      name_of(rank.channel), std::to_string(rank.significant)});
    }
    return fmt::format("\nChannels, the most unusual {} of {}\n{}", rows.size() - 1,
                       result_.ranking.size(), aligned(rows));
  }

  std::string motifs() {
    if (result_.motifs.empty()) return "\nNo motifs.\n";
    std::vector<Row> rows{{"#", "count", "match", "p", "channel", "time", "rows", "values", ""}};
    for (const ScanMotif& motif : result_.motifs) {
      const Stretch& first = motif.occurrences.front();
      rows.push_back({std::to_string(rows.size()), std::to_string(motif.occurrences.size()),
                      fmt::format("{:.3f}", motif.correlation),
                      motif.p_value ? fmt::format("{:.2g}", *motif.p_value) : "",
                      name_of(motif.channel), time_of(times_, first.earliest), span_of(first),
                      sparkline(values_of(motif.channel, first)),
                      motif.p_value > 0.1 ? "noise like this series repeats as well" : ""});
    }
    return "\nMotifs, the best first\n" + aligned(rows);
  }

  [[nodiscard]] std::string regime_changes() const {
    if (result_.regime_changes.empty()) return "";
    std::vector<Row> rows{{"#", "kind", "strength", "channel", "time", "row"}};
    for (const RegimeChange& change : result_.regime_changes) {
      rows.push_back({std::to_string(rows.size()), change.kind,
                      fmt::format("{:.2f}", change.strength), name_of(change.channel),
                      time_of(times_, change.row), std::to_string(change.row)});
    }
    return "\nRegime changes\n" + aligned(rows);
  }

 private:
  /// In the order of time, with up to `rim` more on either side.
  std::vector<double> values_of(std::int64_t channel, const Stretch& rows, std::int64_t rim = 0) {
    const Channel& own = result_.channels[channel];
    if (series_.empty()) series_ = time_orders(findings_.table, own.id.has_value());
    const TimeOrder& order = series_[own.id.value_or(0)];
    const auto position_of = [&](std::int64_t row) -> std::int64_t {
      return order.rows.empty() ? row : std::ranges::find(order.rows, row) - order.rows.begin();
    };
    const auto [first, last] = std::minmax({position_of(rows.earliest), position_of(rows.latest)});
    TimeOrder part;
    for (auto i = std::max<std::int64_t>(first - rim, 0); i <= std::min(last + rim, order.size - 1);
         ++i)
      part.rows.push_back(order.row(i));
    return part.values(findings_.table.columns[own.column]).values.to_float64();
  }

  std::string table_of(std::span<const Anomaly> anomalies, const std::string& title) {
    if (anomalies.empty()) return "";
    std::vector<Row> rows{{"#", "kind", "score", "channel", "time", "lasts", "rows", "expected",
                           "observed", "values",
                           findings_.has_baseline() ? "most like, in the baseline" : "most like"}};
    for (const Anomaly& anomaly : anomalies) {
      const std::string match = time_of(findings_.normal.times, anomaly.nearest.earliest);
      const Contributor& lead = anomaly.contributors.front();
      const auto [expected, observed] = told_apart(lead.expected, lead.observed);
      rows.push_back(
          {std::to_string(&anomaly - result_.anomalies.data() + 1),
           std::string(to_string(anomaly.kind)), fmt::format("{:.2f}", anomaly.score),
           name_of(anomaly.channel), time_of(times_, anomaly.rows.earliest),
           duration_of(anomaly.rows), span_of(anomaly.rows), expected, observed,
           sparkline(values_of(anomaly.channel, anomaly.rows, anomaly.rows.length < 12 ? 6 : 0)),
           match.empty() ? span_of(anomaly.nearest) : match});
      add_other_contributors(anomaly, rows);
    }
    return fmt::format("\n{}\n{}", title, aligned(rows));
  }

  void add_other_contributors(const Anomaly& anomaly, std::vector<Row>& rows) const {
    constexpr std::size_t most_shown = 4;
    const std::vector<Contributor>& all = anomaly.contributors;
    for (std::size_t i = 1; i < std::min(all.size(), most_shown); ++i) {
      const auto [expected, observed] = told_apart(all[i].expected, all[i].observed);
      rows.push_back(
          {"", "", "with", name_of(all[i].channel), "", "", "", expected, observed, "", ""});
    }
    if (all.size() > most_shown)
      rows.push_back({"", "", "and", fmt::format("{} more", all.size() - most_shown), "", "", "",
                      "", "", "", ""});
  }

  [[nodiscard]] std::string name_of(std::int64_t channel) const {
    return result_.channels.size() == 1 ? "" : printable(result_.channels[channel].name);
  }

  [[nodiscard]] std::string duration_of(const Stretch& rows) const {
    if (!result_.step) return "";
    const double between =
        static_cast<double>(times_.nanoseconds[rows.latest]) - times_.nanoseconds[rows.earliest];
    return format_duration(std::chrono::duration<double, std::nano>(std::max(between, 0.0)) +
                           *result_.step);
  }

  const Findings& findings_;
  const ScanResult& result_;
  const Timeline& times_;
  /// They are made when first wanted.
  std::vector<TimeOrder> series_;
};

}  // namespace

std::string as_text(const Findings& findings) {
  TextView view(findings);
  return fmt::format("{}\n\n{}{}{}{}{}", printable(findings.result.summary), view.heading(),
                     view.anomalies(), view.ranking(), view.motifs(), view.regime_changes());
}

}  // namespace kalta::cli
