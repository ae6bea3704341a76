#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "kalta/error.hpp"
#include "runtime/memory.hpp"
#include "table/cells/calendar.hpp"
#include "table/cells/column_reader.hpp"
#include "table/sources/arrow_abi.hpp"
#include "table/sources/float16.hpp"
#include "table/sources/frame.hpp"
#include "table/text.hpp"

namespace kalta::tables {
namespace {

/// Takes a structure of the interface over, as its specification says to move one.
template <class Structure>
std::shared_ptr<Structure> take_over(Structure& given) {
  std::shared_ptr<Structure> own(new Structure(given), [](Structure* held) {
    if (held->release != nullptr) held->release(held);
    delete held;
  });
  given.release = nullptr;
  return own;
}

bool bit_at(const void* bits, std::int64_t place) {
  return (static_cast<const std::uint8_t*>(bits)[place / 8] >> place % 8 & 1) != 0;
}

template <class T>
T element(const void* buffer, std::int64_t place) {
  T value;
  std::memcpy(&value, static_cast<const char*>(buffer) + place * sizeof(T), sizeof(T));
  return value;
}

bool is_null(const ArrowArray& array, std::int64_t place) {
  return array.null_count != 0 && array.buffers[0] != nullptr && !bit_at(array.buffers[0], place);
}

/// Calls `visit` with a number of the type that a format names. Returns false for other formats.
template <class Visit>
bool with_number_type(std::string_view format, Visit visit) {
  const auto is = [&]<class T>(std::string_view code, T number) {
    if (format == code) visit(number);
    return format == code;
  };
  return is("g", double{}) || is("f", float{}) || is("l", std::int64_t{}) ||
         is("L", std::uint64_t{}) || is("i", std::int32_t{}) || is("I", std::uint32_t{}) ||
         is("s", std::int16_t{}) || is("S", std::uint16_t{}) || is("c", std::int8_t{}) ||
         is("C", std::uint8_t{});
}

std::string_view text_at(std::string_view format, const ArrowArray& array, std::int64_t place) {
  if (is_null(array, place)) return {};
  if (format == "vu") {
    // A view has four words: the length, then a short text itself or else where to find it.
    constexpr std::size_t longest_inline = 12;
    const char* view = static_cast<const char*>(array.buffers[1]) + 16 * place;
    const std::size_t size = element<std::int32_t>(view, 0);
    if (size <= longest_inline) return {view + 4, size};
    const auto* buffer =
        static_cast<const char*>(array.buffers[2 + element<std::int32_t>(view, 2)]);
    return {buffer + element<std::int32_t>(view, 3), size};
  }
  const auto offset = [&](std::int64_t at) {
    return format == "U" ? element<std::int64_t>(array.buffers[1], at)
                         : element<std::int32_t>(array.buffers[1], at);
  };
  const auto* bytes = static_cast<const char*>(array.buffers[2]);
  return {bytes + offset(place), bytes + offset(place + 1)};
}

bool is_text_format(std::string_view format) { return is_one_of(format, {"u", "U", "vu"}); }

/// One column of a stream, in its batches.
class ArrowColumn {
 public:
  explicit ArrowColumn(const ArrowSchema& schema)
      : schema_(&schema),
        format_(schema.dictionary != nullptr ? schema.dictionary->format : schema.format) {}

  void add(ArrowArray& array, const ArrowArray& batch) {
    chunks_.push_back({take_over(array), array.offset + batch.offset, rows_, rows_ + batch.length});
    rows_ += batch.length;
  }

  RawColumn finish(const ReadOptions& options) && {
    RawColumn column{.name = schema_->name != nullptr ? schema_->name : ""};
    if (is_text_format(format_)) {
      const auto cell = [&](std::int64_t row) {
        const Chunk& chunk = *std::ranges::upper_bound(chunks_, row, {}, &Chunk::end_row);
        const auto [array, place] = locate(chunk, row);
        return array != nullptr ? text_at(format_, *array, place) : "";
      };
      column = read_cells({.name = column.name, .keeps_labels = true, .decimal = options.decimal},
                          rows_, cell);
    } else if (format_ == "n") {
      column.own(std::vector<double>(rows_, NAN));
    } else if (format_ == "b") {
      column.own(gather<double>(NAN, bit_at));
    } else if (format_ == "e") {
      column.own(from_float16(gather<double>(NAN, element<std::uint16_t>)));
    } else if (format_.starts_with("d:")) {
      read_decimals(column);
    } else if (format_.size() > 2 && format_[0] == 't' && format_[1] != 'i') {
      read_times(column);
    } else if (!with_number_type(format_, [&]<class T>(T) { read_numbers<T>(column); })) {
      column.problem = "its type is neither numbers, times nor text; flatten or convert it";
    }
    chunks_.clear();
    return column;
  }

 private:
  struct Chunk {
    std::shared_ptr<ArrowArray> array;
    std::int64_t offset;
    std::int64_t first_row;
    std::int64_t end_row;
  };

  // The array that holds a row's value, and its place there. The array is null for a null.
  [[nodiscard]] std::pair<const ArrowArray*, std::int64_t> locate(const Chunk& chunk,
                                                                  std::int64_t row) const {
    const ArrowArray* array = chunk.array.get();
    std::int64_t place = chunk.offset + row - chunk.first_row;
    if (schema_->dictionary != nullptr && !is_null(*array, place)) {
      with_number_type(schema_->format,
                       [&]<class T>(T) { place = element<T>(array->buffers[1], place); });
      array = array->dictionary;
      place += array->offset;
    }
    return {is_null(*array, place) ? nullptr : array, place};
  }

  template <class T, class Read>
  std::vector<T> gather(T missing, Read read) const {
    std::vector<T> values;
    values.reserve(rows_);
    for (const Chunk& chunk : chunks_) {
      for (std::int64_t row = chunk.first_row; row < chunk.end_row; ++row) {
        const auto [array, place] = locate(chunk, row);
        values.push_back(array != nullptr ? read(array->buffers[1], place) : missing);
      }
    }
    return values;
  }

  template <class T>
  void read_numbers(RawColumn& column) const {
    const bool is_plain =
        schema_->dictionary == nullptr && std::ranges::all_of(chunks_, [](const Chunk& chunk) {
          return chunk.array->null_count == 0 || chunk.array->buffers[0] == nullptr;
        });
    if (is_plain && chunks_.size() == 1) {
      const Chunk& chunk = chunks_.front();
      column.values =
          SeriesView(static_cast<const T*>(chunk.array->buffers[1]) + chunk.offset, rows_);
      column.storage = chunk.array;
    } else if (is_plain || std::floating_point<T>) {
      column.own(gather<T>(std::numeric_limits<T>::quiet_NaN(), element<T>));
    } else {
      column.own(gather<double>(NAN, element<T>));
    }
  }

  // d:precision,scale or d:precision,scale,bits, in two's complement.
  void read_decimals(RawColumn& column) const {
    const std::string_view details = format_.substr(format_.find(',') + 1);
    const std::size_t comma = details.find(',');
    const long double unit = std::pow(10.0L, whole_number(details.substr(0, comma)).value_or(0));
    const std::int64_t words =
        (comma == std::string_view::npos ? 128
                                         : whole_number(details.substr(comma + 1)).value_or(128)) /
        32;
    static_assert(std::endian::native == std::endian::little);
    column.own(gather<double>(NAN, [&](const void* buffer, std::int64_t place) {
      long double whole = element<std::int32_t>(buffer, place * words + words - 1);
      for (std::int64_t word = words - 1; word-- > 0;)
        whole = whole * 0x1p32L + element<std::uint32_t>(buffer, place * words + word);
      return static_cast<double>(whole / unit);
    }));
  }

  // td is a date, tt a time of day, ts a timestamp and tD a duration. The unit and any zone follow.
  void read_times(RawColumn& column) const {
    const char kind = format_[1];
    const char unit = format_[2];
    const std::int64_t tick = unit == 'D'   ? nanoseconds_per_day
                              : unit == 's' ? nanoseconds_per_second
                              : unit == 'm' ? 1'000'000
                              : unit == 'u' ? 1000
                                            : 1;
    const bool is_narrow = unit == 'D' || (kind == 't' && tick >= 1'000'000);
    set_times(
        column,
        is_narrow ? gather(no_time, element<std::int32_t>) : gather(no_time, element<std::int64_t>),
        {.nanoseconds_per_tick = tick, .has_dates = kind == 'd' || kind == 's'},
        std::string(kind == 's' ? format_.substr(std::min<std::size_t>(4, format_.size())) : ""));
  }

  const ArrowSchema* schema_;
  std::string_view format_;
  std::vector<Chunk> chunks_;
  std::int64_t rows_ = 0;
};

}  // namespace

RawTable read_arrow_stream(ArrowArrayStream& given, const ReadOptions& options) {
  if (given.release == nullptr) throw InvalidArgument("the Arrow stream has been read already");
  const auto stream = take_over(given);
  const auto check = [&](int status) {
    if (status == 0) return;
    const char* cause = stream->get_last_error(stream.get());
    const std::string_view text = cause != nullptr ? cause : std::strerror(status);
    throw InvalidArgument(
        fmt::format("its rows cannot be read: {}", text.substr(0, text.find('\n'))));
  };
  ArrowSchema fetched_schema{};
  check(stream->get_schema(stream.get(), &fetched_schema));
  const auto schema = take_over(fetched_schema);
  if (std::string_view(schema->format) != "+s" || schema->n_children == 0)
    throw InvalidArgument("the Arrow stream has no columns; give a table or a frame");
  std::vector<ArrowColumn> columns;
  for (std::int64_t i = 0; i < schema->n_children; ++i) columns.emplace_back(*schema->children[i]);

  RawTable table;
  for (;;) {
    ArrowArray fetched{};
    check(stream->get_next(stream.get(), &fetched));
    if (fetched.release == nullptr) break;
    const auto batch = take_over(fetched);
    if (batch->length == 0) continue;
    table.rows += batch->length;
    runtime::require_host_memory("reading", 8.0 * table.rows * columns.size(),
                                 "read fewer rows or columns");
    for (std::size_t i = 0; i < columns.size(); ++i) columns[i].add(*batch->children[i], *batch);
  }
  for (ArrowColumn& column : columns) table.columns.push_back(std::move(column).finish(options));
  return table;
}

}  // namespace kalta::tables
