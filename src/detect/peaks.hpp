#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "detect/curve.hpp"
#include "detect/series.hpp"

namespace kalta::detect {

struct Peaks {
  /// The highest first.
  std::vector<double> heights;
  /// The samples of the windows around each that are at least half as high.
  std::vector<Run> episodes;
};

/// Up to `most` peaks of heights whose median is 0. A fault with sharp edges is one peak, however
/// long it lasts. The flanks of a slow swell are peaks of their own, which keeps it from standing
/// out.
Peaks find_peaks(std::span<const float> heights, Scale scale, std::size_t most);

/// In normal noise, the value of that rank from the top, among `count`, as a multiple of the 90th
/// percentile. It is 1 for any rank below that percentile.
double normal_peak(double rank, double count);

/// How many peaks the test below needs at most, of `count` heights.
std::size_t peaks_to_test(double count);

/// The height of the highest peaks against those of normal noise, once any that are plainly faults
/// are left out: about 1 if they agree, and infinity if there are too few. `bulk` is the 90th
/// percentile of `count` heights.
double tail_against_normal(const Peaks& peaks, double bulk, double count);

/// How far from 1 that is in normal noise, at most.
inline double normal_tolerance(double count) { return 0.1 + 2.5 / std::sqrt(count); }

}  // namespace kalta::detect
