#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>

#include "kalta/error.hpp"
#include "table/sources/float16.hpp"
#include "table/sources/npy_format.hpp"
#include "table/sources/sources.hpp"
#include "table/text.hpp"

namespace kalta::tables {
namespace {

struct NpyHeader {
  std::string code;
  bool swapped = false;
  bool fortran_order = false;
  /// Without its dimensions of length 1.
  std::vector<std::int64_t> shape;
  std::size_t data_start = 0;
};

[[noreturn]] void refuse_header() {
  throw InvalidArgument("the .npy header is damaged; save the array again with numpy.save");
}

// What follows a key of the header's dictionary.
std::string_view value_of(std::string_view dictionary, std::string_view key) {
  const auto colon = dictionary.find(':', dictionary.find(key));
  if (colon == std::string_view::npos) refuse_header();
  return trimmed(dictionary.substr(colon + 1));
}

std::vector<std::int64_t> read_shape(std::string_view text) {
  std::vector<std::int64_t> shape;
  if (!consume(text, "(")) refuse_header();
  while (!consume(text = trimmed(text), ")")) {
    std::int64_t extent = -1;
    text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), extent).ptr -
                       text.data());
    if (extent < 0) refuse_header();
    if (extent == 0) throw InvalidArgument("the array is empty");
    if (extent > 1) shape.push_back(extent);
    consume(text, "L");  // Python 2 wrote this.
    consume(text, ",");
  }
  return shape;
}

NpyHeader read_header(std::string_view bytes) {
  constexpr std::size_t length_start = npy_magic.size() + 2;
  if (bytes.size() < length_start + 4) refuse_header();
  const int version = static_cast<unsigned char>(bytes[npy_magic.size()]);
  if (version < 1 || version > 3) {
    throw InvalidArgument(fmt::format("the .npy version is {}; use version 1, 2 or 3", version));
  }
  const std::size_t start = length_start + (version == 1 ? 2 : 4);
  std::size_t length = 0;
  for (std::size_t i = start; i-- > length_start;) {
    length = length * 256 + static_cast<unsigned char>(bytes[i]);
  }
  if (start + length > bytes.size()) refuse_header();
  const std::string_view dictionary = bytes.substr(start, length);

  const std::string_view type = value_of(dictionary, "descr");
  if (type.starts_with('[')) {
    throw InvalidArgument("the array has named fields; save the field of numbers on its own");
  }
  if (type.size() < 3) refuse_header();
  return {.code = std::string(type.substr(2, type.find(type[0], 2) - 2)),
          .swapped = type[1] == (std::endian::native == std::endian::little ? '>' : '<'),
          .fortran_order = value_of(dictionary, "fortran_order").starts_with("True"),
          .shape = read_shape(value_of(dictionary, "shape")),
          .data_start = start + length};
}

// The type that holds the array's bytes. For float16 that is only a first step.
DType stored_type(std::string_view code) {
  if (code == "b1") return DType::uint8;
  if (code == "f2") return DType::uint16;
  const auto* found = std::find(npy_codes.begin(), npy_codes.end(), code);
  if (found == npy_codes.end()) {
    throw InvalidArgument(fmt::format(
        "the array's type is {}; save integers or real numbers of up to 64 bits", excerpt(code)));
  }
  return static_cast<DType>(found - npy_codes.begin());
}

}  // namespace

RawTable read_npy(Bytes& source, const ReadJob& /*job*/) {
  std::string bytes = source.read_all(1.5);
  const NpyHeader header = read_header(bytes);
  const DType dtype = stored_type(header.code);
  const std::int64_t item = header.code.back() - '0';
  if (header.shape.size() > 2) {
    throw InvalidArgument(fmt::format("the array has {} dimensions; use one, or rows by columns",
                                      header.shape.size()));
  }
  const std::int64_t rows = header.shape.empty() ? 1 : header.shape[0];
  const std::int64_t columns = header.shape.size() == 2 ? header.shape[1] : 1;
  if (columns > most_columns) {
    throw InvalidArgument(fmt::format(
        "the array has {} columns, over the limit of {}; transpose it so that a row is a time step",
        columns, most_columns));
  }
  const auto present = static_cast<std::int64_t>(bytes.size() - header.data_start) / item / columns;
  if (present < rows) {
    throw InvalidArgument(
        fmt::format("the file is cut short: it has the bytes for {} of {} rows", present, rows));
  }

  const auto storage = std::make_shared<std::string>(std::move(bytes));
  char* data = storage->data() + header.data_start;
  for (std::int64_t i = 0; header.swapped && i < rows * columns; ++i) {
    std::reverse(data + i * item, data + (i + 1) * item);
  }
  RawTable table{.columns = std::vector<RawColumn>(columns), .rows = rows};
  for (std::int64_t i = 0; i < columns; ++i) {
    RawColumn& column = table.columns[i];
    column.values = header.fortran_order ? SeriesView(data + i * rows * item, dtype, rows, item)
                                         : SeriesView(data + i * item, dtype, rows, columns * item);
    column.storage = storage;
    if (header.code == "f2") column.own(from_float16(column.values->to_float64()));
  }
  return table;
}

}  // namespace kalta::tables
