#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "khiva_c.h"

namespace khiva {

using Type = khiva_dtype;
using Complex = std::complex<double>;

enum class Kind { unsigned_integer, signed_integer, real, complex };

/// Fails for a number that names no type.
Type type_from_code(int code);
std::string_view name_of(Type type);
Kind kind_of(Type type);
std::int64_t width_of(Type type);
inline bool is_integer(Type type) { return kind_of(type) < Kind::real; }
/// The type in which an operator combines two arrays.
Type promoted(Type a, Type b);

/// Four extents, of which the first varies fastest in memory.
class Dims {
 public:
  /// Fails if an extent is negative, or if the machine's memory could not hold that many numbers.
  Dims(std::int64_t rows, std::int64_t columns = 1, std::int64_t slices = 1,
       std::int64_t volumes = 1);

  [[nodiscard]] std::array<std::int64_t, 4> extents() const { return extents_; }
  [[nodiscard]] std::int64_t operator[](int dim) const { return extents_[dim]; }
  [[nodiscard]] std::int64_t elements() const { return extents_[0] * columns(); }
  /// The columns of all slices.
  [[nodiscard]] std::int64_t columns() const { return extents_[1] * extents_[2] * extents_[3]; }
  /// The same extents but one.
  [[nodiscard]] Dims with(int dim, std::int64_t extent) const;
  [[nodiscard]] std::string text() const;

  friend bool operator==(const Dims&, const Dims&) = default;

 private:
  std::array<std::int64_t, 4> extents_;
};

/// What a handle stands for. It lives on the host; each operation sends its device what it needs.
///
/// Arithmetic happens in the widest type of each Kind (std::uint64_t, std::int64_t, double or
/// Complex), and those are the types that `Wide` may be. Conversions are C's, made total: a number
/// that an integer type cannot hold wraps around, and NaN gives 0.
class Array {
 public:
  /// All zeros.
  Array(Type type, const Dims& dims);
  /// There must be a value for each element.
  template <class Wide>
  Array(Type type, const Dims& dims, const std::vector<Wide>& values);

  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] const Dims& dims() const { return dims_; }
  [[nodiscard]] std::span<const std::byte> bytes() const { return bytes_; }
  [[nodiscard]] std::span<std::byte> bytes() { return bytes_; }

  template <class Wide>
  [[nodiscard]] std::vector<Wide> values() const;
  [[nodiscard]] Array as(Type type) const;

 private:
  Type type_;
  Dims dims_;
  std::vector<std::byte> bytes_;
};

/// Calls `action` with a zero of the wide type that holds every value of `type`.
template <class Action>
auto with_wide_type(Type type, Action action) {
  const Kind kind = kind_of(type);
  if (kind == Kind::unsigned_integer) return action(std::uint64_t{});
  if (kind == Kind::signed_integer) return action(std::int64_t{});
  if (kind == Kind::real) return action(double{});
  return action(Complex{});
}

}  // namespace khiva
