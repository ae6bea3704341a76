#pragma once

#include <memory>

#include "profile/searcher.hpp"

namespace kalta::cpu {

/// Searches on the thread that calls it.
std::unique_ptr<profile::Searcher> make_searcher(const profile::Settings& settings);

}  // namespace kalta::cpu
