#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kalta::cli {

/// All that `kalta watch` needs to go on.
struct WatchState {
  /// What stands for the options that shape the watch.
  std::string settings;
  std::vector<std::string> position;
  std::vector<std::string> undelivered;
  std::string watch;
};

/// A file that is replaced whole, by rename. Only one command at a time may hold it.
class StateFile {
 public:
  /// Throws InvalidArgument if it cannot be written, or another command holds it.
  explicit StateFile(std::string path);
  StateFile(const StateFile&) = delete;
  StateFile& operator=(const StateFile&) = delete;
  ~StateFile();

  /// Nothing if there is no file yet. Throws InvalidArgument if it is damaged or no state.
  [[nodiscard]] std::optional<WatchState> read() const;
  /// Throws Error if it cannot, and then leaves the last state.
  void write(const WatchState& state) const;

 private:
  std::string path_;
  int lock_ = -1;
};

/// Short text that differs for other bytes.
std::string fingerprint(std::string_view bytes);

}  // namespace kalta::cli
