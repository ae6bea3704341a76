// Delimited text, read whole and as a stream. A reader may refuse it, but do nothing else.

#include "check_table.hpp"
#include "kalta/error.hpp"
#include "kalta/table_stream.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string text(data, size);
  try {
    check_table(kalta::parse_table(text));
    // A stream needs 100 lines to start, and is more lenient after them.
    kalta::TableStream stream;
    for (const std::string& piece : {text.substr(0, size / 2) + std::string(100, '\n'), text}) {
      if (const auto rows = stream.append(piece)) check_table(*rows);
    }
    check_table(stream.finish());
  } catch (const kalta::InvalidArgument&) {
    return 0;
  }
  return 0;
}
