#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "embedded/report_page.hpp"
#include "embedded/report_script.hpp"
#include "embedded/report_style.hpp"
#include "scan/formats.hpp"
#include "scan/trace.hpp"

namespace kalta::cli {
namespace {

// These bound the size of the page, however long the series is.
constexpr std::int64_t points_in_all = 40'000;
constexpr std::int64_t points_near_anomaly = 1500;
constexpr std::int64_t points_in_card = 400;
// A spike is shown among so many samples on either side.
constexpr std::int64_t least_rim = 16;
constexpr std::size_t most_charts = 12;
constexpr std::size_t most_cards = 50;
constexpr std::size_t most_overlaid = 20;

template <class Items, class Write>
std::string list_of(const Items& items, Write write) {
  std::string text;
  for (const auto& item : items) text.append(text.empty() ? "" : ",").append(write(item));
  return '[' + text + ']';
}

template <class Item>
std::span<const Item> first_of(const std::vector<Item>& items, std::size_t most) {
  return std::span(items).first(std::min(most, items.size()));
}

/// The least and the greatest finite value of a stretch, or NaN.
struct Range {
  double low = NAN;
  double high = NAN;

  explicit Range(std::span<const double> values) {
    for (const double value : values) {
      if (!std::isfinite(value)) continue;
      low = std::fmin(low, value);
      high = std::fmax(high, value);
    }
  }
};

// Values are written as their difference from this, so that few digits show a small signal on a
// large offset.
double base_of(const Range& range) {
  return range.high - range.low < std::abs(range.low) / 100 ? range.low : 0;
}

std::string number(double value) {
  return std::isfinite(value) ? fmt::format("{:.6g}", value) : "null";
}

// A long stretch is thinned to the extremes of its parts, in the order in which they come.
std::string thinned(std::span<const double> values, double base) {
  std::vector<double> kept(values.begin(), values.end());
  if (std::ssize(values) > points_in_card) {
    kept.clear();
    constexpr std::size_t parts = points_in_card / 2;
    for (std::size_t i = 0; i < parts; ++i) {
      const std::size_t first = i * values.size() / parts;
      const auto part = values.subspan(first, (i + 1) * values.size() / parts - first);
      const Range range(part);
      const bool rises = std::find(part.begin(), part.end(), range.low) <
                         std::find(part.begin(), part.end(), range.high);
      kept.insert(kept.end(), {rises ? range.low : range.high, rises ? range.high : range.low});
    }
  }
  return list_of(kept, [&](double value) { return number(value - base); });
}

/// What the page draws, as JSON. Its lists match those of the result.
class Drawings {
 public:
  explicit Drawings(const Findings& findings)
      : result_(findings.result),
        times_(findings.table.times),
        traces_(findings.table, result_.channels),
        baseline_traces_(findings.normal, result_.baseline_channels),
        has_baseline_(findings.has_baseline()) {
    if (!result_.step) return;
    // A stray time, such as 1970, would squeeze all else into a line.
    const auto [first, last] =
        std::minmax_element(times_.nanoseconds.begin(), times_.nanoseconds.end());
    const double seconds = (static_cast<double>(*last) - *first) / 1e9;
    if (seconds <= 20 * result_.step->count() * times_.nanoseconds.size()) origin_ = *first;
  }

  std::string json(std::string_view title) {
    const std::set<std::int64_t> channels = charted_channels();
    return fmt::format(
        R"({{"title":{},"axis":{},"charts":{},"anomalies":{},"motifs":{},"regime_changes":{}}})",
        as_json_string(title), axis(),
        list_of(channels,
                [&](std::int64_t channel) {
                  return chart(channel, points_in_all / std::ssize(channels));
                }),
        list_of(first_of(result_.anomalies, most_cards),
                [&](const Anomaly& item) { return card(item); }),
        list_of(first_of(result_.motifs, most_cards),
                [&](const ScanMotif& item) { return card(item); }),
        list_of(result_.regime_changes, [&](const RegimeChange& item) {
          return fmt::format(R"({{"channel":{},"x":{}}})", item.channel, x_of(item.row));
        }));
  }

 private:
  [[nodiscard]] std::set<std::int64_t> charted_channels() const {
    std::set<std::int64_t> channels;
    const auto add = [&](std::int64_t channel) {
      if (channels.size() < most_charts) channels.insert(channel);
    };
    for (const Anomaly& anomaly : result_.anomalies) add(anomaly.channel);
    for (const Anomaly& anomaly : result_.anomalies) {
      for (const Contributor& each : anomaly.contributors) add(each.channel);
    }
    for (const RegimeChange& change : result_.regime_changes) add(change.channel);
    for (std::int64_t i = 0; i < std::ssize(result_.channels); ++i) add(i);
    return channels;
  }

  // Dates are shown in the zone of the first row.
  [[nodiscard]] std::string axis() const {
    if (!origin_) return R"({"unit":"row","origin":0})";
    const bool has_zone =
        !times_.utc_offsets.empty() && times_.utc_offsets.front() != Timeline::no_zone;
    return fmt::format(
        R"({{"unit":"{}","origin":{}}})", times_.has_dates ? "date" : "second",
        static_cast<double>(*origin_) / 1e9 + (has_zone ? 60 * times_.utc_offsets.front() : 0));
  }

  [[nodiscard]] std::string x_of(std::int64_t row) const {
    if (!origin_) return std::to_string(row);
    return fmt::format(
        "{:.11g}",
        static_cast<double>(static_cast<std::uint64_t>(times_.nanoseconds[row]) - *origin_) / 1e9);
  }

  [[nodiscard]] std::string span_of(const Stretch& rows) const {
    if (!origin_) return fmt::format("[{},{}]", rows.start, rows.start + rows.length - 1);
    return fmt::format("[{},{}]", x_of(rows.earliest), x_of(rows.latest));
  }

  // Each point stands for the rows up to the next. They lie closer around the anomalies.
  std::string chart(std::int64_t channel, std::int64_t points) {
    const Trace& trace = traces_[channel];
    std::vector<std::int64_t> starts;
    const auto divide = [&](std::int64_t begin, std::int64_t end, std::int64_t parts) {
      const std::int64_t stride = (end - begin - 1) / parts + 1;
      for (auto place = std::max<std::int64_t>(begin, 0); place < std::min(end, trace.size());
           place += stride)
        starts.push_back(place);
    };
    divide(0, trace.size(), points);
    for (const Anomaly& anomaly : first_of(result_.anomalies, most_cards)) {
      if (anomaly.channel != channel) continue;
      const auto [begin, end] = trace.places(anomaly.rows);
      const std::int64_t rim = 3 * std::max(end - begin, least_rim);
      divide(begin - rim, end + rim, points_near_anomaly);
    }
    std::sort(starts.begin(), starts.end());
    starts.erase(std::unique(starts.begin(), starts.end()), starts.end());

    const double base = base_of(Range(trace.values()));
    std::vector<std::string> written;
    for (std::size_t i = 0; i < starts.size(); ++i) {
      const std::int64_t end = i + 1 < starts.size() ? starts[i + 1] : trace.size();
      const Range range(trace.values().subspan(starts[i], end - starts[i]));
      written.push_back(fmt::format("[{},{}{}]", x_of(trace.row(starts[i])),
                                    number(range.low - base),
                                    range.high > range.low ? ',' + number(range.high - base) : ""));
    }
    return fmt::format(R"({{"channel":{},"base":{},"points":{}}})", channel, base,
                       list_of(written, std::identity()));
  }

  // The anomaly and its match, each with half its length again on either side.
  std::string card(const Anomaly& anomaly) {
    const Trace& own = traces_[anomaly.channel];
    const Trace& normal = has_baseline_ ? baseline_traces_[anomaly.channel] : own;
    const auto [begin, end] = own.places(anomaly.rows);
    const std::int64_t match = normal.places(anomaly.nearest).begin;
    const std::int64_t rim = std::max((end - begin) / 2, least_rim);
    const auto around = [&, length = end - begin](const Trace& trace, std::int64_t first) {
      std::vector<double> values;
      for (std::int64_t place = first - rim; place < first + length + rim; ++place) {
        values.push_back(place >= 0 && place < trace.size() ? trace.values()[place] : NAN);
      }
      return values;
    };
    const std::vector<double> values = around(own, begin);
    const double base = base_of(Range(values));
    return fmt::format(
        R"({{"channel":{},"span":{},"around":[{},{}],"share":{},"base":{},"values":{},"match":{}}})",
        anomaly.channel, span_of(anomaly.rows),
        x_of(own.row(std::max<std::int64_t>(begin - 6 * rim, 0))),
        x_of(own.row(std::min(end + 6 * rim, own.size()) - 1)),
        static_cast<double>(end - begin) / values.size(), base, thinned(values, base),
        thinned(around(normal, match), base));
  }

  std::string card(const ScanMotif& motif) {
    const Trace& trace = traces_[motif.channel];
    const auto shown = first_of(motif.occurrences, most_overlaid);
    return fmt::format(R"({{"channel":{},"spans":{},"shapes":{}}})", motif.channel,
                       list_of(first_of(motif.occurrences, 10 * most_overlaid),
                               [&](const Stretch& rows) { return span_of(rows); }),
                       list_of(shown, [&](const Stretch& rows) {
                         return thinned(trace.values(rows), base_of(Range(trace.values(rows))));
                       }));
  }

  const ScanResult& result_;
  const Timeline& times_;
  Traces traces_;
  Traces baseline_traces_;
  bool has_baseline_;
  /// The time at which x is 0. Without it, x is the row.
  std::optional<std::int64_t> origin_;
};

// In JSON a "<" can only be in a string, where its escape keeps it from ending the element.
std::string fit_for_script(std::string_view json) {
  std::string text;
  for (const char& c : json) text += c == '<' ? "\\u003c" : std::string_view(&c, 1);
  return text;
}

}  // namespace

std::string as_html(const Findings& findings, std::string_view title) {
  return fmt::format(fmt::runtime(embedded::report_page), fmt::arg("style", embedded::report_style),
                     fmt::arg("script", embedded::report_script),
                     fmt::arg("scan", fit_for_script(as_json(findings))),
                     fmt::arg("drawings", fit_for_script(Drawings(findings).json(title))));
}

}  // namespace kalta::cli
