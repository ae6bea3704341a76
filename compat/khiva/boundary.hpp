#pragma once

// Where C meets C++: arguments are checked, exceptions become codes, and arrays become handles.

#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

#include "failure.hpp"
#include "handles.hpp"

/// The exported function in which it stands.
#define KHIVA_CALL (::khiva::Call{__func__, error_code, error_message})

namespace khiva {

struct Call {
  const char* function;
  int* error_code;
  char* error_message;

  /// Runs `body`, and tells the caller how it went.
  template <class Body>
  void run(Body body) const noexcept {
    try {
      body();
      if (error_code != nullptr) *error_code = KHIVA_SUCCESS;
    } catch (...) {
      report_exception();
    }
  }

  /// Hands the caller the Array that `body` returns.
  template <class Body>
  void give(khiva_array* slot, Body body) const noexcept {
    give<1>({slot}, [&] { return std::array<Array, 1>{body()}; });
  }

  /// Hands the caller each Array of the std::array that `body` returns.
  template <std::size_t count, class Body>
  void give(khiva_array* const (&slots)[count], Body body) const noexcept {
    run([&] {
      check_slots(slots);
      std::array<Array, count> arrays = body();
      publish(arrays, slots);
    });
  }

 private:
  static void check_slots(std::span<khiva_array* const> slots);
  void report_exception() const noexcept;
};

/// `*pointer`, for an argument that must not be null.
template <class T>
T& deref(T* pointer, std::string_view name) {
  if (pointer == nullptr) fail(KHIVA_ERROR_ARGUMENT, "{} is a null pointer", name);
  return *pointer;
}

/// Any byte but 0 is true.
inline bool flag(const bool* pointer, std::string_view name) {
  return deref(reinterpret_cast<const unsigned char*>(pointer), name) != 0;
}

inline constexpr std::int64_t largest_count = std::numeric_limits<std::int32_t>::max();
inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// `value`, which must lie in the range.
std::int64_t within(std::int64_t value, std::string_view name, std::int64_t least,
                    std::int64_t most = largest_count);

/// An integer passed by address, which must lie in the range.
template <std::integral T>
std::int64_t whole(const T* pointer, std::string_view name, std::int64_t least,
                   std::int64_t most = largest_count) {
  return within(deref(pointer, name), name, least, most);
}

/// A floating-point number passed by address, which must lie in the range and so not be NaN.
template <std::floating_point T>
double number(const T* pointer, std::string_view name, double least = -infinity,
              double most = infinity) {
  const T value = deref(pointer, name);
  if (value >= least && value <= most) return value;
  fail(KHIVA_ERROR_ARGUMENT, "{} is {}; use a number from {} to {}", name, value, least, most);
}

/// Copies as much of `text` as fits, in whole UTF-8 characters, and a NUL.
void write_text(std::string_view text, std::span<char> buffer) noexcept;

}  // namespace khiva
