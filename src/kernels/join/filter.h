#pragma once

// The arithmetic of a sweep, which runs a sum along each diagonal only to rule pairs out.
//
// Normalised, the sum is the covariance (Zimmerman et al., "Matrix Profile XIV", 2019):
//     sum += p[i] * q[j] + q[i] * p[j]       a pair is suspect if sum > own[i] * partner[j]
// Plain, it is the square:
//     sum += (p[i] - p[j])^2 - (q[i] - q[j])^2             ... if sum < own[i] + partner[j]
// and likewise with i and j exchanged. `own` and `partner` allow for the worst rounding error that
// the sum can hold, so no pair that would displace a window's best is ever ruled out.

#include "kernels/join/side.h"

KALTA_BEGIN

struct Precision {
  /// The root of the unit roundoff.
  double root_unit;
  /// Added to each window's error, to cover underflow.
  double tiny;
  /// Operands are clamped to this size, so that no sum overflows.
  double limit;
  /// The error of a plain sum relative to itself.
  double growth;
  /// Whether thresholds pass through the sum, which a huge one would then ruin.
  i64 sums_thresholds;
};

/// Turns a window's part in a sum into a square and its error.
struct Gauge {
  double scale;
  double slack;
};

/// Holds the true square, and up to `high` all others that share its key.
struct Interval {
  double low;
  double high;
};

/// What a sweep reads of one window.
struct Operand {
  double p;
  double q;
  double partner;
  double own;
};

KALTA_FN double clamp_size(double value, double limit) { return min(max(value, -limit), limit); }

/// The df and dg of the paper, or for plain distance the values that enter and leave.
KALTA_FN struct Operand step_into(struct Metric metric, struct Side side, i64 i) {
  const double entering = side.value[i + metric.window - 1];
  const double leaving = side.value[i - 1];
  struct Operand step = {entering - metric.centre, leaving - metric.centre, 0, 0};
  if (metric.normalize) {
    step.p = (entering - leaving) / 2;
    step.q = ((entering - side.value[i]) - side.mean[i]) - side.mean[i - 1];
  }
  return step;
}

KALTA_FN struct Gauge gauge_of(struct Metric metric, struct Precision precision, struct Side side,
                               i64 i) {
  const double error = precision.root_unit * side.noise[i / NOISE_BLOCK] + precision.tiny;
  struct Gauge gauge = {1, error * error};
  if (metric.normalize) {
    gauge.scale = 1 / side.norm[i];
    gauge.slack = error * gauge.scale;
  }
  return gauge;
}

KALTA_FN struct Interval interval_of(struct Metric metric, struct Precision precision, double sum,
                                     struct Gauge row, struct Gauge column) {
  const double middle = metric.normalize ? 2 - 2 * (sum * row.scale * column.scale) : sum;
  const double width = metric.normalize ? 2 * (row.slack * column.slack)
                                        : (row.slack + column.slack) * (1 + precision.growth) +
                                              fabs(sum) * precision.growth;
  const double high =
      metric.normalize ? middle + width + 0x1p-38 : (middle + width) * (1 + 0x1p-30);
  const struct Interval interval = {max(middle - width, 0.0), high};
  return interval;
}

/// A threshold that no sum crosses.
KALTA_FN double out_of_reach(struct Metric metric, struct Precision precision, double norm) {
  const double huge = precision.limit * 0x1p20;
  if (!metric.normalize) return -huge * precision.limit;
  return precision.sums_thresholds ? min(4 * norm, huge) : huge;
}

/// A sum that crosses no threshold.
KALTA_FN double excluded_sum(struct Metric metric, struct Precision precision) {
  return precision.limit * precision.limit * (metric.normalize ? -0x1p44 : 0x1p44);
}

/// With P the correlation to beat and r the slack, sqrt(P^2 - r[i]^2) * sqrt(1 - r[j]^2) is at most
/// P - r[i] * r[j], by Cauchy and Schwarz. That is loose for a P near r[i], as in long windows of
/// noise. But grading keeps r under 1/8, so P - r[i] / 8 serves too, and the second root is above
/// 1 / 1.01.
KALTA_FN double own_threshold(struct Metric metric, struct Precision precision, double norm,
                              struct Gauge gauge, double cutoff) {
  if (cutoff < 0) return out_of_reach(metric, precision, norm);
  if (!metric.normalize) {
    return min((cutoff + gauge.slack) * (1 + precision.growth),
               -out_of_reach(metric, precision, norm));
  }
  const double correlation = max(1 - cutoff / 2, -1.5);
  const double lowered = correlation - gauge.slack / 8;
  if (lowered <= 0) return norm * 1.01 * lowered;
  const double square = (correlation - gauge.slack) * (correlation + gauge.slack);
  return norm * sqrt(max(square, lowered * lowered));
}

KALTA_FN double partner_threshold(struct Metric metric, struct Precision precision, double norm,
                                  struct Gauge gauge) {
  return metric.normalize ? norm * sqrt(1 - gauge.slack * gauge.slack)
                          : gauge.slack * (1 + precision.growth);
}

/// The windows of a side that a sweep is about. Its sums pass through the others unseen.
struct Selection {
  i32 least_grade;
  i32 greatest_grade;
};

KALTA_FN bool is_selected(struct Side side, struct Selection selection, i64 i) {
  return i >= LEAD_WINDOWS && i < side.size && side.grade[i] >= selection.least_grade &&
         side.grade[i] <= selection.greatest_grade;
}

/// Window `i` may lie past the end; `cutoff` matters only if it is selected.
KALTA_FN struct Operand operand_of(struct Metric metric, struct Precision precision,
                                   struct Side side, struct Selection selection, i64 i,
                                   double cutoff) {
  struct Operand operand = {0, 0, 0, 0};
  const bool exists = i > 0 && i < side.size;
  if (exists) {
    operand = step_into(metric, side, i);
    operand.p = clamp_size(operand.p, precision.limit);
    operand.q = clamp_size(operand.q, precision.limit);
  }
  const double norm = exists ? side.norm[i] : precision.limit;
  if (is_selected(side, selection, i)) {
    const struct Gauge gauge = gauge_of(metric, precision, side, i);
    operand.partner = partner_threshold(metric, precision, norm, gauge);
    operand.own = own_threshold(metric, precision, norm, gauge, cutoff);
  } else {
    operand.partner = operand.own = out_of_reach(metric, precision, norm);
  }
  return operand;
}

/// Value `k` of window `i`, as a row's part in the direct sum that starts a diagonal.
KALTA_FN double row_sample(struct Metric metric, struct Precision precision, struct Side side,
                           i64 i, i64 k) {
  const double value = side.value[i + k];
  return clamp_size(
      metric.normalize ? (value - side.value[i]) - side.mean[i] : value - metric.centre,
      precision.limit);
}

/// What a block of columns from window `first` on subtracts from its values before rounding them.
KALTA_FN double column_level(struct Metric metric, struct Side side, i64 first) {
  return metric.normalize ? side.value[first] : metric.centre;
}

/// The mean of window `j` relative to that level; plain distance centres nothing.
KALTA_FN double column_mean(struct Metric metric, struct Precision precision, struct Side side,
                            i64 j, double level) {
  if (!metric.normalize || j >= side.size) return 0;
  return clamp_size((side.value[j] - level) + side.mean[j], precision.limit);
}

KALTA_END
