#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kalta/export.hpp"
#include "kalta/scan.hpp"
#include "kalta/search.hpp"
#include "kalta/table.hpp"
#include "kalta/time_order.hpp"

namespace kalta {

/// A scan of `table` as the JSON of docs/command-line.md. `baseline` is null without one.
KALTA_API std::string to_json(const ScanResult& result, const Table& table,
                              const Table* baseline = nullptr);

/// Rows that follow each other in one series.
struct Passage {
  /// A place in a list of TimeOrder.
  std::int64_t series = 0;
  /// In that order.
  std::int64_t position = 0;
  std::int64_t length = 0;

  bool operator==(const Passage&) const = default;
};

/// The outcome of a search through a table.
struct Resemblances {
  struct Found {
    Passage passage;
    double distance = 0;
  };

  /// Places in Table::columns, and what was sought in each.
  std::vector<std::int64_t> columns;
  std::vector<std::vector<double>> query;
  /// Where that was taken from, if from the table.
  std::optional<Passage> source;
  SearchOptions options;
  /// The nearest first.
  std::vector<Found> matches;
};

/// Draws a table, and what was found in it, as one page of HTML that loads nothing. The size of a
/// page hardly grows with the table. Any number of threads may use a report at once.
class KALTA_API Report {
 public:
  /// `series` come from time_orders. The table must outlive the report.
  Report(const Table& table, std::vector<TimeOrder> series, std::string title);
  Report(const Report&) = delete;
  Report& operator=(const Report&) = delete;
  ~Report();

  /// The series must be those that the scan took apart. `baseline` is null without one.
  [[nodiscard]] std::string page(const ScanResult& result, const Table* baseline = nullptr) const;
  [[nodiscard]] std::string page(const Resemblances& found,
                                 const std::vector<std::string>& notes) const;

  // The rest serves `kalta explore`, whose page asks for JSON in pieces. That JSON is the page's
  // own, and may change. A chart is one column of one series, and an x is a place along it.

  /// The command line that the page's commands repeat.
  struct Invocation {
    std::vector<std::string> files;
    /// A flag has no value.
    std::vector<std::pair<std::string, std::optional<std::string>>> options;
  };
  [[nodiscard]] std::string live_page(const Invocation& invocation) const;
  [[nodiscard]] std::string sketch(std::int64_t chart, double from, double to,
                                   std::int64_t cells) const;
  [[nodiscard]] std::string findings(const ScanResult& result, const Table* baseline) const;
  [[nodiscard]] std::string resemblances(const Resemblances& found) const;

  [[nodiscard]] const std::vector<TimeOrder>& series() const;
  /// The rows of some charts between two x, and the charts' columns. Throws InvalidArgument unless
  /// the charts are of one series, which has such rows.
  [[nodiscard]] std::pair<Passage, std::vector<std::int64_t>> passage(
      std::span<const std::int64_t> charts, double from, double to) const;
  /// As rows_in_range reads it.
  [[nodiscard]] std::string range_of(const Passage& passage) const;
  /// The least and the greatest x of some rows.
  [[nodiscard]] std::pair<double, double> span_of(std::span<const std::int64_t> rows) const;

 private:
  struct State;
  std::unique_ptr<const State> state_;
};

}  // namespace kalta
