#pragma once

// Every kernel that works on one series at a time. A row makes its number and its entry points on
// the three back ends.

#include "kernels/features/extract.h"
#include "kernels/normalization.h"
#include "kernels/statistics.h"

#define KALTA_KERNELS(X) \
  X(common_moments)      \
  X(cut_at_quantiles)    \
  X(covary_with_rows)    \
  X(covary_at_lags)      \
  X(normalize_series)    \
  X(mark_local_maxima)   \
  X(extract_features)
