#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "command.hpp"
#include "kalta/error.hpp"
#include "kalta/table.hpp"
#include "services/http.hpp"

namespace kalta::cli {

struct PrometheusOptions {
  std::optional<std::string> url;
  std::optional<std::string> query;
  std::optional<std::string> step;

  void declare(Arguments& arguments);
  /// Throws InvalidArgument if only some of them are.
  [[nodiscard]] bool is_given() const;
};

/// The server did not answer, but may do so later.
class ServerUnavailable : public Error {
 public:
  using Error::Error;
};

/// Reads a query's series through the HTTP API of Prometheus, as a long table with an id for each.
/// Times are in milliseconds since 1970. It throws InvalidArgument if the server refuses the query.
class Prometheus {
 public:
  explicit Prometheus(const PrometheusOptions& options);

  static std::int64_t now();
  /// Those of --from and --to.
  static std::optional<std::int64_t> time_of(const std::optional<std::string>& text);

  /// The one that was given, or else that of the query's own samples before `time`, or a minute.
  [[nodiscard]] std::int64_t step_near(std::int64_t time) const;
  /// Adds the points from `next` on, up to `end` or as many as one request should give, and moves
  /// `next` past them.
  void read_page(std::int64_t& next, std::int64_t end, std::int64_t step, Table& table,
                 std::vector<double>& values);
  /// The range that the options name; by default the last week, or 100,000 steps.
  Table read(const ReadOptions& options);

 private:
  HttpService service_;
  std::string query_;
  std::optional<std::int64_t> step_;
  std::int64_t page_points_ = 64;
  /// It falls when the server refuses a page.
  std::int64_t largest_page_ = INT64_MAX;
  std::set<std::string> warned_;
};

/// Gives the table those values as its column.
void set_values(Table& table, std::vector<double> values);

}  // namespace kalta::cli
