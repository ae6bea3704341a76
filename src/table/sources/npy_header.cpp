#include <fmt/core.h>

#include <bit>

#include "kalta/error.hpp"
#include "kalta/npy.hpp"
#include "table/sources/npy_format.hpp"

namespace kalta {

std::string npy_header(DType dtype, const std::vector<std::int64_t>& shape) {
  constexpr std::size_t most_dimensions = 32;
  constexpr std::size_t alignment = 64;
  if (shape.size() > most_dimensions) {
    throw InvalidArgument(fmt::format("npy_header: the shape has {} dimensions; use at most {}",
                                      shape.size(), most_dimensions));
  }
  std::string extents;
  for (const std::int64_t extent : shape) {
    if (extent < 0) {
      throw InvalidArgument(fmt::format("npy_header: an extent is {}; use 0 or more", extent));
    }
    extents += fmt::format("{},", extent);
  }
  std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({})}}",
                                 std::endian::native == std::endian::little ? '<' : '>',
                                 tables::npy_code(dtype), extents);

  // Version 1.0, then the length of the text in two bytes.
  std::string header = std::string(tables::npy_magic) + '\1' + '\0';
  text.append(alignment - 1 - (header.size() + 2 + text.size()) % alignment, ' ') += '\n';
  header += static_cast<char>(text.size() % 256);
  header += static_cast<char>(text.size() / 256);
  return header + text;
}

}  // namespace kalta
