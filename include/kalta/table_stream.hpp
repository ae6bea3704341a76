#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "kalta/export.hpp"
#include "kalta/table.hpp"

namespace kalta {

/// Reads delimited text that is still being written, in bounded memory.
///
/// The layout is worked out from the first 100 lines, which are held to the rules of read_table.
/// After those, a row without a time is left out and a cell that is no number is missing, each with
/// a note. A row must be one line that ends in a line feed. Values are float64, and there are no
/// ids.
class KALTA_API TableStream {
 public:
  explicit TableStream(const ReadOptions& options = {});
  TableStream(TableStream&&) noexcept;
  TableStream& operator=(TableStream&&) noexcept;
  ~TableStream();

  /// Takes the next bytes, which may end anywhere. Returns the rows that they complete, which may
  /// be none, or nothing while the layout is unknown. Throws InvalidArgument as read_table does.
  std::optional<Table> append(std::string_view bytes);
  /// Returns the rows that are left at the end of the text.
  Table finish();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace kalta
