#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kalta/execution.hpp"
#include "kalta/matrix_profile.hpp"

namespace kalta::scanning {

struct Boundary {
  std::int64_t sample = 0;
  double strength = 0;
};

/// The sharp dips in the arc curves of a normalised self-join, the strongest first. Unlike segment,
/// it finds how many there are. Each curve leaves out the arcs beyond a reach, so that a regime
/// that returns later hides no boundary. Drift lowers a whole curve, and makes no dip.
std::vector<Boundary> find_boundaries(const MatrixProfile& profile);

/// The same for a series that is too long to join, from evenly spread excerpts of `size` values in
/// all.
std::vector<Boundary> find_boundaries(std::span<const double> values, std::int64_t window,
                                      std::int64_t size, const Execution& execution);

}  // namespace kalta::scanning
