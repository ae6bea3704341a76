#pragma once

// Fourier transforms of any length below 2^29, by one team. An array of complex numbers is stored
// as real and imaginary parts in turn.

#include "kernels/team.h"

KALTA_BEGIN

#define KALTA_PI 3.141592653589793

typedef struct Complex {
  double re;
  double im;
} Complex;

KALTA_FN Complex complex_of(double re, double im) {
  const Complex z = {re, im};
  return z;
}
KALTA_FN Complex conjugate(Complex z) { return complex_of(z.re, -z.im); }
KALTA_FN Complex plus(Complex a, Complex b) { return complex_of(a.re + b.re, a.im + b.im); }
KALTA_FN Complex minus(Complex a, Complex b) { return complex_of(a.re - b.re, a.im - b.im); }
KALTA_FN Complex scaled(Complex z, double by) { return complex_of(z.re * by, z.im * by); }
KALTA_FN Complex times(Complex a, Complex b) {
  return complex_of(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}
KALTA_FN Complex times_minus_i(Complex z) { return complex_of(z.im, -z.re); }
KALTA_FN double squared_norm(Complex z) { return z.re * z.re + z.im * z.im; }
KALTA_FN Complex over(Complex a, Complex b) {
  return scaled(times(a, conjugate(b)), 1 / squared_norm(b));
}

KALTA_FN Complex complex_at(KALTA_GLOBAL const double* array, i64 i) {
  return complex_of(array[2 * i], array[2 * i + 1]);
}
KALTA_FN void put_complex(KALTA_GLOBAL double* array, i64 i, Complex z) {
  array[2 * i] = z.re;
  array[2 * i + 1] = z.im;
}

KALTA_FN i64 power_of_two_above(i64 least) {
  i64 power = 1;
  while (power < least) power *= 2;
  return power;
}

/// Writes exp(-2 pi i j / size) for each j below `size`, most as the product of two others.
KALTA_FN void team_unit_roots(Team team, KALTA_GLOBAL double* roots, i64 size) {
  const i64 fine = power_of_two_above((i64)sqrt((double)size));
  KALTA_FOR_LANES(team, k, fine + (size - 1) / fine) {
    const i64 j = k < fine ? k : (k - fine + 1) * fine;
    const double angle = -2 * KALTA_PI * (double)j / (double)size;
    put_complex(roots, j, complex_of(cos(angle), sin(angle)));
  }
  team_barrier();
  KALTA_FOR_LANES(team, j, size) {
    const i64 rest = j & (fine - 1);
    if (j > fine && rest > 0) {
      put_complex(roots, j, times(complex_at(roots, j - rest), complex_at(roots, rest)));
    }
  }
  team_barrier();
}

/// Past this prime factor, a convolution is faster than a pass of that radix.
enum { largest_radix = 61 };

/// The radix of the next pass, or 0 if `size` has no small factor.
KALTA_FN i32 radix_for(i32 size) {
  if (size % 4 == 0) return 4;
  for (i32 radix = 2; radix <= largest_radix; ++radix) {
    if (size % radix == 0) return radix;
  }
  return 0;
}

/// A pass of Stockham's algorithm. Before it, term k of each of `radix * apart` short transforms
/// lies together; it merges each `radix` of them. `root_step` indexes `roots` by the full length.
KALTA_FN void fourier_pass(Team team, KALTA_GLOBAL const double* from, KALTA_GLOBAL double* to,
                           i32 size, i32 radix, i32 apart, KALTA_GLOBAL const double* roots,
                           i64 root_step) {
  const i32 part = size / radix;
  if (radix == 4) {
    KALTA_FOR_LANES(team, t, part) {
      const i64 turn = t - (u32)t % (u32)apart;
      const i64 first = t + 3 * turn;
      const Complex a = complex_at(from, first);
      const Complex b = times(complex_at(from, first + apart), complex_at(roots, turn * root_step));
      const Complex c =
          times(complex_at(from, first + 2 * apart), complex_at(roots, 2 * turn * root_step));
      const Complex d =
          times(complex_at(from, first + 3 * apart), complex_at(roots, 3 * turn * root_step));
      put_complex(to, t, plus(plus(a, c), plus(b, d)));
      put_complex(to, t + part, plus(minus(a, c), times_minus_i(minus(b, d))));
      put_complex(to, t + 2 * part, minus(plus(a, c), plus(b, d)));
      put_complex(to, t + 3 * part, minus(minus(a, c), times_minus_i(minus(b, d))));
    }
  } else {
    KALTA_FOR_LANES(team, t, part) {
      const i32 place = (i32)((u32)t % (u32)apart);
      const i32 first = ((i32)t - place) * radix + place;
      for (i32 out = (i32)t; out < size; out += part) {
        Complex sum = complex_at(from, first);
        for (i32 q = 1, turn = 0; q < radix; ++q) {
          turn += out - place;
          if (turn >= size) turn -= size;
          sum = plus(
              sum, times(complex_at(from, first + q * apart), complex_at(roots, turn * root_step)));
        }
        put_complex(to, out, sum);
      }
    }
  }
  team_barrier();
}

/// Transforms `data`, whose size has only small factors. `spare` is as large.
KALTA_FN void team_fourier(Team team, KALTA_GLOBAL double* data, KALTA_GLOBAL double* spare,
                           i64 size, KALTA_GLOBAL const double* roots, i64 root_step) {
  bool in_spare = false;
  for (i32 apart = (i32)size; apart > 1; in_spare = !in_spare) {
    const i32 radix = radix_for(apart);
    apart /= radix;
    fourier_pass(team, in_spare ? spare : data, in_spare ? data : spare, (i32)size, radix, apart,
                 roots, root_step);
  }
  KALTA_FOR_LANES(team, i, in_spare ? 2 * size : 0) data[i] = spare[i];
  team_barrier();
}

/// `work` holds four complex arrays of `size`, a power of two. The first becomes its circular
/// convolution with the second.
KALTA_FN void team_convolve(Team team, KALTA_GLOBAL double* work, i64 size) {
  KALTA_GLOBAL double* a = work;
  KALTA_GLOBAL double* b = work + 2 * size;
  KALTA_GLOBAL double* roots = work + 6 * size;
  team_unit_roots(team, roots, size);
  for (i32 round = 0; round < 3; ++round) {
    team_fourier(team, round == 0 ? b : a, work + 4 * size, size, roots, 1);
    // The inverse is the conjugate of the transform of the conjugate.
    KALTA_FOR_LANES(team, i, round == 0 ? 0 : size) {
      const Complex z = complex_at(a, i);
      put_complex(a, i,
                  conjugate(round == 1 ? times(z, complex_at(b, i)) : scaled(z, 1 / (double)size)));
    }
    team_barrier();
  }
}

/// The size of the convolution that stands in for a transform with a large prime factor, or 0.
KALTA_FN i64 chirp_size(i64 size) {
  for (i32 rest = (i32)size; rest > 1; rest /= radix_for(rest)) {
    if (radix_for(rest) == 0) return power_of_two_above(size + size / 2);
  }
  return 0;
}

KALTA_FN i64 spectrum_work(i64 size) { return max(6 * size, 8 * chirp_size(size)); }

/// Bluestein's identity: jk = (j^2 + k^2 - (k - j)^2) / 2 makes the transform a convolution.
KALTA_FN void spectrum_by_chirp(Team team, KALTA_GLOBAL const double* values, i64 size, i64 padded,
                                KALTA_GLOBAL double* spectrum, KALTA_GLOBAL double* work) {
  KALTA_GLOBAL double* roots = work + 4 * padded;
  KALTA_FOR_LANES(team, i, 4 * padded) work[i] = 0;
  team_unit_roots(team, roots, 2 * size);
  KALTA_FOR_LANES(team, j, size) {
    const Complex chirp = complex_at(roots, j * j % (2 * size));
    put_complex(work, j, scaled(chirp, values[j]));
    if (j > 0) put_complex(work, 2 * padded - j, conjugate(chirp));
    if (j <= size / 2) {
      put_complex(work, padded + j, conjugate(chirp));
      put_complex(spectrum, j, chirp);
    }
  }
  team_barrier();
  team_convolve(team, work, padded);
  KALTA_FOR_LANES(team, k, size / 2 + 1) {
    put_complex(spectrum, k, times(complex_at(spectrum, k), complex_at(work, k)));
  }
}

/// An even number of real values is transformed as half as many complex ones, then taken apart.
KALTA_FN void spectrum_by_passes(Team team, KALTA_GLOBAL const double* values, i64 size,
                                 KALTA_GLOBAL double* spectrum, KALTA_GLOBAL double* work) {
  const bool paired = size % 2 == 0;
  const i64 terms = paired ? size / 2 : size;
  KALTA_GLOBAL double* roots = work + 4 * size;
  KALTA_FOR_LANES(team, i, 2 * terms)
  work[i] = paired ? values[i] : i % 2 == 0 ? values[i / 2] : 0.0;
  team_unit_roots(team, roots, size);
  team_fourier(team, work, work + 2 * size, terms, roots, paired ? 2 : 1);
  KALTA_FOR_LANES(team, k, size / 2 + 1) {
    Complex z = complex_at(work, k == terms ? 0 : k);
    if (paired) {
      const Complex mirror = conjugate(complex_at(work, k == 0 ? 0 : terms - k));
      const Complex odd = times(times_minus_i(minus(z, mirror)), complex_at(roots, k));
      z = scaled(plus(plus(z, mirror), odd), 0.5);
    }
    put_complex(spectrum, k, z);
  }
}

/// Writes terms 0 to size / 2 of the transform of real values.
KALTA_FN void team_spectrum(Team team, KALTA_GLOBAL const double* values, i64 size,
                            KALTA_GLOBAL double* spectrum, KALTA_GLOBAL double* work) {
  const i64 padded = chirp_size(size);
  if (padded > 0) {
    spectrum_by_chirp(team, values, size, padded, spectrum, work);
  } else {
    spectrum_by_passes(team, values, size, spectrum, work);
  }
  team_barrier();
}

KALTA_END
