// Operators on arrays, element by element.

#include <cmath>
#include <concepts>
#include <functional>

#include "boundary.hpp"

using namespace khiva;

namespace {

[[noreturn]] void refuse_type(Type type) {
  fail(KHIVA_ERROR_TYPE, "it is not defined for {}; convert with khiva_as", name_of(type));
}

/// Converts both arrays to their promoted type and combines them. An `operation` that returns bool
/// gives b8, and one that cannot take a type refuses it.
template <class Operation>
Array combine(const Array& lhs, const Array& rhs, Operation operation) {
  if (lhs.dims() != rhs.dims()) {
    fail(KHIVA_ERROR_SIZE, "the extents are {} and {}; they must be equal", lhs.dims().text(),
         rhs.dims().text());
  }
  const Type type = promoted(lhs.type(), rhs.type());
  return with_wide_type(type, [&]<class Wide>(Wide) -> Array {
    if constexpr (std::invocable<Operation, Wide, Wide>) {
      std::vector<Wide> a = lhs.as(type).values<Wide>();
      const std::vector<Wide> b = rhs.as(type).values<Wide>();
      for (std::size_t i = 0; i < a.size(); ++i) a[i] = static_cast<Wide>(operation(a[i], b[i]));
      const bool is_test = std::same_as<std::invoke_result_t<Operation, Wide, Wide>, bool>;
      return {is_test ? KHIVA_B8 : type, lhs.dims(), a};
    } else {
      refuse_type(type);
    }
  });
}

template <class Operation>
void binary(Call call, const khiva_array* lhs, const khiva_array* rhs, khiva_array* result,
            Operation operation) {
  call.give(result, [&] { return combine(*borrow(lhs, "lhs"), *borrow(rhs, "rhs"), operation); });
}

/// Signed integers wrap around, as unsigned ones do.
template <class Operation>
struct Wrapping {
  template <class Wide>
  auto operator()(Wide a, Wide b) const {
    using Safe = std::conditional_t<std::integral<Wide>, std::uint64_t, Wide>;
    return Operation{}(static_cast<Safe>(a), static_cast<Safe>(b));
  }
};

/// Complex numbers are ordered by magnitude.
template <class Comparison>
struct Ordering {
  bool operator()(Complex a, Complex b) const { return Comparison{}(std::abs(a), std::abs(b)); }
  bool operator()(auto a, auto b) const { return Comparison{}(a, b); }
};

[[noreturn]] void refuse_zero_divisor() {
  fail(KHIVA_ERROR_ARGUMENT, "an integer is divided by zero; use a floating-point type");
}

/// The processor traps on the least integer over -1, as it does on anything over 0.
template <std::integral Wide>
bool divides_safely(Wide divisor) {
  if (divisor == 0) refuse_zero_divisor();
  return std::unsigned_integral<Wide> || divisor != static_cast<Wide>(-1);
}

struct Quotient {
  template <std::integral Wide>
  Wide operator()(Wide a, Wide b) const {
    return divides_safely(b) ? a / b : static_cast<Wide>(-static_cast<std::uint64_t>(a));
  }
  auto operator()(auto a, auto b) const requires(!std::integral<decltype(a)>) { return a / b; }
};

struct Remainder {
  template <std::integral Wide>
  Wide operator()(Wide a, Wide b) const {
    return divides_safely(b) ? a % b : 0;
  }
  double operator()(double a, double b) const { return std::fmod(a, b); }
};

struct Power {
  template <std::integral Wide>
  std::uint64_t operator()(Wide base, Wide exponent) const {
    if constexpr (std::signed_integral<Wide>) {
      if (exponent < 0 && base == 0) refuse_zero_divisor();
      if (exponent < 0 && base != 1 && base != -1) return 0;
    }
    std::uint64_t power = 1;
    auto square = static_cast<std::uint64_t>(base);
    for (auto bits = static_cast<std::uint64_t>(exponent); bits != 0; bits >>= 1) {
      if ((bits & 1) != 0) power *= square;
      square *= square;
    }
    return power;
  }
  double operator()(double base, double exponent) const { return std::pow(base, exponent); }
  Complex operator()(Complex base, Complex exponent) const {
    return exponent == 0.0 ? 1.0 : std::pow(base, exponent);
  }
};

template <class Shift>
Array shifted(const khiva_array* slot, int places, Shift shift) {
  const SharedArray array = borrow(slot);
  within(places, "n", 0, 8 * width_of(promoted(array->type(), KHIVA_S32)) - 1);
  const std::vector<std::int64_t> each(array->dims().elements(), places);
  return combine(*array, Array(KHIVA_S32, array->dims(), each), shift);
}

}  // namespace

void khiva_add(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result, KHIVA_STATUS) {
  binary(KHIVA_CALL, lhs, rhs, result, Wrapping<std::plus<>>{});
}

void khiva_mul(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result, KHIVA_STATUS) {
  binary(KHIVA_CALL, lhs, rhs, result, Wrapping<std::multiplies<>>{});
}

void khiva_sub(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result, KHIVA_STATUS) {
  binary(KHIVA_CALL, lhs, rhs, result, Wrapping<std::minus<>>{});
}

void khiva_div(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result, KHIVA_STATUS) {
  binary(KHIVA_CALL, lhs, rhs, result, Quotient{});
}

void khiva_mod(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result, KHIVA_STATUS) {
  binary(KHIVA_CALL, lhs, rhs, result, Remainder{});
}

void khiva_pow(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result, KHIVA_STATUS) {
  binary(KHIVA_CALL, lhs, rhs, result, Power{});
}

void khiva_lt(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result, KHIVA_STATUS) {
  binary(KHIVA_CALL, lhs, rhs, result, Ordering<std::less<>>{});
}

void khiva_gt(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result, KHIVA_STATUS) {
  binary(KHIVA_CALL, lhs, rhs, result, Ordering<std::greater<>>{});
}

void khiva_le(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result, KHIVA_STATUS) {
  binary(KHIVA_CALL, lhs, rhs, result, Ordering<std::less_equal<>>{});
}

void khiva_ge(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result, KHIVA_STATUS) {
  binary(KHIVA_CALL, lhs, rhs, result, Ordering<std::greater_equal<>>{});
}

void khiva_eq(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result, KHIVA_STATUS) {
  binary(KHIVA_CALL, lhs, rhs, result, std::equal_to<>{});
}

void khiva_ne(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result, KHIVA_STATUS) {
  binary(KHIVA_CALL, lhs, rhs, result, std::not_equal_to<>{});
}

void khiva_bitand(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result,
                  KHIVA_STATUS) {
  binary(KHIVA_CALL, lhs, rhs, result, std::bit_and<>{});
}

void khiva_bitor(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result,
                 KHIVA_STATUS) {
  binary(KHIVA_CALL, lhs, rhs, result, std::bit_or<>{});
}

void khiva_bitxor(const khiva_array* lhs, const khiva_array* rhs, khiva_array* result,
                  KHIVA_STATUS) {
  binary(KHIVA_CALL, lhs, rhs, result, std::bit_xor<>{});
}

void khiva_bitshiftl(const khiva_array* array, int n, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] {
    return shifted(array, n, [](std::integral auto a, auto places) { return a << places; });
  });
}

void khiva_bitshiftr(const khiva_array* array, int n, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] {
    return shifted(array, n, [](std::integral auto a, auto places) { return a >> places; });
  });
}

void khiva_not(const khiva_array* array, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] {
    const SharedArray operand = borrow(array);
    return combine(*operand, Array(operand->type(), operand->dims()), std::equal_to<>{});
  });
}
