#include "services/prometheus.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <map>
#include <unordered_map>

#include "scan/formats.hpp"

namespace kalta::cli {
namespace {

// The server refuses over 11,000 points of a series in one request.
constexpr std::int64_t most_points = 10'000;
constexpr std::int64_t samples_in_a_page = 1'000'000;

struct Point {
  std::int64_t time;
  std::size_t series;
  double value;
};

struct Matrix {
  std::vector<std::string> names;
  std::vector<Point> points;
  std::vector<std::string> warnings;
};

std::string seconds_text(std::int64_t milliseconds) {
  return fmt::format("{:.3f}", milliseconds / 1000.0);
}

// As Prometheus writes it: up{instance="a",job="b"}.
std::string series_name(simdjson::dom::object metric) {
  std::map<std::string_view, std::string_view> labels;
  for (const auto label : metric) labels.emplace(label.key, label.value);
  std::string name;
  std::string list;
  for (const auto& [key, value] : labels) {
    if (key == "__name__") {
      name = value;
    } else {
      list += fmt::format("{}{}={}", list.empty() ? "" : ",", key, as_json_string(value));
    }
  }
  return list.empty() && !name.empty() ? name : name + '{' + list + '}';
}

Matrix matrix_of(const std::string& body) {
  simdjson::dom::parser parser;
  const simdjson::dom::element reply = parser.parse(body);
  Matrix matrix;
  if (simdjson::dom::array warnings; reply["warnings"].get(warnings) == simdjson::SUCCESS) {
    for (const std::string_view warning : warnings) matrix.warnings.emplace_back(warning);
  }
  for (const simdjson::dom::element series : simdjson::dom::array(reply["data"]["result"])) {
    matrix.names.push_back(series_name(series["metric"]));
    simdjson::dom::array points;
    if (series["values"].get(points) != simdjson::SUCCESS) {
      matrix.warnings.push_back(matrix.names.back() + " holds no numbers, and was left out");
      continue;
    }
    for (const simdjson::dom::element point : points) {
      const std::string_view text = point.at(1);
      double value = NAN;
      std::from_chars(text.data(), text.data() + text.size(), value);
      matrix.points.push_back({std::llround(std::clamp<double>(point.at(0), -9e9, 9e9) * 1000),
                               matrix.names.size() - 1, value});
    }
  }
  return matrix;
}

std::string error_in(const HttpService::Reply& reply) {
  simdjson::dom::parser parser;
  std::string_view error;
  const bool has_error =
      reply.status != 0 && parser.parse(reply.body)["error"].get(error) == simdjson::SUCCESS;
  return has_error ? std::string(error.substr(0, 300)) : reply.fault();
}

}  // namespace

void PrometheusOptions::declare(Arguments& arguments) {
  arguments.option("--prometheus", "URL", url,
                   "Read from this Prometheus server, in place of FILE");
  arguments.option("--query", "Q", query, "The PromQL expression whose series are read");
  arguments.option(
      "--step", "1min", step,
      "The time from one point of the query to the next (default: that of its samples)");
}

bool PrometheusOptions::is_given() const {
  if (url.has_value() != query.has_value() || (step && !url))
    throw InvalidArgument("--prometheus and --query go together; give both, or a FILE");
  return url.has_value();
}

Prometheus::Prometheus(const PrometheusOptions& options)
    : service_("prometheus", *options.url), query_(*options.query) {
  if (options.step)
    step_ = std::llround(std::clamp(1000 * parse_duration(*options.step).count(), 1.0, 1e12));
}

std::int64_t Prometheus::now() {
  return std::chrono::duration_cast<std::chrono::milliseconds>(
             std::chrono::system_clock::now().time_since_epoch())
      .count();
}

std::optional<std::int64_t> Prometheus::time_of(const std::optional<std::string>& text) {
  return text ? std::optional(parse_time(*text) / 1'000'000) : std::nullopt;
}

// A finer step than the samples have would repeat each for up to five minutes, as if it were stuck.
// Only a plain selector shows its samples.
std::int64_t Prometheus::step_near(std::int64_t time) const {
  if (step_) return *step_;
  for (const char* range : {"[2m]", "[1h]", "[1d]"}) {
    const HttpService::Reply reply =
        service_.get("/api/v1/query", {{"query", query_ + range}, {"time", seconds_text(time)}});
    if (reply.status == 0 || reply.status == 503)
      throw ServerUnavailable(fmt::format("{}: {}", service_.name(), error_in(reply)));
    std::vector<Point> points;
    try {
      if (reply.is_success()) points = matrix_of(reply.body).points;
    } catch (const simdjson::simdjson_error&) {
      break;
    }
    std::vector<std::int64_t> steps;
    for (std::size_t i = 1; i < points.size(); ++i) {
      if (points[i].series == points[i - 1].series)
        steps.push_back(points[i].time - points[i - 1].time);
    }
    if (!reply.is_success()) break;
    if (steps.size() < 3) continue;
    std::ranges::sort(steps);
    const double median = steps[steps.size() / 2];
    const double unit = median < 2000 ? 50 : 1000;
    return std::llround(std::max(std::round(median / unit), 1.0) * unit);
  }
  return 60'000;
}

void Prometheus::read_page(std::int64_t& next, std::int64_t end, std::int64_t step, Table& table,
                           std::vector<double>& values) {
  const std::int64_t count = std::min(page_points_, (end - next) / step + 1);
  const std::int64_t last = next + (count - 1) * step;
  const HttpService::Reply reply =
      service_.get("/api/v1/query_range", {{"query", query_},
                                           {"start", seconds_text(next)},
                                           {"end", seconds_text(last)},
                                           {"step", seconds_text(step)}});
  // Too many samples for the server's memory, or points for a limit of its own.
  if ((reply.status == 422 || reply.status == 400) && count > 1) {
    page_points_ = std::max<std::int64_t>(count / 4, 1);
    largest_page_ = std::min(largest_page_, page_points_);
    return;
  }
  if (!reply.is_success()) {
    const std::string message = fmt::format("{}: {}", service_.name(), error_in(reply));
    if (reply.is_passing_fault() && reply.status != 401 && reply.status != 403)
      throw ServerUnavailable(message);
    throw InvalidArgument(message + "; check --prometheus, --query and the token");
  }
  Matrix matrix;
  try {
    matrix = matrix_of(reply.body);
  } catch (const simdjson::simdjson_error&) {
    throw ServerUnavailable(service_.name() + " did not answer as Prometheus does");
  }
  std::unordered_map<std::string, std::int64_t> known;
  for (const std::string& id : table.ids) known.emplace(id, known.size());
  std::erase_if(matrix.points,
                [&](const Point& point) { return point.time < next || point.time > last; });
  std::ranges::stable_sort(matrix.points, {}, &Point::time);
  for (const Point& point : matrix.points) {
    const auto [entry, is_new] = known.try_emplace(matrix.names[point.series], known.size());
    if (is_new) table.ids.push_back(entry->first);
    table.id_of_row.push_back(entry->second);
    table.times.nanoseconds.push_back(point.time * 1'000'000);
    table.times.utc_offsets.push_back(0);
    values.push_back(point.value);
  }
  for (const std::string& warning : matrix.warnings) {
    if (warned_.size() < 100 && warned_.insert(warning).second)
      table.notes.push_back("Prometheus warns: " + warning);
  }
  next = last + step;
  const auto fitting = samples_in_a_page / std::max<std::int64_t>(std::ssize(matrix.names), 1);
  page_points_ = std::clamp<std::int64_t>(std::min(8 * page_points_, fitting), 1,
                                          std::min(largest_page_, most_points));
}

Table Prometheus::read(const ReadOptions& options) {
  constexpr std::int64_t week = 7 * 86'400'000;
  constexpr std::int64_t most_rows = 200'000'000;
  const std::int64_t end = time_of(options.to).value_or(now());
  const std::int64_t step = step_near(end);
  const std::int64_t start =
      time_of(options.from).value_or((end - std::min(week, 100'000 * step)) / step * step);
  if ((end - start) / step > most_rows)
    throw InvalidArgument(
        "the range has over 200 million steps; use a shorter one, or a longer --step");
  Table table;
  std::vector<double> values;
  for (std::int64_t next = start; next <= end;) {
    read_page(next, end, step, table, values);
    if (std::ssize(values) > most_rows)
      throw InvalidArgument(
          "the query gives over 200 million samples; narrow it, or use a longer --step");
  }
  const Timeline ends{{start * 1'000'000, end * 1'000'000}, {0, 0}};
  const std::string range =
      fmt::format("from {} to {}", format_time(ends, 0), format_time(ends, 1));
  if (values.empty())
    throw InvalidArgument(
        fmt::format("the query has no samples {}; check it, or set --from and --to", range));
  table.notes.push_back(
      fmt::format("Read {} series {}, at steps of {}; --from, --to and --step change that.",
                  table.ids.size(), range, format_duration(std::chrono::milliseconds(step))));
  set_values(table, std::move(values));
  if (table.ids.size() == 1) table.columns.front().name = table.ids.front();
  return table;
}

void set_values(Table& table, std::vector<double> values) {
  const auto shared = std::make_shared<const std::vector<double>>(std::move(values));
  table.columns = {{"value", *shared, shared}};
}

}  // namespace kalta::cli
