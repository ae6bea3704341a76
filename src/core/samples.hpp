#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "kalta/series.hpp"

namespace kalta::detail {

/// Calls `visit(position, value)` for each value of `series`, in the value's own type.
template <class Visit>
void for_each_sample(const SeriesView& series, Visit visit) {
  const auto walk = [&]<class T>(T value) {
    const auto* first = static_cast<const std::byte*>(series.data());
    for (std::int64_t i = 0; i < series.size(); ++i) {
      std::memcpy(&value, first + i * series.byte_stride(), sizeof(T));
      visit(i, value);
    }
  };
  switch (series.dtype()) {
    case DType::float64:
      return walk(double{});
    case DType::float32:
      return walk(float{});
    case DType::int8:
      return walk(std::int8_t{});
    case DType::int16:
      return walk(std::int16_t{});
    case DType::int32:
      return walk(std::int32_t{});
    case DType::int64:
      return walk(std::int64_t{});
    case DType::uint8:
      return walk(std::uint8_t{});
    case DType::uint16:
      return walk(std::uint16_t{});
    case DType::uint32:
      return walk(std::uint32_t{});
    case DType::uint64:
      return walk(std::uint64_t{});
  }
}

inline std::size_t bytes_of(DType dtype) {
  constexpr std::array<std::size_t, 10> in_order{8, 4, 1, 2, 4, 8, 1, 2, 4, 8};
  return in_order.at(static_cast<std::size_t>(dtype));
}

}  // namespace kalta::detail
