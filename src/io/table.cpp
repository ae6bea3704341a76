#include "kalta/table.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "io/npy_format.hpp"
#include "io/raw_table.hpp"
#include "io/text.hpp"
#include "kalta/error.hpp"

namespace kalta {
namespace {

constexpr std::size_t largest_file = std::size_t{8} << 30;
constexpr std::size_t piece_size = std::size_t{1} << 16;

void check_size(std::size_t size) {
  if (size > largest_file) throw InvalidArgument("the file is over the limit of 8 GiB; split it");
}

std::string read_bytes(const std::filesystem::path& path) {
  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> opened(
      path == "-" ? nullptr : std::fopen(path.c_str(), "rb"));
  std::FILE* file = path == "-" ? stdin : opened.get();
  if (file == nullptr) throw InvalidArgument(std::strerror(errno));

  std::string bytes;
  std::error_code unknown;
  if (const auto size = std::filesystem::file_size(path, unknown); opened && !unknown) {
    check_size(size);
    bytes.reserve(size);
  }
  std::array<char, piece_size> piece{};
  while (const std::size_t size = std::fread(piece.data(), 1, piece.size(), file)) {
    check_size(bytes.size() + size);
    bytes.append(piece.data(), size);
  }
  if (std::ferror(file) != 0) throw InvalidArgument(std::strerror(errno));
  return bytes;
}

std::string to_utf8(std::string bytes, const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw InvalidArgument(fmt::format("there is no encoding {}; `iconv --list` names them all",
                                      io::excerpt(encoding)));
  }
  const std::unique_ptr<void, int (*)(iconv_t)> closer(converter, iconv_close);
  std::string text;
  std::array<char, piece_size> piece{};
  char* input = bytes.data();
  for (std::size_t left = bytes.size(); left > 0;) {
    char* output = piece.data();
    std::size_t room = piece.size();
    if (iconv(converter, &input, &left, &output, &room) == SIZE_MAX && errno != E2BIG) {
      throw InvalidArgument(fmt::format("byte {} is not valid {}; set --encoding to the right one",
                                        bytes.size() - left, encoding));
    }
    text.append(piece.data(), output);
  }
  return text;
}

}  // namespace

Table parse_table(std::string content, const ReadOptions& options) {
  if (options.decimal && options.decimal != '.' && options.decimal != ',') {
    throw InvalidArgument("the decimal mark must be '.' or ','");
  }
  if (content.starts_with(io::npy_magic)) {
    return io::assign_roles(io::read_npy(std::move(content)), options);
  }
  if (options.encoding) content = to_utf8(std::move(content), *options.encoding);
  std::string_view text = content;
  io::consume(text, "\ufeff");
  if (text.substr(0, 32).find('\0') != std::string_view::npos) {
    throw InvalidArgument(
        "this is neither UTF-8 text nor a .npy array; unpack it or export it as CSV, or for UTF-16 "
        "text set --encoding utf-16");
  }
  return io::assign_roles(io::read_text(text, options), options);
}

Table read_table(const std::filesystem::path& path, const ReadOptions& options) {
  try {
    return parse_table(read_bytes(path), options);
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(
        fmt::format("{}: {}", path == "-" ? "standard input" : path.string(), error.what()));
  }
}

}  // namespace kalta
