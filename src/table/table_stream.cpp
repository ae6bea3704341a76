#include "kalta/table_stream.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "kalta/error.hpp"
#include "table/delimited/decoder.hpp"
#include "table/sources/npy_format.hpp"
#include "table/stream_head.hpp"
#include "table/text.hpp"

namespace kalta {

class TableStream::State {
 public:
  explicit State(const ReadOptions& options)
      : options_(options), decoder_(options.encoding, true) {}

  std::optional<Table> append(std::string_view bytes) {
    std::string text = decoder_.decode(std::string(bytes));
    if (is_in_long_line_) text.erase(0, text.find('\n'));
    is_in_long_line_ &= text.empty();
    waiting_ += text;
    if (!head_ && (waiting_.starts_with(tables::npy_magic) || waiting_.starts_with("{\""))) {
      throw InvalidArgument(
          "only delimited text can be followed, and this is JSON or a .npy array");
    }
    const std::size_t whole = waiting_.rfind('\n') + 1;
    if (waiting_.size() - whole > tables::longest_record) {
      if (!head_ && whole == 0)
        throw InvalidArgument("a line is over 1 MiB long; put each time step on a line of its own");
      waiting_.resize(whole + tables::longest_record + 1);
      is_in_long_line_ = true;
    }
    const std::string_view lines(waiting_.data(), whole);
    if (!head_ && tables::StreamHead::end_in(lines) == 0) return std::nullopt;
    Table table = read(lines);
    waiting_.erase(0, whole);
    return table;
  }

  Table finish() { return read(std::exchange(waiting_, {})); }

  [[nodiscard]] const std::string& head_text() const { return head_text_; }

  void settle(std::string_view text, std::vector<std::string>& notes) {
    head_.emplace(text, options_, notes);
    head_text_ = text;
    places_.resize(head_->layout.columns.size());
    std::iota(places_.begin(), places_.end(), 0);
    width_ = places_.size();
    decimals_.assign(head_->names.size(), options_.decimal.value_or(0));
    options_.date_order = head_->date_order;
  }

  void resume(std::string_view text) {
    std::vector<std::string> repeated_notes;
    settle(text, repeated_notes);
    is_awaiting_rows_ = true;
  }

  void start_again() {
    decoder_ = tables::Decoder(options_.encoding, true);
    waiting_.resize(waiting_.rfind('\n') + 1);
    is_in_long_line_ = false;
    lines_ = 0;
  }

 private:
  Table read(std::string_view text) {
    Table table;
    if (lines_ == 0) tables::consume(text, "\ufeff");
    std::int64_t lines_above = 0;
    if (!head_) {
      const std::size_t end = tables::StreamHead::end_in(text);
      settle(end == 0 ? text : text.substr(0, end), table.notes);
      lines_above = head_->layout.lines_above;
    }
    columns_.assign(head_->names.size(), {});
    id_places_.clear();
    while (!text.empty()) {
      const std::string_view line = tables::take_line(text);
      if (++lines_ > lines_above) add_line(line, table);
    }
    add_records(table);
    for (std::size_t i = 0; i < columns_.size(); ++i)
      table.columns.push_back(tables::owning_column(head_->names[i], std::move(columns_[i])));
    return table;
  }

  void add_line(std::string_view line, Table& table) {
    const tables::Layout& layout = head_->layout;
    if (line.size() > tables::longest_record)
      return complain(table, lines_, "is over 1 MiB long, and was left out");
    tables::RecordReader reader(line, layout.separator, lines_ - 1);
    const tables::Record* record = reader.next();
    if (record == nullptr) {
      if (reader.offset() < line.size())
        complain(table, lines_, "opens a quote that is not closed, and was left out");
      return;
    }
    if (record->comment_mark > 0 && !layout.is_data_despite_mark(*record)) return;
    if (follow_header(*record, table)) return;
    records_.push_back(*record);
    is_awaiting_rows_ &= lines_ < 5;
  }

  // A program that starts again may write its header again, with the columns in other places.
  bool follow_header(const tables::Record& record, Table& table) {
    const tables::Layout& layout = head_->layout;
    for (std::size_t i = 0; i < record.size(); ++i) {
      if (!record[i].empty() && tables::is_digit(record[i].front()) && record[i].size() > 2)
        return false;
    }
    const std::vector<std::string> cells = record.cells(layout.separator);
    const auto place_of = [&](const std::string& name) -> std::size_t {
      return name.empty() ? cells.size() : std::ranges::find(cells, name) - cells.begin();
    };
    const auto known = std::ranges::count_if(layout.columns, [&](const tables::ColumnPlan& column) {
      return place_of(column.name) < cells.size();
    });
    const bool is_the_first = layout.repeats_header(record);
    const auto is_there = [&](const std::string& name) { return place_of(name) < cells.size(); };
    const auto is_word = [](const std::string& cell) {
      return tables::kind_of(cell) == tables::CellKind::text;
    };
    if (is_awaiting_rows_ && !is_the_first && cells.size() > 1 &&
        (known > 0 || cells.size() == places_.size()) && std::ranges::all_of(cells, is_word) &&
        std::ranges::none_of(head_->names, is_there) &&
        head_text_.find(cells[1]) == std::string::npos) {
      throw InvalidArgument(fmt::format(
          "line {} names other columns than those read before, such as {}; start anew for them",
          lines_, tables::excerpt(head_->names.front())));
    }
    if (known < 2) return is_the_first;
    add_records(table);
    for (std::size_t i = 0; i < places_.size(); ++i)
      places_[i] = is_the_first ? i : place_of(layout.columns[i].name);
    width_ = is_the_first ? places_.size() : cells.size();
    if (!is_the_first)
      complain(
          table, lines_,
          "is another header; the columns were found again by name, and new ones are left out");
    return true;
  }

  void add_records(Table& table) {
    const std::vector<tables::Record> records = std::exchange(records_, {});
    const bool has_times = !head_->choices.times.columns().empty();
    const std::optional<Timeline> all_times = has_times ? times_of(records) : std::nullopt;
    for (std::size_t row = 0; row < records.size(); ++row) {
      const tables::Record& record = records[row];
      // One date that fits no order spoils those that are read with it.
      const std::optional<Timeline> own =
          has_times && !all_times ? times_of({&record, 1}) : std::nullopt;
      if (has_times && !(all_times ? add_time(*all_times, row, table.times)
                                   : own && add_time(*own, 0, table.times))) {
        complain(table, record.line, "has no time, and was left out");
        continue;
      }
      add_id(record, table);
      for (std::size_t i = 0; i < columns_.size(); ++i) {
        const std::optional<double> value = value_of(record, i);
        if (!value) complain(table, record.line, "has a value that cannot be read; it is missing");
        const bool is_code =
            value &&
            std::ranges::count(head_->choices.codes[head_->choices.readings[i]], *value) > 0;
        columns_[i].push_back(is_code ? NAN : value.value_or(NAN));
      }
    }
  }

  void add_id(const tables::Record& record, Table& table) {
    if (head_->choices.key.empty()) return;
    std::string id;
    for (const std::size_t column : head_->choices.key)
      id.append(id.empty() ? "" : " ").append(record[places_[column]]);
    const auto [entry, is_new] = id_places_.try_emplace(std::move(id), table.ids.size());
    if (is_new) table.ids.push_back(entry->first);
    table.id_of_row.push_back(entry->second);
  }

  // A broken logger would otherwise fill the screen.
  void complain(Table& table, std::int64_t line, std::string_view fault) {
    constexpr std::uint64_t most_in_full = 16;
    if (++complaints_ > most_in_full && !std::has_single_bit(complaints_)) return;
    const std::string count = fmt::format(" That makes {} faults; the next listed is number {}.",
                                          complaints_, 2 * complaints_);
    table.notes.push_back(
        fmt::format("Line {} {}.{}", line, fault, complaints_ >= most_in_full ? count : ""));
  }

  std::optional<double> value_of(const tables::Record& record, std::size_t column) {
    const tables::Layout& layout = head_->layout;
    const bool ends_in_label = layout.columns.back().kind == tables::CellKind::text;
    if (record.width() > width_ && !ends_in_label) return std::nullopt;
    const std::string_view cell = record[places_[head_->choices.readings[column]]];
    const std::optional<tables::Number> number = tables::parse_number(cell);
    if (!number) return tables::is_missing(cell) ? std::optional<double>(NAN) : std::nullopt;
    char& decimal = decimals_[column];
    if (decimal == 0 && !number->ambiguous) decimal = number->decimal;
    if (number->decimal == 0 || number->decimal == decimal) return number->value;
    if (!number->ambiguous) return std::nullopt;
    const bool marks_thousands = decimal != 0 || number->decimal == layout.separator;
    return marks_thousands ? tables::as_thousands(number->value) : number->value;
  }

  std::optional<Timeline> times_of(std::span<const tables::Record> records) {
    if (records.empty()) return std::nullopt;
    const std::vector<tables::ColumnPlan>& plans = head_->layout.columns;
    const std::vector<std::size_t> used = head_->choices.times.columns();
    tables::RawTable raw{std::vector<tables::RawColumn>(std::ranges::max(used) + 1),
                         std::ssize(records)};
    for (const std::size_t i : used) {
      tables::ColumnReader reader(plans[i]);
      for (const tables::Record& record : records) reader.add(record[places_[i]], record.line);
      tables::RawColumn& column = raw.columns[i] = std::move(reader).finish();
      if (!column.times && !column.values) return std::nullopt;
    }
    try {
      std::vector<std::string> repeated_notes;
      return head_->choices.times.take_times(raw, options_.date_order, repeated_notes);
    } catch (const InvalidArgument&) {
      return std::nullopt;
    }
  }

  bool add_time(const Timeline& times, std::size_t row, Timeline& kept) {
    std::int64_t time = times.nanoseconds[row];
    if (time == tables::no_time) return false;
    if (!times.has_dates && !head_->choices.times.scale && last_time_) {
      // Each piece counts its midnights from none.
      const double behind = static_cast<double>(*last_time_) - time;
      time += std::llround(behind / tables::nanoseconds_per_day) * tables::nanoseconds_per_day;
    }
    kept.nanoseconds.push_back(*(last_time_ = time));
    kept.has_dates = times.has_dates;
    if (!times.utc_offsets.empty())
      kept.utc_offsets.resize(kept.nanoseconds.size() - 1, Timeline::no_zone);
    if (!times.utc_offsets.empty() || !kept.utc_offsets.empty())
      kept.utc_offsets.push_back(times.utc_offsets.empty() ? Timeline::no_zone
                                                           : times.utc_offsets[row]);
    return true;
  }

  ReadOptions options_;
  tables::Decoder decoder_;
  std::string waiting_;
  bool is_in_long_line_ = false;
  /// Whether it has resumed, and the text has yet to show that it is of the same kind.
  bool is_awaiting_rows_ = false;
  std::int64_t lines_ = 0;
  std::uint64_t complaints_ = 0;

  std::optional<tables::StreamHead> head_;
  std::string head_text_;
  /// Where each column of the head stands now, and how many there are.
  std::vector<std::size_t> places_;
  std::size_t width_ = 0;
  std::vector<char> decimals_;
  std::optional<std::int64_t> last_time_;

  /// Those of the table that is being made.
  std::vector<tables::Record> records_;
  std::vector<std::vector<double>> columns_;
  std::unordered_map<std::string, std::int64_t> id_places_;
};

TableStream::TableStream(const ReadOptions& options) : state_(std::make_unique<State>(options)) {}
TableStream::TableStream(TableStream&&) noexcept = default;
TableStream& TableStream::operator=(TableStream&&) noexcept = default;
TableStream::~TableStream() = default;

std::optional<Table> TableStream::append(std::string_view bytes) { return state_->append(bytes); }

Table TableStream::finish() { return state_->finish(); }

const std::string& TableStream::head() const { return state_->head_text(); }

void TableStream::resume(std::string_view head) { state_->resume(head); }

void TableStream::start_again() { state_->start_again(); }

}  // namespace kalta
