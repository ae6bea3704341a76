#pragma once

// The arithmetic of a screen, which rules out `span` successive pairs of a diagonal at once.
//
// So many successive windows share all but span - 1 of their values: their `core`. Let a centred
// window make the angle a with its centred core, and its partner the angle b with its own. If the
// cores have correlation r, that of the windows is at most
//     r cos a cos b + sin a sin b
// To reach P, therefore, whatever b is, and for P > 0,
//     r >= sqrt(1 - (1 - P^2) / cos^2 a)       and       r + tan a tan b >= P / cos a
// The first is tight for close neighbors and the second for distant ones.
//
// A plain square is at least that of the centred cores. If one has the norm n, then whatever the
// other's is, that is at least n^2 (1 - r^2) for r > 0, and otherwise n^2.
//
// r is taken in float16, as a `likeness`: 1 - d^2 / 2 for the distance d of two rounded unit cores.

#include "kernels/join/filter.h"

KALTA_BEGIN

/// How far rounding moves a unit core, subnormal numbers flushed to 0 included.
KALTA_FN double core_rounding() { return 0x1p-11 + 0x1p-16; }

/// Of a float32 sum of so many products, in any order and with any rounding.
KALTA_FN double likeness_error(i32 features) { return (features + 8) * 0x1p-22; }

KALTA_FN double least_likeness(double correlation, i32 features) {
  const double distance = sqrt(2 - 2 * correlation) + 2 * core_rounding();
  return 1 - distance * distance / 2 - likeness_error(features);
}

KALTA_FN double greatest_correlation(double likeness, i32 features) {
  const double error = likeness_error(features);
  return likeness + error + 2 * core_rounding() * sqrt(max(2 - 2 * (likeness - error), 0.0));
}

/// A pair of cores matters to the windows of one of them only if its likeness reaches `alone`, and
/// its likeness plus the product of the two tangents reaches `together`.
struct CoreThresholds {
  double alone;
  double together;
  double tangent;
};

/// Those of a core that has no windows yet. Nothing reaches them.
KALTA_FN struct CoreThresholds highest_thresholds() {
  // A tangent is never so small that the greatest could not make up for it.
  const struct CoreThresholds thresholds = {4, 0x1p20, 0x1p-10};
  return thresholds;
}

/// Lowers a core's thresholds for one of its windows, which has this norm and cutoff.
KALTA_FN struct CoreThresholds lower_thresholds(struct CoreThresholds thresholds, double core_norm,
                                                double norm, double cutoff, i32 features) {
  // Covers the rounding of the norms, and that of the thresholds to float32.
  const double margin = 0x1p-20;
  const double secant = min(norm / core_norm, 0x1p40);
  const double secant_square = secant * secant * (1 + margin);
  thresholds.tangent = max(thresholds.tangent, sqrt(max(secant_square - 1, 0.0)));
  if (cutoff < 0) return thresholds;

  const double correlation = 1 - cutoff / 2 - margin;
  const double square = 1 - (1 - correlation * correlation) * secant_square;
  const double any = -4;
  thresholds.alone =
      min(thresholds.alone,
          correlation > 0 && square > 0 ? least_likeness(sqrt(square), features) : any);
  const double rounding = -1 - least_likeness(-1, features);
  thresholds.together = min(thresholds.together,
                            correlation > 0 ? correlation * secant * (1 - margin) - rounding : any);
  return thresholds;
}

/// The same for plain distance.
KALTA_FN struct CoreThresholds lower_plain_thresholds(struct CoreThresholds thresholds,
                                                      double core_norm, double cutoff,
                                                      i32 features) {
  if (cutoff < 0) return thresholds;
  const double any = -4;
  const double square = core_norm > 0 ? 1 - cutoff / core_norm / core_norm - 0x1p-20 : 0;
  thresholds.alone =
      min(thresholds.alone, square > 0 ? least_likeness(sqrt(square), features) : any);
  thresholds.together = any;
  return thresholds;
}

KALTA_END
