// The peak of a cross-correlation. See compare.h for what must surround this file.
//
// Rows and columns hold bins 0 to m of a real transform of 2m points, real then imaginary, and the
// twiddles are exp(i pi k / m) for k below 2m. Channels follow each other whole, and their
// correlations add up. The correlation is real, so its even and odd lags come out as the two parts
// of one complex inverse transform of m points.

typedef struct Complex {
  Pack re;
  Pack im;
} Complex;

KALTA_FN Complex complex_of(Pack re, Pack im) {
  const Complex z = {re, im};
  return z;
}

KALTA_FN Complex plus(Complex a, Complex b) { return complex_of(a.re + b.re, a.im + b.im); }
KALTA_FN Complex minus(Complex a, Complex b) { return complex_of(a.re - b.re, a.im - b.im); }
KALTA_FN Complex plus_i_times(Complex a, Complex b) { return complex_of(a.re - b.im, a.im + b.re); }
KALTA_FN Complex minus_i_times(Complex a, Complex b) {
  return complex_of(a.re + b.im, a.im - b.re);
}
KALTA_FN Complex conjugate(Complex a) { return complex_of(a.re, pack_of(0) - a.im); }

/// `a` times number k of those that all lanes share.
KALTA_FN Complex times(Complex a, KALTA_GLOBAL const double* shared, i64 k) {
  const Pack re = pack_of(shared[2 * k]);
  const Pack im = pack_of(shared[2 * k + 1]);
  return complex_of(pack_fma(a.im, pack_of(-shared[2 * k + 1]), a.re * re),
                    pack_fma(a.re, im, a.im * re));
}

KALTA_FN Complex read_bin(KALTA_GLOBAL const double* bins, i64 width, i64 k) {
  return complex_of(pack_load(bins + 2 * k * width), pack_load(bins + (2 * k + 1) * width));
}

KALTA_FN void write_bin(KALTA_GLOBAL double* bins, i64 width, i64 k, Complex z) {
  pack_store(bins + 2 * k * width, z.re);
  pack_store(bins + (2 * k + 1) * width, z.im);
}

KALTA_FN Complex product_at(Work work, i64 m, i64 k) {
  KALTA_GLOBAL const double* row = row_points(work, work.row);
  KALTA_GLOBAL const double* column = work.panel + work.width;
  Complex sum = times(conjugate(read_bin(column, work.width, k)), row, k);
  for (i64 c = 1; c < work.launch.channels; ++c) {
    k += m + 1;
    sum = plus(sum, times(conjugate(read_bin(column, work.width, k)), row, k));
  }
  return sum;
}

/// Multiplies the spectra, and folds the product to half its length.
KALTA_FN void fold_product(Work work, i64 m) {
  for (i64 k = 0; k <= m / 2; ++k) {
    const Complex low = product_at(work, m, k);
    const Complex high = conjugate(product_at(work, m, m - k));
    const Complex even = plus(low, high);
    const Complex odd = times(minus(low, high), work.twiddles, k);
    write_bin(work.scratch, work.width, m - k, conjugate(minus_i_times(even, odd)));
    write_bin(work.scratch, work.width, k, plus_i_times(even, odd));
  }
}

/// In place, by decimation in frequency, two halvings at a time. It leaves the order bit-reversed.
KALTA_FN void transform_back(Work work, i64 m) {
  KALTA_GLOBAL double* z = work.scratch;
  const i64 width = work.width;
  i64 span = m;
  for (i64 turn = 2; span >= 4; span /= 4, turn *= 4) {
    const i64 quarter = span / 4;
    for (i64 start = 0; start < m; start += span) {
      for (i64 k = 0; k < quarter; ++k) {
        const i64 at = start + k;
        const Complex a = read_bin(z, width, at);
        const Complex b = read_bin(z, width, at + quarter);
        const Complex c = read_bin(z, width, at + 2 * quarter);
        const Complex d = read_bin(z, width, at + 3 * quarter);
        write_bin(z, width, at, plus(plus(a, c), plus(b, d)));
        write_bin(z, width, at + quarter,
                  times(minus(plus(a, c), plus(b, d)), work.twiddles, 2 * k * turn));
        write_bin(z, width, at + 2 * quarter,
                  times(plus_i_times(minus(a, c), minus(b, d)), work.twiddles, k * turn));
        write_bin(z, width, at + 3 * quarter,
                  times(minus_i_times(minus(a, c), minus(b, d)), work.twiddles, 3 * k * turn));
      }
    }
  }
  if (span == 1) return;
  for (i64 at = 0; at < m; at += 2) {
    const Complex a = read_bin(z, width, at);
    const Complex b = read_bin(z, width, at + 1);
    write_bin(z, width, at, plus(a, b));
    write_bin(z, width, at + 1, minus(a, b));
  }
}

/// Writes the peak, then its place in the scratch, which is as long as a spectrum.
KALTA_FN void find_correlation_peak(Work work) {
  const i64 m = work.extent.longest / 2 - 1;
  fold_product(work, m);
  transform_back(work, m);
  Pack peak = pack_load(work.scratch);
  Pack place = pack_of(0);
  for (i64 at = 1; at < 2 * m; ++at) {
    const Pack value = pack_load(work.scratch + at * work.width);
    place = pack_if_less(peak, value, pack_of(at), place);
    peak = pack_max(peak, value);
  }
  pack_store(work.out, peak);
  pack_store(work.out + work.width, place);
}
