#include "explore/explorer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "input.hpp"
#include "output.hpp"

namespace kalta::cli {
namespace {

constexpr std::int64_t most_matches = 200;

}  // namespace

Explorer::Explorer(const Table& table, const ReadOptions& reading,
                   const Report::Invocation& invocation, const Execution& execution)
    : table_(table),
      has_decimal_comma_(reading.decimal == ','),
      execution_(execution),
      report_(table, time_orders(table, !reading.id_column.empty()), title_of(invocation.files)),
      page_(report_.live_page(invocation)),
      scanner_(table, report_, reading, execution) {
  execution_.on_progress = nullptr;
}

void Explorer::serve(LocalServer& server) {
  const std::string json = "application/json";
  server.get("/", "text/html", [&](const Request&) { return page_; });
  server.get("/sketch", json, [&](const Request& request) {
    return report_.sketch(request.number<std::int64_t>("channel"), request.number<double>("from"),
                          request.number<double>("to"), request.number<std::int64_t>("cells"));
  });
  server.get("/matches", json, [&](const Request& request) { return matches(request); });
  server.get("/pattern", "text/csv", [&](const Request& request) { return pattern(request); });
  server.get("/scan", json, [&](const Request&) { return scanner_.status(); });
  server.get("/findings", json, [&](const Request&) { return scanner_.findings(); });
  server.post("/scan", [&](const Request& request) {
    rescan(request);
    return "";
  });
  server.post("/cancel", [&](const Request&) {
    scanner_.cancel();
    return "";
  });
  server.get("/labels", "text/plain", [&](const Request&) {
    const std::lock_guard lock(labels_mutex_);
    return labels_;
  });
  server.post("/labels", [&](const Request& request) {
    const std::lock_guard lock(labels_mutex_);
    labels_ = request.body;
    return "";
  });
  // The first chart is readied before the scan takes the processors.
  static_cast<void>(report_.sketch(0, 0, 0, 2));
  scanner_.start({});
  server.serve();
}

std::pair<Passage, std::vector<std::int64_t>> Explorer::selection(const Request& request) const {
  std::vector<std::int64_t> charts;
  std::istringstream list(request.text("channels"));
  for (std::string chart; std::getline(list, chart, ',');)
    Arguments::parse("channels", chart, charts.emplace_back());
  return report_.passage(charts, request.number<double>("from"), request.number<double>("to"));
}

std::shared_ptr<const Haystack> Explorer::haystack_of(const std::vector<std::int64_t>& columns) {
  const std::lock_guard lock(search_mutex_);
  if (!haystack_ || haystack_->columns() != columns)
    haystack_ = std::make_shared<const Haystack>(table_, report_.series(), columns);
  return haystack_;
}

std::string Explorer::matches(const Request& request) {
  const auto [source, columns] = selection(request);
  Execution execution = execution_;
  {
    const std::lock_guard lock(search_mutex_);
    std::exchange(latest_search_, {}).request_stop();
    execution.stop = latest_search_.get_token();
  }
  const SearchOptions options{.top = most_matches, .exclusion = source.length - 1};
  return report_.resemblances(haystack_of(columns)->find(source, options, execution));
}

std::string Explorer::pattern(const Request& request) {
  constexpr std::int64_t longest_watched = 100'000;
  const auto [source, columns] = selection(request);
  if (source.length > longest_watched) {
    throw InvalidArgument(
        fmt::format("the stretch has {} rows; a watch takes a pattern of up to {}", source.length,
                    longest_watched));
  }
  // A watch that is told of decimal commas expects them in its pattern too.
  const char separator = has_decimal_comma_ ? ';' : ',';
  std::string header;
  for (const std::int64_t column : columns)
    header += csv_cell(table_.columns[column].name) + separator;
  header.back() = '\n';
  const auto query = haystack_of(columns)->query_at(source, true);
  std::string rows;
  for (std::int64_t i = 0; i < source.length; ++i) {
    // With their point, whole numbers are not taken for a count of the rows, or for labels.
    for (const std::vector<double>& values : query)
      rows += fmt::format("{:#}{}", values[i], separator);
    rows.back() = '\n';
  }
  if (has_decimal_comma_) std::ranges::replace(rows, '.', ',');
  return header + rows;
}

void Explorer::rescan(const Request& request) {
  const bool is_marked = request.parameters.contains("channels");
  scanner_.start({request.number<double>("false_alarm_rate"), request.text("window"),
                  is_marked ? report_.range_of(selection(request).first) : request.text("normal")});
}

}  // namespace kalta::cli
