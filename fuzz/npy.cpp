// The input is the header's dictionary and then the values, so that mutations get past the magic.

#include "check_table.hpp"
#include "kalta/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string input(data, size);
  const std::string length{static_cast<char>(input.find('}') + 1), '\0'};
  for (const std::string& start :
       {std::string("\x93NUMPY"), std::string("\x93NUMPY\1\0", 8) + length}) {
    try {
      check_table(kalta::parse_table(start + input));
    } catch (const kalta::InvalidArgument&) {
      continue;
    }
  }
  return 0;
}
