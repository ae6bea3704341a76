#pragma once

#include <optional>
#include <span>
#include <vector>

#include "detect/season.hpp"

namespace kalta::detect {

/// The season that predicts `series` best, if any clearly beats none. A day and a week are tried,
/// and each of `periods` and seven times it, if the series holds `fewest_cycles` of them. The drift
/// has blocks of `block` samples.
std::optional<Season> choose_season(const Series& series, std::span<const std::int64_t> periods,
                                    double fewest_cycles, std::int64_t block);

/// `season` has a value for each sample, or none at all.
std::vector<double> without_season(const Series& series, const std::vector<float>& season);

}  // namespace kalta::detect
