#include "table/delimited/separator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kalta/error.hpp"
#include "table/cells/cell.hpp"
#include "table/cells/number.hpp"
#include "table/text.hpp"

namespace kalta::tables {
namespace {

constexpr std::size_t sample_rows = 1000;
constexpr std::size_t sample_bytes = std::size_t{1} << 18;
constexpr std::size_t fewest_sample_rows = 20;

// The bytes of a row that lie in numbers and times, each with the separator that follows it.
std::size_t readable_bytes(const Record& record, char separator) {
  if (record.size() == 1 && separator != no_separator) return 0;
  std::size_t in_numbers = 0;
  std::size_t in_times = 0;
  for (std::size_t i = 0; i < record.size(); ++i) {
    // A date may hold a comma, but one that ends in it was split at the wrong place.
    const CellKind kind = record[i].ends_with(',') ? CellKind::text : kind_of(record[i]);
    if (is_numeric(kind)) in_numbers += record[i].size() + 1;
    if (is_time(kind)) in_times += record[i].size() + 1;
  }
  // Unsplit, the 08:00:00,25 of a comma-separated row reads as a time with a fraction.
  const bool may_be_unsplit = separator == ' ' || separator == no_separator;
  return in_numbers > 0 || !may_be_unsplit ? in_numbers + in_times : 0;
}

// Rows that start like comments count only where they are all that there is.
std::size_t readable_bytes(const std::vector<Record>& sample, char separator) {
  const bool counts_comments = std::ranges::count(sample, 0U, &Record::comment_mark) < 2;
  std::size_t bytes = 0;
  for (const Record& record : sample) {
    if (record.comment_mark == 0 || (counts_comments && separator != ' '))
      bytes += readable_bytes(record, separator);
  }
  return bytes;
}

// Lines such as 12,5 or 1 234 read as one number or as two. This tells which, from the header and
// from how the digits fall.
bool is_one_column(const std::vector<Record>& sample, char separator) {
  const auto is_data = [](const Record& record) {
    return record.comment_mark == 0 && kind_of(record[0]) == CellKind::number;
  };
  const auto first = std::find_if(sample.begin(), sample.end(), is_data);
  if (first == sample.end()) return true;
  if (first != sample.begin()) {
    const Record& header = *std::prev(first);
    if (header.cells(separator).size() == first->width() && first->size() > 1) return false;
    if (header.size() == 1 && header.comment_mark == 0 && separator == ',') return true;
  }

  bool in_doubt = separator == ',' && first->size() == 2;
  bool always_rises = true;
  double last_head = -HUGE_VAL;
  for (auto record = first; record != sample.end(); ++record) {
    if (!is_data(*record)) continue;
    const std::string_view tail = (*record)[1];
    const bool padded = tail.size() > 1 && tail[0] == '0' && is_digit(tail[1]);
    if (record->size() != first->size() || padded) return true;
    in_doubt &= tail.size() == 1;
    const double head = parse_number((*record)[0])->value;
    always_rises &= head > last_head;
    last_head = head;
  }
  if (in_doubt && !always_rises) {
    throw InvalidArgument(
        fmt::format("line {}: '{},{}' may be one number or two; set --decimal to comma for one, or "
                    "to point for two",
                    first->line, (*first)[0], (*first)[1]));
  }
  return false;
}

}  // namespace

std::vector<Record> sample_records(std::string_view text, char separator,
                                   std::int64_t lines_before) {
  std::vector<Record> sample;
  RecordReader reader(text, separator, lines_before);
  std::size_t rows = 0;
  try {
    while (const Record* record = reader.next()) {
      sample.push_back(*record);
      if (record->comment_mark == 0) ++rows;
      const bool is_long = reader.offset() > sample_bytes;
      if (rows >= (is_long ? fewest_sample_rows : sample_rows) || sample.size() > 20 * sample_rows)
        break;
    }
  } catch (const InvalidArgument&) {
    // The fault may come from a wrong separator. If not, the full read reports it.
    return sample;
  }
  return sample;
}

char find_separator(std::string_view text, const ReadOptions& options) {
  if (options.separator) return *options.separator;
  char best = no_separator;
  std::size_t most = 0;
  for (const char separator : {'\t', ';', '|', ',', ' '}) {
    const std::size_t bytes = readable_bytes(sample_records(text, separator), separator);
    // Spaces split at tabs too, and may find a number more in a title.
    if (bytes > (separator == ' ' ? most + most / 4 : most)) {
      most = bytes;
      best = separator;
    }
  }
  const std::size_t whole = readable_bytes(sample_records(text, no_separator), no_separator);
  if (whole == 0 || whole < most) return best;
  if (best != ',' && best != ' ') return no_separator;
  if (best == ',' && options.decimal == ',') return no_separator;
  if (best == ',' && options.decimal && whole == most) return best;
  return whole > most || is_one_column(sample_records(text, best), best) ? no_separator : best;
}

}  // namespace kalta::tables
