#pragma once

#include <functional>
#include <string_view>

#include "table/sources/bytes.hpp"

namespace kalta::tables {

/// The start of an element. Names are without their namespace.
struct XmlElement {
  std::string_view name;
  const char** attributes;

  /// An attribute's value, or an empty one.
  [[nodiscard]] std::string_view operator[](std::string_view attribute) const;
};

struct XmlHandlers {
  std::function<void(const XmlElement&)> on_start;
  /// `text` is what stood since the last start or end.
  std::function<void(std::string_view name, std::string_view text)> on_end;
};

/// Parses with expat. Throws InvalidArgument if the XML is not well formed, and passes on what a
/// handler throws.
void parse_xml(Bytes& bytes, const XmlHandlers& handlers);

}  // namespace kalta::tables
