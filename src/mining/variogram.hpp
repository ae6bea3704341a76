#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace kalta::mining {

inline constexpr std::int64_t exact_variogram_lags = 1 << 15;

/// For each lag below `lags`, the mean of (x[i + lag] - x[i])^2 over the pairs without a NaN, or
/// NaN if there are too few of them. For a steady series this is 2 * variance * (1 -
/// autocorrelation), but unlike that it needs no mean, so drift disturbs only the long lags.
///
/// From `exact_variogram_lags` on, each is a mean over the lags within about
/// lags / exact_variogram_lags of it, which bounds the memory of the transforms.
std::vector<double> variogram(std::span<const double> values, std::int64_t lags);

}  // namespace kalta::mining
