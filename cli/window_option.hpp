#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "command.hpp"
#include "kalta/time_order.hpp"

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
    if (text_) parse(*text_, samples, duration);
  }

  /// The same for any text.
  static void parse(const std::string& text, std::optional<std::int64_t>& samples,
                    std::optional<std::chrono::duration<double>>& duration);

  /// The one that was given, in rows of a series.
  [[nodiscard]] std::int64_t rows_in(const TimeOrder& order, const Timeline& times) const {
    return rows_of(text_.value_or(""), order, times);
  }

  /// The same, or all those of FROM..TO:STEP, rising.
  [[nodiscard]] std::vector<std::int64_t> range_in(const TimeOrder& order,
                                                   const Timeline& times) const;

 private:
  static std::int64_t rows_of(const std::string& text, const TimeOrder& order,
                              const Timeline& times);

  std::optional<std::string> text_;
};

}  // namespace kalta::cli
