#include "kalta/report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kalta/error.hpp"
#include "report/drawings.hpp"
#include "report/page.hpp"
#include "report/sketch.hpp"

namespace kalta {
namespace {

using report::Digits;
using report::Json;
using report::Span;

// These bound the size of a page. All charts share the first, and the leading ones the second too.
constexpr std::int64_t numbers_in_all = 500'000;
constexpr std::int64_t numbers_in_leading = 150'000;
constexpr std::int64_t leading_charts = 12;
constexpr std::int64_t fewest_in_chart = 32;
constexpr std::int64_t most_in_chart = 40'000;
constexpr std::int64_t numbers_near_finding = 1500;
constexpr std::size_t most_close_ups = 150;
constexpr std::size_t close_ups_a_finding = 8;
constexpr std::int64_t most_cells = 10'000;

Span widened(Span span, double times) {
  return {span[0] - times * (span[1] - span[0]), span[1] + times * (span[1] - span[0])};
}

}  // namespace

struct Report::State {
  report::Layout layout;
  std::string title;

  [[nodiscard]] Span extent_of(std::int64_t chart) const {
    const std::vector<double>& x = layout.x(layout.chart(chart).series);
    return {x.front(), x.back()};
  }

  [[nodiscard]] Json channel(std::int64_t chart) const {
    const Table& table = layout.table();
    const auto [series, column] = layout.chart(chart);
    const TimeOrder& order = layout.series()[series];
    const std::string& name = table.columns[column].name;
    Json json{{"name", name},
              {"column", name},
              {"series", series},
              {"rows", order.size},
              {"extent", extent_of(chart)}};
    if (!order.id || table.ids.size() == 1) return json;
    json["id"] = table.ids[*order.id];
    json["name"] = table.ids[*order.id] + (table.columns.size() > 1 ? " " + name : "");
    return json;
  }

  [[nodiscard]] Json data(const std::vector<std::string>& notes) const {
    Json json{{"title", title},
              {"rows", layout.table().rows()},
              {"notes", notes},
              {"axis", {{"unit", layout.unit()}, {"origin", layout.origin()}}}};
    // The browser files labels under it. Rows that are added later leave it as it is.
    std::string identity = fmt::format("{} {} {}", title, layout.unit(), layout.origin());
    for (std::int64_t chart = 0; chart < std::ssize(layout.charts()); ++chart) {
      json["channels"].push_back(channel(chart));
      identity += report::dumped(json["channels"].back()["name"]);
    }
    const SeriesView& values = layout.table().columns.front().values;
    const std::int64_t count = std::min<std::int64_t>(values.size(), 100);
    identity += report::dumped(
        SeriesView(values.data(), values.dtype(), count, values.byte_stride()).to_float64());
    json["fingerprint"] = fmt::format("{:x}", std::hash<std::string>()(identity));
    return json;
  }

  /// `leading` lists charts, and `findings` things with `channels` and a span under `key`.
  void add_sketches(Json& data, const Json& leading, const Json& findings, const char* key) const {
    const auto count = std::ssize(layout.charts());
    std::vector<std::int64_t> numbers(count, numbers_in_all / count);
    for (std::int64_t i = 0; i < std::min(std::ssize(leading), leading_charts); ++i)
      numbers[leading[i].get<std::int64_t>()] += numbers_in_leading / leading_charts;
    for (std::int64_t chart = 0; chart < count; ++chart) {
      const std::int64_t most = std::clamp(numbers[chart], fewest_in_chart, most_in_chart);
      data["channels"][chart]["sketches"].push_back(
          sketch_of(layout, chart, extent_of(chart), most, Digits::few));
    }
    std::size_t close_ups = 0;
    for (const Json& finding : findings) {
      const Json& charts = finding["channels"];
      for (std::size_t i = 0; i < std::min(charts.size(), close_ups_a_finding); ++i) {
        const auto chart = charts[i].get<std::int64_t>();
        Json& sketches = data["channels"][chart]["sketches"];
        if (sketches[0].contains("values") || ++close_ups > most_close_ups) continue;
        sketches.push_back(sketch_of(layout, chart, widened(finding[key].get<Span>(), 2.5),
                                     numbers_near_finding, Digits::few));
      }
    }
  }
};

Report::Report(const Table& table, std::vector<TimeOrder> series, std::string title)
    : state_(new State{{table, std::move(series)}, std::move(title)}) {}

Report::~Report() = default;

std::string Report::page(const ScanResult& result, const Table* baseline) const {
  Json data = state_->data(result.notes);
  Json findings = drawn_findings(state_->layout, result, baseline);
  state_->add_sketches(data, findings["ranking"], findings["events"], "surroundings");
  data["findings"] = std::move(findings);
  return report::page_with(report::dumped(data));
}

std::string Report::page(const Resemblances& found, const std::vector<std::string>& notes) const {
  Json data = state_->data(notes);
  Json drawn = drawn_resemblances(state_->layout, found);
  const Json& matches = drawn["matches"];
  state_->add_sketches(data, matches.empty() ? Json::array() : matches[0]["channels"], matches,
                       "span");
  data["resemblances"] = std::move(drawn);
  return report::page_with(report::dumped(data));
}

std::string Report::live_page(const Invocation& invocation) const {
  const Table& table = state_->layout.table();
  Json data = state_->data(table.notes);
  const bool is_text = std::ranges::any_of(
      table.guesses, [](const Guess& guess) { return guess.value == "delimited text"; });
  Json options = Json::array();
  for (const auto& [name, value] : invocation.options)
    options.push_back(value ? Json::array({name, *value}) : Json::array({name}));
  data["live"] = {{"files", invocation.files},
                  {"options", std::move(options)},
                  {"is_one_column", table.columns.size() == 1},
                  {"is_text", is_text}};
  return report::page_with(report::dumped(data));
}

std::string Report::sketch(std::int64_t chart, double from, double to, std::int64_t cells) const {
  if (!(from <= to) || cells < 2 || cells > most_cells) {
    throw InvalidArgument(
        fmt::format("a sketch from {} to {} has {} cells; use a rising span and 2 to {}", from, to,
                    cells, most_cells));
  }
  return report::dumped(sketch_of(state_->layout, chart, {from, to}, 4 * cells, Digits::all));
}

std::string Report::findings(const ScanResult& result, const Table* baseline) const {
  return report::dumped(drawn_findings(state_->layout, result, baseline));
}

std::string Report::resemblances(const Resemblances& found) const {
  return report::dumped(drawn_resemblances(state_->layout, found));
}

const std::vector<TimeOrder>& Report::series() const { return state_->layout.series(); }

std::pair<Passage, std::vector<std::int64_t>> Report::passage(std::span<const std::int64_t> charts,
                                                              double from, double to) const {
  const report::Layout& layout = state_->layout;
  if (charts.empty()) throw InvalidArgument("no channel is chosen; choose one or more");
  const std::int64_t series = layout.chart(charts.front()).series;
  std::vector<std::int64_t> columns;
  for (const std::int64_t chart : charts) {
    const auto [own_series, column] = layout.chart(chart);
    if (own_series != series || std::ranges::count(columns, column) > 0)
      throw InvalidArgument("the channels repeat, or are of several series; choose those of one");
    columns.push_back(column);
  }
  const Passage rows = layout.between(series, {from, to});
  if (!(from <= to) || rows.length == 0)
    throw InvalidArgument("the selection holds no rows; choose a stretch with readings");
  return {rows, columns};
}

std::string Report::range_of(const Passage& passage) const {
  return range_text(state_->layout, passage);
}

std::pair<double, double> Report::span_of(std::span<const std::int64_t> rows) const {
  report::Extremes range;
  for (const std::int64_t row : rows) {
    const double x = state_->layout.x_of_row(row);
    range.add({x, x});
  }
  return {range.low, range.high};
}

}  // namespace kalta
