// Fourier transforms of a power-of-two length, one in each lane. A term is a vector of real parts
// and then one of imaginary parts. Spectra stay in bit-reversed order.

#if defined(KALTA_CPU_JOIN_LANE_FOURIER_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef KALTA_CPU_JOIN_LANE_FOURIER_INL_HPP
#undef KALTA_CPU_JOIN_LANE_FOURIER_INL_HPP
#else
#define KALTA_CPU_JOIN_LANE_FOURIER_INL_HPP
#endif

#include <hwy/highway.h>

#include <bit>
#include <complex>
#include <span>

HWY_BEFORE_NAMESPACE();
namespace kalta::cpu::HWY_NAMESPACE::lane_fourier {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, 16> floats;
constexpr std::int64_t lanes = hn::MaxLanes(floats);
constexpr std::int64_t term_size = 2 * lanes;
using Floats = decltype(hn::Zero(floats));
/// All the roots of unity for the longest transform, anticlockwise.
using Roots = std::span<const std::complex<float>>;

struct Term {
  Floats real;
  Floats imaginary;
};

HWY_INLINE Term load(const float* terms, std::int64_t at) {
  return {hn::LoadU(floats, terms + at * term_size),
          hn::LoadU(floats, terms + at * term_size + lanes)};
}

HWY_INLINE void store(Term term, float* terms, std::int64_t at) {
  hn::StoreU(term.real, floats, terms + at * term_size);
  hn::StoreU(term.imaginary, floats, terms + at * term_size + lanes);
}

HWY_INLINE Term plus(Term a, Term b) {
  return {hn::Add(a.real, b.real), hn::Add(a.imaginary, b.imaginary)};
}

HWY_INLINE Term minus(Term a, Term b) {
  return {hn::Sub(a.real, b.real), hn::Sub(a.imaginary, b.imaginary)};
}

HWY_INLINE Term times(Term a, std::complex<float> b) {
  const Floats real = hn::Set(floats, b.real());
  const Floats imaginary = hn::Set(floats, b.imag());
  return {hn::NegMulAdd(a.imaginary, imaginary, hn::Mul(a.real, real)),
          hn::MulAdd(a.real, imaginary, hn::Mul(a.imaginary, real))};
}

// NOLINTNEXTLINE(misc-no-recursion): depth first, so that most passes stay in the cache.
inline void forward(Roots roots, float* terms, std::int64_t size) {
  const std::int64_t half = size / 2;
  const std::int64_t stride = std::ssize(roots) >> std::countr_zero<std::uint64_t>(size);
  for (std::int64_t k = 0; k < half; ++k) {
    const Term a = load(terms, k);
    const Term b = load(terms, k + half);
    store(plus(a, b), terms, k);
    store(times(minus(a, b), std::conj(roots[k * stride])), terms, k + half);
  }
  if (half == 1) return;
  forward(roots, terms, half);
  forward(roots, terms + half * term_size, half);
}

HWY_INLINE void store_butterfly(Term a, Term b, Term c, Term d, float* terms, std::int64_t apart) {
  const Term even = plus(a, b);
  const Term odd = minus(a, b);
  const Term sum = plus(c, d);
  const Term turned{hn::Sub(d.imaginary, c.imaginary), hn::Sub(c.real, d.real)};
  store(plus(even, sum), terms, 0);
  store(plus(odd, turned), terms, apart);
  store(minus(even, sum), terms, 2 * apart);
  store(minus(odd, turned), terms, 3 * apart);
}

/// Makes one backward transform of each four of size `quarter`.
HWY_INLINE void combine(Roots roots, float* terms, std::int64_t size, std::int64_t quarter) {
  const std::int64_t stride = std::ssize(roots) >> std::countr_zero<std::uint64_t>(4 * quarter);
  for (std::int64_t k = 0; k < quarter; ++k) {
    const std::complex<float> once = roots[k * stride];
    const std::complex<float> twice = roots[2 * k * stride];
    const std::complex<float> thrice = roots[3 * k * stride];
    for (float* at = terms + k * term_size; at < terms + size * term_size;
         at += 4 * quarter * term_size) {
      store_butterfly(load(at, 0), times(load(at, quarter), twice),
                      times(load(at, 2 * quarter), once), times(load(at, 3 * quarter), thrice), at,
                      quarter);
    }
  }
}

/// The backward transform of a spectrum's products with one lane of another, at which `factors`
/// points. The size is at least 4.
// NOLINTNEXTLINE(misc-no-recursion)
inline void backward_product(Roots roots, const float* spectrum, const float* factors, float* terms,
                             std::int64_t size) {
  constexpr std::int64_t cached_size = 2048 / lanes;
  if (size > cached_size) {
    for (std::int64_t at = 0; at < size * term_size; at += size / 4 * term_size)
      backward_product(roots, spectrum + at, factors + at, terms + at, size / 4);
    return combine(roots, terms, size, size / 4);
  }
  const bool starts_with_pairs = std::countr_zero<std::uint64_t>(size) % 2 == 1;
  for (std::int64_t k = 0; k < size; k += 4) {
    Term product[4];
    for (std::int64_t t = 0; t < 4; ++t) {
      const float* factor = factors + (k + t) * term_size;
      product[t] = times(load(spectrum, k + t), {factor[0], factor[lanes]});
    }
    if (!starts_with_pairs) {
      store_butterfly(product[0], product[1], product[2], product[3], terms + k * term_size, 1);
      continue;
    }
    for (std::int64_t t = 0; t < 4; t += 2) {
      store(plus(product[t], product[t + 1]), terms, k + t);
      store(minus(product[t], product[t + 1]), terms, k + t + 1);
    }
  }
  for (std::int64_t quarter = starts_with_pairs ? 2 : 4; quarter < size; quarter *= 4)
    combine(roots, terms, size, quarter);
}

}  // namespace kalta::cpu::HWY_NAMESPACE::lane_fourier
HWY_AFTER_NAMESPACE();

#endif
