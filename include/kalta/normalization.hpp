#pragma once

// Each function rescales every series by its own statistics. A series that holds NaN or infinity
// becomes all NaN.

#include "kalta/batch.hpp"
#include "kalta/execution.hpp"
#include "kalta/export.hpp"

namespace kalta::normalization {

struct ZOptions {
  /// A deviation of this or less counts as 1, so that the series is only centred.
  double epsilon = 0;
};

/// (x - mean) / population standard deviation. A constant series becomes zeros.
KALTA_API Batch z_normalize(const BatchView& rows, const ZOptions& options = {},
                            const Execution& execution = {});

struct MinMaxOptions {
  double low = 0;
  double high = 1;
  /// A range of this or less counts as 1.
  double epsilon = 0;
};

/// Maps the minimum to `low` and the maximum to `high`. A constant series becomes `low`.
KALTA_API Batch min_max_normalize(const BatchView& rows, const MinMaxOptions& options = {},
                                  const Execution& execution = {});

/// (x - mean) / (maximum - minimum). A constant series becomes zeros.
KALTA_API Batch mean_normalize(const BatchView& rows, const Execution& execution = {});

struct DecimalScaleOptions {
  /// Lets the result reach 1 and -1, so that a largest value of 100 becomes 1 and not 0.1.
  bool inclusive = false;
};

/// Divides by the smallest power of ten that brings every absolute value below 1. Zeros stay.
KALTA_API Batch decimal_scale(const BatchView& rows, const DecimalScaleOptions& options = {},
                              const Execution& execution = {});

}  // namespace kalta::normalization
