#pragma once

#include <concepts>
#include <cstdint>
#include <ranges>
#include <type_traits>
#include <vector>

#include "kalta/export.hpp"

namespace kalta {

/// The type of a series' values.
enum class DType { float64, float32, int8, int16, int32, int64, uint8, uint16, uint32, uint64 };

/// A type that a series may hold.
template <class T>
concept Sample = std::same_as<T, double> || std::same_as<T, float> ||
    (std::integral<T> && !std::same_as<T, bool> && sizeof(T) <= sizeof(std::int64_t));

/// The DType of a C++ type.
template <Sample T>
constexpr DType dtype_of() {
  constexpr bool is_signed = std::is_signed_v<T>;
  if (std::floating_point<T>) return sizeof(T) == sizeof(double) ? DType::float64 : DType::float32;
  if (sizeof(T) == sizeof(std::int8_t)) return is_signed ? DType::int8 : DType::uint8;
  if (sizeof(T) == sizeof(std::int16_t)) return is_signed ? DType::int16 : DType::uint16;
  if (sizeof(T) == sizeof(std::int32_t)) return is_signed ? DType::int32 : DType::uint32;
  return is_signed ? DType::int64 : DType::uint64;
}

/// Evenly spaced values in the caller's memory, which must outlive the view. A vector, an array or
/// a span of numbers converts to one. NaN and infinity mark gaps.
class KALTA_API SeriesView {
 public:
  template <std::ranges::contiguous_range Range>
  requires Sample<std::ranges::range_value_t<Range>> SeriesView(
      const Range& values)  // NOLINT(google-explicit-constructor)
      : SeriesView(std::ranges::data(values), std::ssize(values)) {}

  /// `size` values, `stride` elements apart.
  template <Sample T>
  SeriesView(const T* first, std::int64_t size, std::int64_t stride = 1)
      : SeriesView(first, dtype_of<T>(), size, stride * std::int64_t{sizeof(T)}) {}

  /// `size` values of a type known at run time, `byte_stride` bytes apart. They need no alignment.
  /// Throws InvalidArgument for a negative size, or a null pointer with a positive one.
  SeriesView(const void* first, DType dtype, std::int64_t size, std::int64_t byte_stride);

  [[nodiscard]] const void* data() const noexcept { return first_; }
  [[nodiscard]] DType dtype() const noexcept { return dtype_; }
  [[nodiscard]] std::int64_t size() const noexcept { return size_; }
  [[nodiscard]] std::int64_t byte_stride() const noexcept { return byte_stride_; }

  /// A copy as float64. Integers beyond 2^53 round to the nearest.
  [[nodiscard]] std::vector<double> to_float64() const;

 private:
  const void* first_;
  DType dtype_;
  std::int64_t size_;
  std::int64_t byte_stride_;
};

}  // namespace kalta
