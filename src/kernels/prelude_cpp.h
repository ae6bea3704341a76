#pragma once

// For the host compiler and for nvcc, under which a function serves both host and device. The build
// turns contraction off for both.

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#define KALTA_BEGIN namespace kalta::kernels {
#define KALTA_END }
#define KALTA_GLOBAL
#define KALTA_LOCAL
#define KALTA_RESTRICT __restrict__

#if defined(__CUDACC__)
#define KALTA_FN __host__ __device__ __forceinline__
#else
#define KALTA_FN [[gnu::always_inline]] inline
#define KALTA_HOST 1
#endif

#if defined(__CUDA_ARCH__)
#define KALTA_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define KALTA_UNROLL
#else
#define KALTA_UNROLL _Pragma("GCC unroll 32")
#endif

#if defined(__CUDA_ARCH__)
#define KALTA_TEAM_BARRIER() __syncthreads()
#else
#define KALTA_TEAM_BARRIER() static_cast<void>(0)
#endif

namespace kalta::kernels {

using u8 = std::uint8_t;
using i32 = std::int32_t;
using u32 = std::uint32_t;
using i64 = std::int64_t;
using u64 = std::uint64_t;

using std::atan2, std::cos, std::exp, std::log, std::log1p, std::pow, std::sin;
using std::ceil, std::copysign, std::fabs, std::floor, std::fma, std::fmax, std::fmin;
using std::isfinite, std::isinf, std::isnan, std::ldexp, std::rint, std::sqrt, std::trunc;

template <class T>
KALTA_FN T min(T a, T b) {
  return b < a ? b : a;
}

template <class T>
KALTA_FN T max(T a, T b) {
  return a < b ? b : a;
}

template <class To, class From>
KALTA_FN To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof(to));
  return to;
}

KALTA_FN float as_float(u32 bits) { return same_bits<float>(bits); }
KALTA_FN u32 as_uint(float value) { return same_bits<u32>(value); }
KALTA_FN double as_double(u64 bits) { return same_bits<double>(bits); }
KALTA_FN u64 as_ulong(double value) { return same_bits<u64>(value); }

/// Rotates to the left.
KALTA_FN u32 rotate(u32 x, u32 bits) { return (x << (bits & 31)) | (x >> (-bits & 31)); }
KALTA_FN u64 rotate(u64 x, u64 bits) { return (x << (bits & 63)) | (x >> (-bits & 63)); }

#if defined(__CUDA_ARCH__)
KALTA_FN u32 mul_hi(u32 a, u32 b) { return __umulhi(a, b); }
KALTA_FN u64 mul_hi(u64 a, u64 b) { return __umul64hi(a, b); }
KALTA_FN u32 clz(u32 x) { return __clz(static_cast<int>(x)); }
KALTA_FN u64 clz(u64 x) { return __clzll(static_cast<long long>(x)); }
KALTA_FN u32 popcount(u32 x) { return __popc(x); }
KALTA_FN u64 popcount(u64 x) { return __popcll(x); }
#else
KALTA_FN u32 mul_hi(u32 a, u32 b) { return static_cast<u32>(u64{a} * b >> 32); }
KALTA_FN u64 mul_hi(u64 a, u64 b) { return static_cast<u64>(__uint128_t{a} * b >> 64); }
KALTA_FN u32 clz(u32 x) { return std::countl_zero(x); }
KALTA_FN u64 clz(u64 x) { return std::countl_zero(x); }
KALTA_FN u32 popcount(u32 x) { return std::popcount(x); }
KALTA_FN u64 popcount(u64 x) { return std::popcount(x); }
#endif

}  // namespace kalta::kernels
