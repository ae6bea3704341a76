#pragma once

#include <optional>
#include <string>

#include "command.hpp"
#include "kalta/execution.hpp"

namespace kalta::cli {

/// The options of every command that computes: --device and --threads.
class ComputeOptions {
 public:
  void declare(Arguments& arguments);

  /// What they ask for, with a progress bar and warnings on standard error. Call it before reading
  /// any input, so that an absent device is refused at once.
  [[nodiscard]] Execution execution() const;

 private:
  std::optional<std::string> device_;
  int threads_ = 0;
};

}  // namespace kalta::cli
