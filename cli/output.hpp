#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kalta::cli {

/// Where a command's result goes. A file appears whole, by rename, or not at all: until commit(),
/// an error or an interrupt leaves what was there before. Open it before the work starts, so that
/// a bad path is refused at once, and open two at a time at most.
class Output {
 public:
  /// "-" is standard output. A pipe or a device is written directly, and a file that the shell
  /// opened is cut back after an error.
  explicit Output(std::string path);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  /// Unbuffered, so pass large pieces.
  void write(std::string_view bytes);
  void commit();

 private:
  void open_beside_destination();
  [[nodiscard]] std::string failure() const;

  std::string path_;
  std::string destination_;
  std::string temporary_;
  int descriptor_ = -1;
  /// The size to which an unfinished standard output is cut back, or -1.
  std::int64_t size_before_ = -1;
  std::int64_t written_ = 0;
};

/// Throws InvalidArgument if the output is one of the inputs, which may be folders or standard
/// input.
void refuse_to_overwrite(const std::vector<std::string>& inputs, const std::string& output);

/// Throws InvalidArgument if an option for a further output names standard output, an input or
/// `other_output`.
void check_side_output(const std::string& option, const std::optional<std::string>& path,
                       const std::vector<std::string>& inputs, const std::string& other_option,
                       const std::optional<std::string>& other_output);

/// Writes to standard output, and throws if that fails.
void print(std::string_view text);

/// Writes "label: message" to standard error, as one line.
void print_message(std::string_view label, std::string_view message);

/// `text` as a cell of CSV. An apostrophe keeps a spreadsheet from running it as a formula.
std::string csv_cell(std::string_view text);

/// `text` with a space for each control character, so that a file cannot steer the terminal.
std::string printable(std::string_view text);

}  // namespace kalta::cli
