#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace kalta::tables {

/// The most bytes that a source may hold, unpacked.
inline constexpr std::size_t largest_source = std::size_t{8} << 30;

/// Throws InvalidArgument if a size is over that limit.
void check_size(double size);

/// Bytes that are read once, from the start to the end.
class Bytes {
 public:
  /// Writes up to `room` bytes and returns how many, which is 0 only at the end.
  using Reader = std::function<std::size_t(char* place, std::size_t room)>;

  Bytes(Reader reader, std::optional<std::size_t> size);
  /// "-" is standard input.
  static Bytes of_file(const std::filesystem::path& path);
  static Bytes of_text(std::string content);

  /// The next `count` bytes, or all that are left, which stay to be read.
  std::string_view peek(std::size_t count);
  /// Moves them to the end of `text` instead, and returns how many there were.
  std::size_t read(std::string& text, std::size_t count);
  /// All that are left. Throws InvalidArgument if `copies` of them would not fit in memory.
  std::string read_all(double copies);

  [[nodiscard]] std::size_t position() const { return fetched_ - ahead_.size(); }
  /// How many there are in all, if that is known.
  [[nodiscard]] std::optional<std::size_t> size() const { return size_; }
  /// The regular file that holds them, if one does.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::size_t fetch(std::string& text, std::size_t count);

  Reader reader_;
  std::optional<std::size_t> size_;
  std::filesystem::path path_;
  std::string ahead_;
  std::size_t fetched_ = 0;
  bool has_ended_ = false;
};

}  // namespace kalta::tables
