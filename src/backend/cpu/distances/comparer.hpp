#pragma once

#include <memory>

#include "distances/comparer.hpp"

namespace kalta::cpu {

std::unique_ptr<distances::Comparer> make_comparer(const Device& device,
                                                   distances::Comparison comparison,
                                                   detail::Monitor& monitor);

}  // namespace kalta::cpu
