#include "inspection.hpp"

#include <fmt/core.h>

#include "columns.hpp"
#include "output.hpp"

namespace kalta::cli {
namespace {

std::string duration_text(const std::optional<std::chrono::duration<double>>& duration) {
  return duration ? format_duration(*duration) : "";
}

std::string series_table(const std::vector<SeriesSpan>& all) {
  constexpr std::size_t most_listed = 30;
  std::vector<Row> spans{{"id", "rows", "from", "to", "step", "gaps", "closures"}};
  std::vector<Row> gaps{{"id", "after", "before", "length"}};
  for (std::size_t i = 0; i < std::min(all.size(), most_listed); ++i) {
    const SeriesSpan& series = all[i];
    const std::string id = printable(series.id.value_or(""));
    spans.push_back({id, std::to_string(series.rows), series.start.value_or(""),
                     series.end.value_or(""), duration_text(series.step),
                     series.start ? std::to_string(series.gap_count) : "",
                     series.closure_count > 0 ? std::to_string(series.closure_count) : ""});
    for (const Gap& gap : series.gaps) {
      if (gaps.size() <= most_listed)
        gaps.push_back({id, gap.after, gap.before, duration_text(gap.length)});
    }
  }
  std::string text = "\nSeries\n" + aligned(spans);
  if (all.size() > most_listed)
    text += fmt::format("  and {} more, which --json lists\n", all.size() - most_listed);
  if (!all.front().start) text += "  There are no times; --time-column names their column.\n";
  return gaps.size() > 1 ? text + "\nLongest gaps\n" + aligned(gaps) : text;
}

}  // namespace

std::string as_text(const Inspection& inspection) {
  std::vector<Row> guesses{{"what", "read as", "to change it"}};
  for (const Guess& guess : inspection.guesses)
    guesses.push_back({guess.subject, printable(guess.value), guess.option});
  std::vector<Row> columns{{"", "column", "role", "why", "to change it"}};
  for (const ColumnRole& column : inspection.columns) {
    columns.push_back({std::to_string(columns.size() - 1), printable(column.name),
                       std::string(to_string(column.role)) + (column.is_used ? "" : ", not used"),
                       printable(column.reason), column.option});
  }
  std::string text = fmt::format("Layout\n{}\nColumns\n{}{}", aligned(guesses), aligned(columns),
                                 series_table(inspection.series));
  if (!inspection.notes.empty()) text += "\nNotes\n";
  for (const std::string& note : inspection.notes) text += "  " + printable(note) + '\n';
  return text;
}

}  // namespace kalta::cli
