#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "regimes/plan.hpp"
#include "regimes/regimes.hpp"

namespace kalta::regimes {

/// The places that few windows look across for their nearest neighbours, at least `shortest`
/// samples from each other and from the ends. The idea is that of FLUSS (Gharghabi et al., 2017)
/// and ClaSP (Schäfer, Ermshaus and Leser, 2021). Gaps are closed up.
std::vector<Boundary> find_shape_changes(std::span<const double> values, std::int64_t shortest,
                                         const Plan& plan, const Execution& execution);

}  // namespace kalta::regimes
