#pragma once

// The drift of a Langevin model, fitted as in Friedrich et al., "Extracting model equations from
// experimental data" (2000): a polynomial from the mean value in each quantile bin to the mean of
// the steps that follow.

#include "kernels/features/series.h"

KALTA_BEGIN

enum { highest_degree = 16 };

KALTA_FN i64 friedrich_work(i64 degree, i64 bins) {
  return (degree + 4) * (bins + degree + 3) + 3 * degree;
}

/// The value of a rank among all the points but the last, which has no step and has rank `skipped`.
KALTA_FN double stepping_value(Series s, i64 skipped, i64 rank) {
  return s.sorted[rank + (rank >= skipped)];
}

KALTA_FN double bin_edge(Series s, i64 skipped, i64 edge, i64 bins) {
  const i64 position = edge * (s.size - 2);
  const i64 below = position / bins;
  return between(stepping_value(s, skipped, below),
                 stepping_value(s, skipped, min(below + 1, s.size - 2)),
                 (double)(position % bins) / (double)bins);
}

/// Writes each bin's mean centred value and mean step, in units, or NaN if it is empty. Returns
/// whether all the edges differ.
KALTA_FN bool average_bins(Team team, Series s, i64 bins, KALTA_GLOBAL double* x,
                           KALTA_GLOBAL double* y) {
  const i64 last = s.size - 1;
  const i64 skipped = rank_of(s.sorted, s.size, s.values[last], false);
  double ties = 0;
  KALTA_FOR_LANES(team, bin, bins) {
    const double low = bin_edge(s, skipped, bin, bins);
    const double high = bin_edge(s, skipped, bin + 1, bins);
    if (low == high && bins > 1) ties += 1;
    const i64 end = rank_of(s.sorted, s.size, high, true);
    double count = 0;
    double sum = 0;
    double steps = 0;
    for (i64 rank = rank_of(s.sorted, s.size, low, bin > 0); rank < end; ++rank) {
      const i64 i = unboxed(s.order[rank]);
      if (i == last) continue;
      count += 1;
      sum += s.centred[i];
      steps += (s.values[i + 1] - s.values[i]) * s.moments.per_unit;
    }
    x[bin] = sum / count;
    y[bin] = steps / count;
  }
  ties = team_sum(team, ties);
  team_barrier();
  return ties == 0;
}

/// Takes from `b` its part along `a`, as measured on the first `size` entries, and returns the
/// weight of that part. `carried` more entries follow along.
KALTA_FN double remove_projection(KALTA_GLOBAL const double* a, KALTA_GLOBAL double* b, i64 size,
                                  i64 carried) {
  double product = 0;
  double norm = 0;
  for (i64 i = 0; i < size; ++i) {
    product += a[i] * b[i];
    norm += a[i] * a[i];
  }
  const double weight = product / norm;
  for (i64 i = 0; i < size + carried; ++i) b[i] -= weight * a[i];
  return weight;
}

/// Least squares by modified Gram-Schmidt. A column's coefficients travel below it.
KALTA_FN void fit_polynomial(KALTA_GLOBAL const double* x, KALTA_GLOBAL const double* y, i64 points,
                             i64 terms, KALTA_GLOBAL double* coefficients,
                             KALTA_GLOBAL double* columns) {
  const i64 height = points + terms;
  for (i64 k = 0; k <= terms; ++k) {
    KALTA_GLOBAL double* column = columns + k * height;
    for (i64 i = 0; i < points; ++i) {
      column[i] = k == terms ? -y[i] : k == 0 ? 1.0 : column[i - height] * x[i];
    }
    for (i64 j = 0; j < terms; ++j) column[points + j] = j == k;
  }
  for (i64 k = 0; k < terms; ++k) {
    for (i64 later = k + 1; later <= terms; ++later) {
      remove_projection(columns + k * height, columns + later * height, points, terms);
    }
  }
  for (i64 j = 0; j < terms; ++j) coefficients[j] = columns[terms * height + points + j];
}

/// With fewer points than terms: the solution of least norm once each power's column has norm 1,
/// which is the one that NumPy's polyfit gives.
KALTA_FN void interpolate_polynomial(KALTA_GLOBAL const double* x, KALTA_GLOBAL const double* y,
                                     i64 points, i64 terms, KALTA_GLOBAL double* coefficients,
                                     KALTA_GLOBAL double* rows) {
  const i64 width = terms + 1;
  KALTA_GLOBAL double* norms = rows + points * width;
  for (i64 k = 0; k < terms; ++k) {
    double squares = 0;
    for (i64 i = 0; i < points; ++i) {
      rows[i * width + k] = k == 0 ? 1.0 : rows[i * width + k - 1] * x[i];
      squares += rows[i * width + k] * rows[i * width + k];
    }
    norms[k] = sqrt(squares);
    coefficients[k] = 0;
  }
  for (i64 i = 0; i < points; ++i) {
    KALTA_GLOBAL double* row = rows + i * width;
    for (i64 k = 0; k < terms; ++k) row[k] /= norms[k];
    row[terms] = y[i];
    for (i64 earlier = 0; earlier < i; ++earlier) {
      remove_projection(rows + earlier * width, row, terms, 1);
    }
    double squares = 0;
    for (i64 k = 0; k < terms; ++k) squares += row[k] * row[k];
    for (i64 k = 0; k < terms; ++k) coefficients[k] += row[k] * row[terms] / (squares * norms[k]);
  }
}

/// By the Durand-Kerner iteration. The coefficients rise in power. NaN if there is no root.
KALTA_FN double rightmost_root(KALTA_GLOBAL const double* coefficients, i64 degree,
                               KALTA_GLOBAL double* roots) {
  while (degree > 0 && coefficients[degree] == 0) --degree;
  double radius = 0;
  for (i64 k = 0; k < degree; ++k) {
    const double ratio = fabs(coefficients[k] / coefficients[degree]);
    if (!isfinite(ratio)) return NAN;
    radius = fmax(radius, exp(log(ratio) / (double)(degree - k)));
  }
  Complex guess = complex_of(radius, 0);
  for (i64 k = 0; k < degree; ++k) {
    guess = times(guess, complex_of(0.4, 0.9));
    put_complex(roots, k, guess);
  }
  bool moving = radius > 0;
  for (i32 round = 0; moving && round < 200; ++round) {
    moving = false;
    for (i64 k = 0; k < degree; ++k) {
      const Complex z = complex_at(roots, k);
      Complex value = complex_of(coefficients[degree], 0);
      Complex others = value;
      for (i64 j = degree - 1; j >= 0; --j) {
        value = plus(times(value, z), complex_of(coefficients[j], 0));
        if (j != k) others = times(others, minus(z, complex_at(roots, j)));
      }
      if (squared_norm(others) == 0) continue;
      const Complex move = over(value, others);
      put_complex(roots, k, minus(z, move));
      moving = moving || squared_norm(move) > 1e-24 * squared_norm(z);
    }
  }
  double rightmost = NAN;
  for (i64 k = 0; k < degree; ++k) rightmost = fmax(rightmost, complex_at(roots, k).re);
  return rightmost;
}

/// One lane's work. The fit and its roots are found about the mean, where they are well
/// conditioned, and then moved back.
KALTA_FN void solve_drift(Series s, i64 degree, i64 bins, KALTA_GLOBAL double* x,
                          KALTA_GLOBAL double* y, KALTA_GLOBAL double* coefficients) {
  i64 points = 0;
  for (i64 bin = 0; bin < bins; ++bin) {
    if (isnan(x[bin])) continue;
    x[points] = x[bin];
    y[points++] = y[bin];
  }
  double centre = s.moments.origin + s.moments.offset;
  KALTA_GLOBAL double* spare = y + bins;
  if (points > degree) {
    fit_polynomial(x, y, points, degree + 1, coefficients, spare);
  } else {
    for (i64 i = 0; i < points; ++i) x[i] += centre;
    centre = 0;
    interpolate_polynomial(x, y, points, degree + 1, coefficients, spare);
  }
  coefficients[degree + 1] =
      (rightmost_root(coefficients, degree, spare) + centre) * s.moments.unit;
  for (i64 k = 0; k < degree; ++k) {
    for (i64 j = degree - 1; j >= k; --j) coefficients[j] -= centre * coefficients[j + 1];
  }
  double scale = s.moments.unit;
  for (i64 k = 0; k <= degree; ++k, scale *= s.moments.per_unit) coefficients[k] *= scale;
}

/// Leaves in the work the coefficients, rising in power, and then the largest fixed point.
KALTA_FN void fit_drift(Team team, Series s, i64 degree, i64 bins) {
  KALTA_GLOBAL double* x = s.work + degree + 2;
  if (s.size < 2 || !average_bins(team, s, bins, x, x + bins)) {
    team_fill(team, s.work, degree + 2, NAN);
  } else if (team.lane == 0) {
    solve_drift(s, degree, bins, x, x + bins, s.work);
  }
  team_barrier();
}

KALTA_END
