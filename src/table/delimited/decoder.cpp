#include "table/delimited/decoder.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <array>
#include <cerrno>

#include "kalta/error.hpp"
#include "table/text.hpp"

namespace kalta::tables {

Decoder::Decoder(const std::optional<std::string>& encoding, bool is_lenient)
    : encoding_(encoding.value_or("")), is_lenient_(is_lenient) {
  if (!encoding) return;
  iconv_t converter = iconv_open("UTF-8", encoding_.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw InvalidArgument(
        fmt::format("there is no encoding {}; `iconv --list` names them all", excerpt(encoding_)));
  }
  converter_.reset(converter, iconv_close);
}

std::string Decoder::decode(std::string bytes) {
  if (!converter_) return bytes;
  bytes.insert(0, waiting_);
  std::string text;
  std::array<char, 4096> piece{};
  char* input = bytes.data();
  std::size_t left = bytes.size();
  for (bool is_cut_short = false; left > 0 && !is_cut_short;) {
    char* output = piece.data();
    std::size_t room = piece.size();
    const int fault =
        iconv(converter_.get(), &input, &left, &output, &room) == SIZE_MAX ? errno : 0;
    is_cut_short = fault == EINVAL;
    text.append(piece.data(), output);
    if (fault != EILSEQ) continue;
    if (!is_lenient_) refuse(decoded_ + bytes.size() - left);
    // Two bytes keep UTF-16 in step.
    const std::size_t skipped = std::min<std::size_t>(left, 2);
    input += skipped;
    left -= skipped;
    text += '?';
  }
  decoded_ += bytes.size() - left;
  waiting_.assign(input, left);
  return text;
}

void Decoder::finish() const {
  if (!waiting_.empty()) refuse(decoded_);
}

void Decoder::refuse(std::size_t position) const {
  throw InvalidArgument(
      fmt::format("byte {} is not valid {}; set --encoding to the right one", position, encoding_));
}

std::string_view without_byte_order_mark(std::string_view text) {
  consume(text, "\ufeff");
  if (text.substr(0, 32).find('\0') != std::string_view::npos) {
    throw InvalidArgument(
        "this is neither UTF-8 text nor a format that Kalta knows; export it as CSV, or for UTF-16 "
        "text set --encoding utf-16");
  }
  return text;
}

}  // namespace kalta::tables
