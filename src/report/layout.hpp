#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "kalta/report.hpp"
#include "report/trace.hpp"

namespace kalta::report {

/// From one x to another.
using Span = std::array<double, 2>;

/// One column of one series.
struct Chart {
  std::int64_t series = 0;
  std::int64_t column = 0;
};

/// A table as charts along one axis.
class Layout {
 public:
  Layout(const Table& table, std::vector<TimeOrder> series);

  [[nodiscard]] const Table& table() const { return table_; }
  [[nodiscard]] const std::vector<TimeOrder>& series() const { return series_; }
  [[nodiscard]] const std::vector<Chart>& charts() const { return charts_; }
  /// "date", "second", "step", "row" or "sample".
  [[nodiscard]] const std::string& unit() const { return unit_; }
  /// What x = 0 stands for. Dates are in the zone of the first row.
  [[nodiscard]] double origin() const { return origin_; }

  /// These throw InvalidArgument if there is no such chart.
  [[nodiscard]] std::int64_t chart_of(std::int64_t series, std::int64_t column) const;
  [[nodiscard]] std::int64_t chart_of(const Channel& channel) const;
  [[nodiscard]] const Chart& chart(std::int64_t chart) const;
  /// It is made when it is first wanted.
  [[nodiscard]] const Trace& trace(std::int64_t chart) const;

  /// For each position of a series. They never fall.
  [[nodiscard]] const std::vector<double>& x(std::int64_t series) const { return x_[series]; }
  [[nodiscard]] double x_of_row(std::int64_t row) const;
  /// As much of it as the series has.
  [[nodiscard]] Span span_of(const Passage& passage) const;
  [[nodiscard]] Passage between(std::int64_t series, Span span) const;
  [[nodiscard]] Passage passage_of(std::int64_t series, const Stretch& rows) const;
  [[nodiscard]] Stretch stretch_of(const Passage& passage) const;

 private:
  void choose_axis();
  [[nodiscard]] double raw_x(std::int64_t row, std::int64_t position) const;
  [[nodiscard]] std::int64_t position_of(std::int64_t row) const;

  const Table& table_;
  std::vector<TimeOrder> series_;
  std::vector<Chart> charts_;
  std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> chart_places_;
  /// For each id, its place in `series_`.
  std::vector<std::int64_t> series_of_id_;
  std::string unit_ = "row";
  double origin_ = 0;
  std::int64_t first_time_ = 0;
  std::vector<std::vector<double>> x_;
  /// For each row, its position in its series. Empty if that is the row.
  std::vector<std::int64_t> positions_;
  mutable std::vector<std::pair<std::once_flag, Trace>> traces_;
};

}  // namespace kalta::report
