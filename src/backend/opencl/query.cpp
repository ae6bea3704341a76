#include "backend/opencl/query.hpp"

#include <iterator>
#include <sstream>

namespace kalta::opencl {

std::vector<std::string> split_words(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), std::istream_iterator<std::string>()};
}

Version parse_version(const std::string& text) {
  std::istringstream stream(text);
  stream.imbue(std::locale::classic());
  std::string prefix;
  char dot = 0;
  Version version;
  if (stream >> prefix >> version.major >> dot >> version.minor && prefix == "OpenCL" &&
      dot == '.') {
    return version;
  }
  throw Error(fmt::format(
      "OpenCL: the driver gives its version as '{}', not as 'OpenCL <major>.<minor>'", text));
}

}  // namespace kalta::opencl
