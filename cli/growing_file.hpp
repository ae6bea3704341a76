#pragma once

#include <string>
#include <string_view>

namespace kalta::cli {

/// Reads standard input ("-"), a pipe or a file as its bytes come.
class GrowingFile {
 public:
  /// With `follow`, the end of a regular file is waited at, as by `tail -F`.
  GrowingFile(std::string path, bool follow);
  GrowingFile(const GrowingFile&) = delete;
  GrowingFile& operator=(const GrowingFile&) = delete;
  ~GrowingFile();

  /// Waits for more bytes, which are valid until the next call. There are none at the end. A file
  /// that was emptied or replaced is read from its start.
  std::string_view read();
  [[nodiscard]] std::string name() const { return path_ == "-" ? "standard input" : path_; }

 private:
  void open_path();
  [[nodiscard]] bool was_replaced() const;

  std::string path_;
  bool follow_;
  int descriptor_ = -1;
  std::string buffer_;
};

}  // namespace kalta::cli
