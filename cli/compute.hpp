#pragma once

#include <filesystem>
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
  std::optional<double> memory_budget_;
};

/// --checkpoint
class CheckpointOption {
 public:
  void declare(Arguments& arguments);
  /// Empty if none was given. Throws InvalidArgument if it is the output.
  [[nodiscard]] std::filesystem::path path_beside(const std::string& output) const;

 private:
  std::optional<std::string> path_;
};

}  // namespace kalta::cli
