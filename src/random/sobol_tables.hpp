#pragma once

#include <vector>

#include "random/settings.hpp"

namespace kalta::random {

/// SOBOL_DIMENSION_WORDS for each of a Sobol generator's dimensions. Throws StatusError if it needs
/// cuRAND's scramble and that is absent.
std::vector<u32> sobol_table(const Settings& settings);

}  // namespace kalta::random
