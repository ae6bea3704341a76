#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kalta::cli {

/// Waits a moment, for `descriptor` if it is not -1, and returns whether that can be read. It ends
/// the command if the reader of its output has gone, which would otherwise show only at an event.
bool wait_briefly(int descriptor = -1);

/// Reads standard input ("-"), a pipe or a file as its bytes come.
class GrowingFile {
 public:
  /// With `follow`, the end of a regular file is waited at, as by `tail -F`.
  GrowingFile(std::string path, bool follow);
  GrowingFile(const GrowingFile&) = delete;
  GrowingFile& operator=(const GrowingFile&) = delete;
  ~GrowingFile();

  /// The next bytes, valid until the next call. They are empty at the end, and absent if none came
  /// in a moment.
  std::optional<std::string_view> read();
  /// Whether, since the last call, the file was emptied or replaced, and is read from its start.
  bool has_started_again();

  /// Up to so many bytes from that place of a regular file, whatever has been read; else none.
  [[nodiscard]] std::string bytes_at(std::int64_t offset, std::size_t count) const;
  void seek(std::int64_t offset);
  [[nodiscard]] std::string name() const { return path_ == "-" ? "standard input" : path_; }

 private:
  bool open_path();
  [[nodiscard]] bool was_replaced() const;

  std::string path_;
  bool follow_;
  bool is_new_ = false;
  int descriptor_ = -1;
  std::string buffer_;
};

}  // namespace kalta::cli
