#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>

#include "khiva_c.h"

namespace khiva {

/// A refusal by the adapter itself, with the code that the caller gets.
class Failure : public std::runtime_error {
 public:
  Failure(khiva_error code, const std::string& reason) : runtime_error(reason), code_(code) {}
  [[nodiscard]] khiva_error code() const noexcept { return code_; }

 private:
  khiva_error code_;
};

template <class... Arguments>
[[noreturn]] void fail(khiva_error code, fmt::format_string<const Arguments&...> format,
                       const Arguments&... arguments) {
  throw Failure(code, fmt::format(format, arguments...));
}

}  // namespace khiva
