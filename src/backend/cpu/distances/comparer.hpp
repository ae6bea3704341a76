#pragma once

#include <memory>

#include "backend/distances/comparer.hpp"

namespace kalta::cpu {

std::unique_ptr<distances::Comparer> make_comparer(const Device& device,
                                                   distances::Comparison comparison,
                                                   runtime::Monitor& monitor);

}  // namespace kalta::cpu
