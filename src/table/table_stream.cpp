#include "kalta/table_stream.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "kalta/error.hpp"
#include "table/delimited/decoder.hpp"
#include "table/delimited/rows.hpp"
#include "table/roles/roles.hpp"
#include "table/sources/npy_format.hpp"
#include "table/text.hpp"

namespace kalta {

class TableStream::State {
 public:
  explicit State(const ReadOptions& options) : options_(options), decoder_(options.encoding) {}

  std::optional<Table> append(std::string_view bytes) {
    waiting_ += decoder_.decode(std::string(bytes));
    const std::size_t whole = waiting_.rfind('\n') + 1;
    if (!layout_ && (waiting_.starts_with(tables::npy_magic) || waiting_.starts_with("{\""))) {
      throw InvalidArgument(
          "only delimited text can be followed, and this is JSON or a .npy array");
    }
    if (waiting_.size() - whole > tables::longest_record) {
      throw InvalidArgument("a line is over 1 MiB long; put each time step on a line of its own");
    }
    const std::string_view text(waiting_.data(), whole);
    if (!layout_ && head_of(text).empty()) return std::nullopt;
    Table table = read(text);
    waiting_.erase(0, whole);
    return table;
  }

  Table finish() {
    decoder_.finish();
    return read(std::exchange(waiting_, {}));
  }

 private:
  // The lines that settle the layout, or none if there are too few yet.
  static std::string_view head_of(std::string_view text) {
    constexpr int head_lines = 100;
    std::size_t end = 0;
    for (int line = 0; line < head_lines; ++line) {
      end = text.find('\n', end) + 1;
      if (end == 0) break;
    }
    return text.substr(0, end);
  }

  void learn_layout(std::string_view head, std::vector<std::string>& notes) {
    layout_ = tables::find_layout(head, options_);
    lines_ = layout_->lines_above;
    tables::Rows rows(*layout_);
    rows.read(head.substr(layout_->offset), lines_, /*is_last=*/true);
    Table table = tables::assign_roles(std::move(rows).finish(), options_, {}, &choices_);
    if (table.ids.size() > 1) {
      table.notes.push_back(
          fmt::format("The rows of {} ids were taken as one series.", table.ids.size()));
    }
    for (const Column& column : table.columns) names_.push_back(column.name);
    decimals_.assign(names_.size(), options_.decimal.value_or(0));
    if (table.times.nanoseconds.empty()) choices_.times = {};
    notes = std::move(table.notes);
  }

  Table read(std::string_view text) {
    Table table;
    if (!layout_) {
      text = tables::without_byte_order_mark(text);
      learn_layout(head_of(text).empty() ? text : head_of(text), table.notes);
      text.remove_prefix(layout_->offset);
    }
    std::vector<tables::Record> records;
    tables::RecordReader reader(text, layout_->separator, lines_);
    while (const tables::Record* record = reader.next()) {
      const bool is_comment = record->comment_mark > 0 && !layout_->is_data_despite_mark(*record);
      if (!is_comment && !layout_->repeats_header(*record)) records.push_back(*record);
    }
    reader.require_end();
    lines_ = reader.lines();

    const Timeline times = times_of(records);
    table.times.has_dates = times.has_dates;
    std::vector<std::vector<double>> columns(names_.size());
    for (std::size_t row = 0; row < records.size(); ++row) {
      if (!times.nanoseconds.empty() && !add_time(times, row, table.times)) {
        complain(table, records[row], "has no time, and was left out");
        continue;
      }
      for (std::size_t i = 0; i < columns.size(); ++i) {
        const std::optional<double> value = value_of(records[row], i);
        if (!value) complain(table, records[row], "has a value that cannot be read; it is missing");
        const bool is_code =
            value && std::ranges::count(choices_.codes[choices_.readings[i]], *value) > 0;
        columns[i].push_back(is_code ? NAN : value.value_or(NAN));
      }
    }
    for (std::size_t i = 0; i < columns.size(); ++i)
      table.columns.push_back(tables::owning_column(names_[i], std::move(columns[i])));
    return table;
  }

  // A broken logger would otherwise fill the screen.
  void complain(Table& table, const tables::Record& record, std::string_view fault) {
    constexpr std::int64_t most_complaints = 20;
    if (++complaints_ > most_complaints) return;
    table.notes.push_back(
        fmt::format("Line {} {}.{}", record.line, fault,
                    complaints_ == most_complaints ? " No more are listed." : ""));
  }

  std::optional<double> value_of(const tables::Record& record, std::size_t column) {
    const bool ends_in_label = layout_->columns.back().kind == tables::CellKind::text;
    if (record.width() > layout_->columns.size() && !ends_in_label) return std::nullopt;
    const std::string_view cell = record[choices_.readings[column]];
    const std::optional<tables::Number> number = tables::parse_number(cell);
    if (!number) return tables::is_missing(cell) ? std::optional<double>(NAN) : std::nullopt;
    char& decimal = decimals_[column];
    if (decimal == 0 && !number->ambiguous) decimal = number->decimal;
    if (number->decimal == 0 || number->decimal == decimal) return number->value;
    if (!number->ambiguous) return std::nullopt;
    const bool marks_thousands = decimal != 0 || number->decimal == layout_->separator;
    return marks_thousands ? tables::as_thousands(number->value) : number->value;
  }

  Timeline times_of(const std::vector<tables::Record>& records) {
    const std::vector<std::size_t> places = choices_.times.columns();
    if (places.empty() || records.empty()) return {};
    tables::RawTable raw{std::vector<tables::RawColumn>(layout_->columns.size()),
                         std::ssize(records)};
    for (const std::size_t i : places) {
      tables::ColumnReader reader(layout_->columns[i]);
      for (const tables::Record& record : records) reader.add(record[i], record.line);
      tables::RawColumn& column = raw.columns[i] = std::move(reader).finish();
      if (!column.times && !column.values) column.own(std::vector<double>(records.size(), NAN));
      if (!options_.date_order && column.times && column.times->needs_order())
        options_.date_order = column.times->proven_order();
    }
    std::vector<std::string> repeated_notes;
    return choices_.times.take_times(raw, options_.date_order, repeated_notes);
  }

  bool add_time(const Timeline& times, std::size_t row, Timeline& kept) {
    std::int64_t time = times.nanoseconds[row];
    if (time == tables::no_time) return false;
    if (!times.has_dates && !choices_.times.scale && last_time_) {
      // Each piece counts its midnights from none.
      const double behind = static_cast<double>(*last_time_) - time;
      time += std::llround(behind / tables::nanoseconds_per_day) * tables::nanoseconds_per_day;
    }
    kept.nanoseconds.push_back(*(last_time_ = time));
    if (!times.utc_offsets.empty()) kept.utc_offsets.push_back(times.utc_offsets[row]);
    return true;
  }

  ReadOptions options_;
  tables::Decoder decoder_;
  std::string waiting_;
  std::int64_t lines_ = 0;
  std::int64_t complaints_ = 0;

  std::optional<tables::Layout> layout_;
  tables::Choices choices_;
  std::vector<std::string> names_;
  std::vector<char> decimals_;
  std::optional<std::int64_t> last_time_;
};

TableStream::TableStream(const ReadOptions& options) : state_(std::make_unique<State>(options)) {}
TableStream::TableStream(TableStream&&) noexcept = default;
TableStream& TableStream::operator=(TableStream&&) noexcept = default;
TableStream::~TableStream() = default;

std::optional<Table> TableStream::append(std::string_view bytes) { return state_->append(bytes); }

Table TableStream::finish() { return state_->finish(); }

}  // namespace kalta
