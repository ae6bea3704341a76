#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kalta/export.hpp"
#include "kalta/matrix_profile.hpp"
#include "kalta/table.hpp"

namespace kalta {

/// The rows of one series in the order of time. A position counts in that order, from 0.
struct KALTA_API TimeOrder {
  /// Its place in Table::ids, if the ids were taken apart.
  std::optional<std::int64_t> id;
  std::int64_t size = 0;
  /// The table's row at each position. Empty if each position is its row.
  std::vector<std::int64_t> rows;
  /// The positions before which time has a hole, rising.
  std::vector<std::int64_t> holes;
  /// The same for regular closures, such as nights, weekends and holidays, which are not holes.
  std::vector<std::int64_t> closures;
  /// The usual time from one row to the next.
  std::optional<std::chrono::duration<double>> step;
  /// What was found in the times, a sentence each.
  std::vector<std::string> notes;

  [[nodiscard]] std::int64_t row(std::int64_t position) const {
    return rows.empty() ? position : rows[position];
  }

  /// The column's values in this order.
  [[nodiscard]] Column values(const Column& column) const;
  /// The same with a NaN in each hole, so that no window reaches across one.
  [[nodiscard]] Column values_with_gaps(const Column& column) const;
  /// Where a position lies among those values.
  [[nodiscard]] std::int64_t place_with_gaps(std::int64_t position) const;
  /// The way back. A negative place stays as it is.
  [[nodiscard]] std::int64_t position_of(std::int64_t place_with_gaps) const;

  /// How many windows of that length reach across a hole. Throws InvalidArgument if all do.
  [[nodiscard]] std::int64_t broken_windows(std::int64_t window) const;
  /// How many rows a length of time usually holds. Throws InvalidArgument without times.
  [[nodiscard]] std::int64_t rows_in(std::chrono::duration<double> duration,
                                     const Timeline& times) const;
};

/// One for each series of the table. Ids are taken apart unless they are short stretches that
/// follow one another, such as batches; `by_id` takes those apart too. Throws InvalidArgument if
/// the parts of the table differ in length.
KALTA_API std::vector<TimeOrder> time_orders(const Table& table, bool by_id = false);

/// Turns a profile of the values with gaps into one with a window for each position. Its neighbors
/// are in `other`, which for a self-join is `own`.
KALTA_API void close_gaps(MatrixProfile& profile, const TimeOrder& own, const TimeOrder& other);

/// Their notes: once if they all share one, and otherwise after the id, up to ten.
KALTA_API std::vector<std::string> notes_of(const std::vector<TimeOrder>& orders,
                                            const Table& table);

/// For each id, whether that column is one of its series. It is not if the id has no value in it,
/// and at least half of the ids have none, as when files with other columns were joined.
KALTA_API std::vector<bool> ids_with_column(const Table& table, std::size_t column);

}  // namespace kalta
