#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "kalta/export.hpp"
#include "kalta/table.hpp"

namespace kalta {

/// Reads delimited text that is still being written, in bounded memory.
///
/// The layout is worked out from the first 100 lines, by the rules of read_table. A column that is
/// named like an id is one even if they hold a single id, or each only once. No later line is an
/// error: one that cannot be a row is left out and a cell that is no number is missing, each with a
/// note. A later header may move the columns. A row must be one line that ends in a line feed.
/// Values are float64, and each table numbers its own ids.
class KALTA_API TableStream {
 public:
  explicit TableStream(const ReadOptions& options = {});
  TableStream(TableStream&&) noexcept;
  TableStream& operator=(TableStream&&) noexcept;
  ~TableStream();

  /// Takes the next bytes, which may end anywhere. Returns the rows that they complete, which may
  /// be none, or nothing while the layout is unknown. Throws InvalidArgument if the first lines do
  /// not settle it.
  std::optional<Table> append(std::string_view bytes);
  /// Returns the rows that are left at the end of the text.
  Table finish();

  /// The lines that settled the layout; empty until they have.
  [[nodiscard]] const std::string& head() const;
  /// Settles the layout of a new stream as another's head did, so that it need not wait. Text that
  /// then starts with the header of another table is refused.
  void resume(std::string_view head);
  /// For text that starts anew, as a rotated log does. It drops an unfinished line.
  void start_again();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace kalta
