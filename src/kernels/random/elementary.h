#pragma once

// The streams' own log, sin, cos, exp and normal quantile. They use only operations that IEEE 754
// rounds exactly, so every device gives the same bits.

#include "kernels/random/dialect.h"
#include "kernels/random/polynomials.h"

KALTA_RANDOM_BEGIN

#define KALTA_POLYNOMIAL(name, type, t) \
  horner_##type(name##_terms_##type, sizeof(name##_terms_##type) / sizeof(type), t)

// Adding one of these rounds to a whole number, which then sits in the sum's lowest bits.
#define KALTA_FLOAT_ROUNDER 0x1.8p23f
#define KALTA_DOUBLE_ROUNDER 0x1.8p52

KALTA_FN float horner_float(KALTA_TABLE_POINTER float* terms, u32 count, float t) {
  float sum = terms[0];
  KALTA_UNROLL
  for (u32 i = 1; i < count; ++i) sum = fma(sum, t, terms[i]);
  return sum;
}

KALTA_FN double horner_double(KALTA_TABLE_POINTER double* terms, u32 count, double t) {
  double sum = terms[0];
  KALTA_UNROLL
  for (u32 i = 1; i < count; ++i) sum = fma(sum, t, terms[i]);
  return sum;
}

/// The correctly rounded root of 0, or of a finite number above 2^-100.
KALTA_FN float sqrt_float(float x) {
#if defined(__OPENCL_VERSION__)
  // OpenCL need not round a float's root correctly. A double's root, narrowed, always is.
  return (float)sqrt((double)x);
#elif defined(__CUDA_ARCH__)
  // One Newton step, as in CUDA's own root, but without its branch for the other numbers, which
  // keeps the work on neighboring values from overlapping.
  float inverse;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(fmaxf(x, 0x1p-100f)));
  const float root = x * inverse;
  return fma(fma(-root, root, x), 0.5f * inverse, root);
#else
  return sqrt(x);
#endif
}

/// -2 log(x), for a positive normal number. x is split as 2^e (1 + t), with 1 + t within a factor
/// of sqrt(2) of 1, so that the result stays accurate near x = 1.
KALTA_FN float minus_two_log_float(float x) {
  const u32 exponent_bits = (as_uint(x) - 0x3f3504f3U) & 0xff800000U;
  const float t = as_float(as_uint(x) - exponent_bits) - 1.0f;
  return fma((float)(i32)exponent_bits, -0x1.62e430p-23f, t * KALTA_POLYNOMIAL(log, float, t));
}

KALTA_FN double minus_two_log_double(double x) {
  const u64 exponent_bits = (as_ulong(x) - 0x3fe6a09e00000000UL) & 0xfff0000000000000UL;
  const double t = as_double(as_ulong(x) - exponent_bits) - 1.0;
  return fma((double)(i32)(exponent_bits >> 32), -0x1.62e42fefa39efp-20,
             t * KALTA_POLYNOMIAL(log, double, t));
}

/// The point at `radius` and `angle`, from 0 to 2 pi. Each half turn taken off the angle flips the
/// radius.
KALTA_FN void polar_float(float radius, float angle, float* sine, float* cosine) {
  const float rounded = fma(angle, 0x1.45f306p-2f, KALTA_FLOAT_ROUNDER);
  const float half_turns = rounded - KALTA_FLOAT_ROUNDER;
  const float x = fma(half_turns, 0x1.777a5cp-24f, fma(half_turns, -0x1.921fb6p+1f, angle));
  const float signed_radius = as_float(as_uint(radius) ^ as_uint(rounded) << 31);
  *sine = signed_radius * (x * KALTA_POLYNOMIAL(sin, float, x* x));
  *cosine = signed_radius * KALTA_POLYNOMIAL(cos, float, x* x);
}

KALTA_FN void polar_double(double radius, double angle, double* sine, double* cosine) {
  const double rounded = fma(angle, 0x1.45f306dc9c883p-2, KALTA_DOUBLE_ROUNDER);
  const double half_turns = rounded - KALTA_DOUBLE_ROUNDER;
  const double x =
      fma(half_turns, -0x1.1a62633145c07p-53, fma(half_turns, -0x1.921fb54442d18p+1, angle));
  const double signed_radius = as_double(as_ulong(radius) ^ as_ulong(rounded) << 63);
  *sine = signed_radius * (x * KALTA_POLYNOMIAL(sin, double, x* x));
  *cosine = signed_radius * KALTA_POLYNOMIAL(cos, double, x* x);
}

/// exp(x) for any x. The power of two comes in two factors, so that the result can overflow or fade
/// through the subnormal numbers.
KALTA_FN float exp_float(float x) {
  x = x > 89.0f ? 89.0f : x;
  x = x < -104.0f ? -104.0f : x;
  const float rounded = fma(x, 0x1.715476p+0f, KALTA_FLOAT_ROUNDER);
  const float power = rounded - KALTA_FLOAT_ROUNDER;
  const float t = fma(power, 0x1.05c610p-29f, fma(power, -0x1.62e430p-1f, x));
  const u32 exponents = as_uint(rounded) - as_uint(KALTA_FLOAT_ROUNDER) + 2 * 127;
  return fma(t, KALTA_POLYNOMIAL(exp, float, t), 1.0f) * as_float(exponents / 2 << 23) *
         as_float((exponents - exponents / 2) << 23);
}

KALTA_FN double exp_double(double x) {
  x = x > 710.0 ? 710.0 : x;
  x = x < -746.0 ? -746.0 : x;
  const double rounded = fma(x, 0x1.71547652b82fep+0, KALTA_DOUBLE_ROUNDER);
  const double power = rounded - KALTA_DOUBLE_ROUNDER;
  const double t = fma(power, -0x1.abc9e3b39803fp-56, fma(power, -0x1.62e42fefa39efp-1, x));
  const u64 exponents = as_ulong(rounded) - as_ulong(KALTA_DOUBLE_ROUNDER) + 2 * 1023;
  return fma(t, KALTA_POLYNOMIAL(exp, double, t), 1.0) * as_double(exponents / 2 << 52) *
         as_double((exponents - exponents / 2) << 52);
}

/// sqrt(2) erfcinv(q): the point beyond which, on either side, a standard normal lies with
/// probability q. `in_tail` says that q is under 2^-11, where another polynomial applies.
KALTA_FN float quantile_float(float q, bool in_tail) {
  const float w = minus_two_log_float(q * (2.0f - q));
  return (1.0f - q) * (in_tail ? KALTA_POLYNOMIAL(tail, float, sqrt_float(w) - 6.0f)
                               : KALTA_POLYNOMIAL(quantile, float, w - 7.0f));
}

KALTA_FN double quantile_double(double q, bool in_tail) {
  const double w = minus_two_log_double(q * (2.0 - q));
  return (1.0 - q) * (in_tail ? KALTA_POLYNOMIAL(tail, double, sqrt(w) - 6.0)
                              : KALTA_POLYNOMIAL(quantile, double, w - 7.0));
}

KALTA_RANDOM_END
