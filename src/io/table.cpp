#include "kalta/table.hpp"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "core/host_memory.hpp"
#include "io/decoder.hpp"
#include "io/layout.hpp"
#include "io/npy_format.hpp"
#include "io/raw_table.hpp"
#include "kalta/error.hpp"

namespace kalta {
namespace {

constexpr std::size_t largest_file = std::size_t{8} << 30;
constexpr std::size_t piece_size = std::size_t{1} << 16;
// More than the rows from which a layout is worked out, however long they are.
constexpr std::size_t head_size = std::size_t{32} << 20;

void check_size(std::size_t size) {
  if (size > largest_file) throw InvalidArgument("the file is over the limit of 8 GiB; split it");
}

// Text is held beside its values, and a buffer that grows beside its old self.
void check_memory(std::size_t size) {
  detail::require_host_memory("reading", 2.0 * size, "split the file");
}

// What is wrong with the first rows need not wait for the last.
void check_head(std::string_view bytes, const ReadOptions& options) {
  if (bytes.starts_with(io::npy_magic)) return;
  io::Decoder decoder(options.encoding);
  const std::string text = decoder.decode(std::string(bytes));
  io::find_layout(io::without_byte_order_mark(text), options);
}

std::string read_bytes(const std::filesystem::path& path, const ReadOptions& options) {
  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> opened(
      path == "-" ? nullptr : std::fopen(path.c_str(), "rb"));
  std::FILE* file = path == "-" ? stdin : opened.get();
  if (file == nullptr) throw InvalidArgument(std::strerror(errno));

  std::string bytes;
  std::error_code unknown;
  if (const auto size = std::filesystem::file_size(path, unknown); opened && !unknown) {
    check_size(size);
    check_memory(size);
    bytes.reserve(size);
  }
  std::array<char, piece_size> piece{};
  while (const std::size_t size = std::fread(piece.data(), 1, piece.size(), file)) {
    check_size(bytes.size() + size);
    if (bytes.size() + size > bytes.capacity()) check_memory(2 * bytes.size());
    if (bytes.size() == head_size) check_head(bytes, options);
    bytes.append(piece.data(), size);
  }
  if (std::ferror(file) != 0) throw InvalidArgument(std::strerror(errno));
  return bytes;
}

}  // namespace

Table parse_table(std::string content, const ReadOptions& options) {
  if (options.decimal && options.decimal != '.' && options.decimal != ',') {
    throw InvalidArgument("the decimal mark must be '.' or ','");
  }
  if (content.starts_with(io::npy_magic)) {
    return io::assign_roles(io::read_npy(std::move(content)), options);
  }
  io::Decoder decoder(options.encoding);
  std::string text = decoder.decode(std::move(content));
  decoder.finish();
  io::RawTable raw = io::read_text(io::without_byte_order_mark(text), options);
  std::string().swap(text);
  return io::assign_roles(std::move(raw), options);
}

Table read_table(const std::filesystem::path& path, const ReadOptions& options) {
  try {
    return parse_table(read_bytes(path, options), options);
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(
        fmt::format("{}: {}", path == "-" ? "standard input" : path.string(), error.what()));
  }
}

}  // namespace kalta
