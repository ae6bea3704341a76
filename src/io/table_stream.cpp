#include "kalta/table_stream.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "io/calendar.hpp"
#include "io/decoder.hpp"
#include "io/layout.hpp"
#include "io/npy_format.hpp"
#include "io/number.hpp"
#include "io/numeric_times.hpp"
#include "io/raw_table.hpp"
#include "io/text.hpp"
#include "io/time_column.hpp"
#include "kalta/error.hpp"

namespace kalta {

class TableStream::State {
 public:
  explicit State(const ReadOptions& options) : options_(options), decoder_(options.encoding) {}

  std::optional<Table> append(std::string_view bytes) {
    waiting_ += decoder_.decode(std::string(bytes));
    const std::size_t whole = waiting_.rfind('\n') + 1;
    if (!layout_ && waiting_.starts_with(io::npy_magic)) {
      throw InvalidArgument("a .npy array does not grow; use delimited text");
    }
    if (waiting_.size() - whole > io::longest_record) {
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
    Table table = io::assign_roles(io::read_text(head, options_), options_, &positions_);
    if (table.ids.size() > 1) {
      table.notes.push_back(
          fmt::format("The rows of {} ids were taken as one series.", table.ids.size()));
    }
    layout_ = io::find_layout(head, options_);
    for (const Column& column : table.columns) names_.push_back(column.name);
    decimals_.assign(names_.size(), options_.decimal.value_or(0));
    has_times_ = !table.times.nanoseconds.empty();
    notes = std::move(table.notes);
  }

  Table read(std::string_view text) {
    Table table;
    if (!layout_) {
      text = io::without_byte_order_mark(text);
      learn_layout(head_of(text).empty() ? text : head_of(text), table.notes);
    }
    std::vector<std::vector<double>> columns(names_.size());
    io::RecordReader reader(text, layout_->separator, lines_);
    while (const io::Record* record = reader.next()) {
      if (record->is_comment || record->line < layout_->first_data_line) continue;
      if (layout_->header && record->has_cells_of(*layout_->header)) continue;
      if (has_times_ && !add_time(*record)) {
        complain(table, *record, "has no time, and was left out");
        continue;
      }
      for (std::size_t i = 0; i < columns.size(); ++i) {
        const std::optional<double> value = value_of(*record, i);
        if (!value) complain(table, *record, "has a value that cannot be read; it is missing");
        columns[i].push_back(value.value_or(NAN));
      }
    }
    lines_ = reader.lines();
    if (has_times_ && !columns.front().empty()) table.times = take_times();
    for (std::size_t i = 0; i < columns.size(); ++i) {
      io::RawColumn column;
      column.own(std::move(columns[i]));
      table.columns.push_back({names_[i], *column.values, column.storage});
    }
    return table;
  }

  // A broken logger would otherwise fill the screen.
  void complain(Table& table, const io::Record& record, std::string_view fault) {
    constexpr std::int64_t most_complaints = 20;
    if (++complaints_ > most_complaints) return;
    table.notes.push_back(
        fmt::format("Line {} {}.{}", record.line, fault,
                    complaints_ == most_complaints ? " No more are listed." : ""));
  }

  std::optional<double> value_of(const io::Record& record, std::size_t column) {
    const bool ends_in_label = layout_->kinds.back() == io::CellKind::text;
    if (record.width() > layout_->kinds.size() && !ends_in_label) return std::nullopt;
    const std::string_view cell = record[positions_.readings[column]];
    const std::optional<io::Number> number = io::parse_number(cell);
    if (!number) return io::is_missing(cell) ? std::optional<double>(NAN) : std::nullopt;
    char& decimal = decimals_[column];
    if (decimal == 0 && !number->ambiguous) decimal = number->decimal;
    if (number->decimal == 0 || number->decimal == decimal) return number->value;
    if (!number->ambiguous) return std::nullopt;
    const bool marks_thousands = decimal != 0 || number->decimal == layout_->separator;
    return marks_thousands ? io::as_thousands(number->value) : number->value;
  }

  bool add_time(const io::Record& record) {
    if (layout_->time_column) {
      const auto stamp = layout_->timestamp_of(record);
      if (stamp) written_times_.add(*stamp, record.line);
      return stamp.has_value();
    }
    const auto number = io::parse_number(record[*positions_.numeric_times]);
    if (!number || !std::isfinite(number->value)) return false;
    numeric_times_.push_back(number->value);
    return true;
  }

  Timeline take_times() {
    std::vector<std::string> repeated_notes;
    if (!layout_->time_column) {
      const std::vector<double> numbers = std::exchange(numeric_times_, {});
      auto times =
          io::numeric_times(numbers, layout_->names[*positions_.numeric_times], repeated_notes);
      if (times) return std::move(*times);
      throw InvalidArgument(fmt::format("the times up to line {} have changed their unit", lines_));
    }
    Timeline times = std::exchange(written_times_, {}).finish(options_.date_order, repeated_notes);
    if (!times.has_dates && last_time_) {
      // Each piece counts its midnights from none.
      const double behind = static_cast<double>(*last_time_) - times.nanoseconds.front();
      const std::int64_t days = std::llround(behind / io::nanoseconds_per_day);
      for (std::int64_t& time : times.nanoseconds) time += days * io::nanoseconds_per_day;
    }
    last_time_ = times.nanoseconds.back();
    return times;
  }

  ReadOptions options_;
  io::Decoder decoder_;
  std::string waiting_;
  std::int64_t lines_ = 0;
  std::int64_t complaints_ = 0;

  std::optional<io::Layout> layout_;
  io::Positions positions_;
  std::vector<std::string> names_;
  std::vector<char> decimals_;
  bool has_times_ = false;

  io::TimeColumn written_times_;
  std::vector<double> numeric_times_;
  std::optional<std::int64_t> last_time_;
};

TableStream::TableStream(const ReadOptions& options) : state_(std::make_unique<State>(options)) {}
TableStream::TableStream(TableStream&&) noexcept = default;
TableStream& TableStream::operator=(TableStream&&) noexcept = default;
TableStream::~TableStream() = default;

std::optional<Table> TableStream::append(std::string_view bytes) { return state_->append(bytes); }

Table TableStream::finish() { return state_->finish(); }

}  // namespace kalta
