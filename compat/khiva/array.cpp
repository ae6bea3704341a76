#include "array.hpp"

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstring>

#include "failure.hpp"
#include "kalta/device.hpp"

namespace khiva {
namespace {

struct TypeFacts {
  std::string_view name;
  Kind kind;
  std::int64_t width;
  int promotion_rank;
};

/// In the order of khiva_dtype.
constexpr std::array<TypeFacts, 12> type_facts = {{
    {"f32", Kind::real, 4, 8},
    {"c32", Kind::complex, 8, 10},
    {"f64", Kind::real, 8, 9},
    {"c64", Kind::complex, 16, 11},
    {"b8", Kind::unsigned_integer, 1, 0},
    {"s32", Kind::signed_integer, 4, 4},
    {"u32", Kind::unsigned_integer, 4, 5},
    {"u8", Kind::unsigned_integer, 1, 1},
    {"s64", Kind::signed_integer, 8, 6},
    {"u64", Kind::unsigned_integer, 8, 7},
    {"s16", Kind::signed_integer, 2, 2},
    {"u16", Kind::unsigned_integer, 2, 3},
}};

/// Calls `action` with a zero of the C++ type of an element.
template <class Action>
void with_element_type(Type type, Action action) {
  // clang-format off
  switch (type) {
    case KHIVA_F32: return action(float{});
    case KHIVA_C32: return action(std::complex<float>{});
    case KHIVA_F64: return action(double{});
    case KHIVA_C64: return action(Complex{});
    case KHIVA_B8: return action(bool{});
    case KHIVA_S32: return action(std::int32_t{});
    case KHIVA_U32: return action(std::uint32_t{});
    case KHIVA_U8: return action(std::uint8_t{});
    case KHIVA_S64: return action(std::int64_t{});
    case KHIVA_U64: return action(std::uint64_t{});
    case KHIVA_S16: return action(std::int16_t{});
    case KHIVA_U16: return action(std::uint16_t{});
  }
  // clang-format on
}

template <class T>
constexpr bool is_complex = !std::is_arithmetic_v<T>;

template <class To, class From>
To converted(From value) {
  if constexpr (std::same_as<To, bool>) {
    return value != From{};
  } else if constexpr (is_complex<From> && !is_complex<To>) {
    return converted<To>(value.real());
  } else if constexpr (is_complex<To> && !is_complex<From>) {
    return To(static_cast<typename To::value_type>(value));
  } else if constexpr (std::floating_point<From> && std::integral<To>) {
    if (value >= 0 && value < 0x1p64) return static_cast<To>(static_cast<std::uint64_t>(value));
    if (value < 0 && value >= -0x1p63) return static_cast<To>(static_cast<std::int64_t>(value));
    return 0;
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace

Type type_from_code(int code) {
  if (code < 0 || code >= std::ssize(type_facts)) {
    fail(KHIVA_ERROR_TYPE, "type is {}; use a code from 0 to {}", code, type_facts.size() - 1);
  }
  return static_cast<Type>(code);
}

std::string_view name_of(Type type) { return type_facts[type].name; }
Kind kind_of(Type type) { return type_facts[type].kind; }
std::int64_t width_of(Type type) { return type_facts[type].width; }

Type promoted(Type a, Type b) {
  if (type_facts[a].promotion_rank < type_facts[b].promotion_rank) std::swap(a, b);
  return a == KHIVA_C32 && b == KHIVA_F64 ? KHIVA_C64 : a;
}

Dims::Dims(std::int64_t rows, std::int64_t columns, std::int64_t slices, std::int64_t volumes)
    : extents_{rows, columns, slices, volumes} {
  double count = 1;
  for (const std::int64_t extent : extents_) {
    if (extent < 0) fail(KHIVA_ERROR_SIZE, "the extents are {}; use 0 or more", text());
    count *= static_cast<double>(std::max<std::int64_t>(extent, 1));
  }
  static const auto memory = static_cast<double>(kalta::Device("cpu").memory_bytes());
  if (count * sizeof(double) > memory) {
    fail(KHIVA_ERROR_MEMORY, "an array of {} does not fit in this machine's {} GB", text(),
         std::round(memory / 1e9));
  }
}

Dims Dims::with(int dim, std::int64_t extent) const {
  std::array<std::int64_t, 4> extents = extents_;
  extents[dim] = extent;
  return {extents[0], extents[1], extents[2], extents[3]};
}

std::string Dims::text() const {
  return fmt::format("[{} {} {} {}]", extents_[0], extents_[1], extents_[2], extents_[3]);
}

Array::Array(Type type, const Dims& dims)
    : type_(type), dims_(dims), bytes_(dims.elements() * width_of(type)) {}

template <class Wide>
Array::Array(Type type, const Dims& dims, const std::vector<Wide>& values) : Array(type, dims) {
  if (std::ssize(values) != dims.elements()) {
    fail(KHIVA_ERROR_INTERNAL, "{} values for an array of {}", values.size(), dims.text());
  }
  with_element_type(type, [&]<class Element>(Element) {
    std::byte* next = bytes_.data();
    for (const Wide& value : values) {
      const auto element = converted<Element>(value);
      std::memcpy(next, &element, sizeof element);
      next += sizeof element;
    }
  });
}

template <class Wide>
std::vector<Wide> Array::values() const {
  std::vector<Wide> values(dims_.elements());
  with_element_type(type_, [&]<class Element>(Element) {
    const std::byte* next = bytes_.data();
    for (Wide& value : values) {
      // A caller's b8 may hold any byte, which a bool may not.
      std::conditional_t<std::same_as<Element, bool>, std::uint8_t, Element> stored;
      std::memcpy(&stored, next, sizeof stored);
      value = converted<Wide>(static_cast<Element>(stored));
      next += sizeof stored;
    }
  });
  return values;
}

Array Array::as(Type type) const {
  if (type == type_) return *this;
  return with_wide_type(type_,
                        [&]<class Wide>(Wide) { return Array(type, dims_, values<Wide>()); });
}

template Array::Array(Type, const Dims&, const std::vector<std::uint64_t>&);
template Array::Array(Type, const Dims&, const std::vector<std::int64_t>&);
template Array::Array(Type, const Dims&, const std::vector<double>&);
template Array::Array(Type, const Dims&, const std::vector<Complex>&);
template std::vector<std::uint64_t> Array::values() const;
template std::vector<std::int64_t> Array::values() const;
template std::vector<double> Array::values() const;
template std::vector<Complex> Array::values() const;

}  // namespace khiva
