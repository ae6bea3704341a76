#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "command.hpp"
#include "kalta/timeline.hpp"

namespace kalta::cli {

/// --window as a number of samples or a length of time.
class WindowOption {
 public:
  Option declare(Arguments& arguments,
                 const std::string& help =
                     "The length of a pattern, in samples or in time (default: from the data)") {
    return arguments.option("-w,--window", "48|1d", text_, help);
  }

  /// Sets the one that was given, if any.
  void store(std::optional<std::int64_t>& samples,
             std::optional<std::chrono::duration<double>>& duration) const {
    if (!text_) return;
    if (text_->find_first_not_of("-.0123456789") == std::string::npos)
      return Arguments::parse("--window", *text_, samples);
    try {
      duration = parse_duration(*text_);
    } catch (const InvalidArgument& error) {
      throw InvalidArgument(std::string("--window ") + error.what() + ", or a number of samples");
    }
  }

 private:
  std::optional<std::string> text_;
};

}  // namespace kalta::cli
