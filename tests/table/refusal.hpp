#pragma once

#include <string>

#include "kalta/error.hpp"
#include "kalta/table.hpp"

namespace kalta::test {

/// The message with which the content is refused.
inline std::string refusal(const std::string& content, const ReadOptions& options = {}) {
  try {
    parse_table(content, options);
  } catch (const InvalidArgument& error) {
    return error.what();
  }
  return "(accepted)";
}

}  // namespace kalta::test
