#pragma once

#include <string>
#include <string_view>

#include "kalta/scan.hpp"
#include "kalta/table.hpp"
#include "kalta/watch.hpp"
#include "output.hpp"

namespace kalta::cli {

/// A scan's result, with the tables whose rows it counts.
struct Findings {
  const ScanResult& result;
  const Table& table;
  /// The baseline if there is one, or else `table`.
  const Table& normal;

  [[nodiscard]] bool has_baseline() const { return &normal != &table; }
};

/// For people. It leaves out the notes.
std::string as_text(const Findings& findings);
/// The anomalies alone, for a spreadsheet.
std::string as_csv(const Findings& findings);
/// Each row's number, time, id and score, as CSV. A row that was not examined has an empty score.
void write_scores(const Findings& findings, Output& output);

/// One line.
std::string as_json(const WatchEvent& event);
/// `text` in quotes, with any byte that is not UTF-8 replaced.
std::string as_json_string(std::string_view text);

}  // namespace kalta::cli
