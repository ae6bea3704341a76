#pragma once

#include <cstdint>
#include <optional>

#include "kalta/export.hpp"
#include "kalta/series.hpp"

namespace kalta {

struct WindowChoice {
  std::int64_t window = 0;
  /// The fundamental period in samples, if the series has one.
  std::optional<std::int64_t> period;
};

/// Chooses a window by autocorrelation. It is the shortest period that is at least 40% as strong as
/// the strongest, repeated to reach 12 samples. Without a period, it is the lag at which the series
/// has forgotten its past, kept between 32 and 256 samples and to a tenth of the series, but at
/// least 3.
///
/// Where the rate wanders, as in a heartbeat, the period is the whole cycle and not the lag between
/// two of its waves. A period must repeat four times. Gaps are left out, a linear trend is removed,
/// and only the first 2^20 values after any leading gap are used. It takes O(n log n) time. Throws
/// InvalidArgument if fewer than 8 values are finite.
KALTA_API WindowChoice choose_window(SeriesView series);

}  // namespace kalta
