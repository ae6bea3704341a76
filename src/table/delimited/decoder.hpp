#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace kalta::tables {

/// Turns bytes into UTF-8 with iconv, piece by piece. Without an encoding they pass unchanged.
class Decoder {
 public:
  /// Throws InvalidArgument if iconv does not know the encoding.
  /// If it `is_lenient`, a byte that is not valid becomes a question mark, and is no error.
  explicit Decoder(const std::optional<std::string>& encoding, bool is_lenient = false);

  [[nodiscard]] bool converts() const { return converter_ != nullptr; }
  /// A character that the piece cuts short waits for the next.
  std::string decode(std::string bytes);
  /// Throws InvalidArgument if a character is still waiting.
  void finish() const;

 private:
  [[noreturn]] void refuse(std::size_t position) const;

  std::string encoding_;
  bool is_lenient_;
  std::shared_ptr<void> converter_;
  std::string waiting_;
  std::size_t decoded_ = 0;
};

/// The start of a file, ready to be split into rows. Throws InvalidArgument if it is not text.
std::string_view without_byte_order_mark(std::string_view text);

}  // namespace kalta::tables
