#pragma once

#include <memory>

#include "backend/join/searcher.hpp"

namespace kalta::cpu {

/// Searches on the thread that calls it.
std::unique_ptr<join::Searcher> make_searcher(const join::Settings& settings);

}  // namespace kalta::cpu
