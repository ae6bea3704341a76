#pragma once

#include <memory>

#include "backend/join/channel_searcher.hpp"
#include "backend/join/searcher.hpp"

namespace kalta::cpu {

/// Searches on the thread that calls it.
std::unique_ptr<join::ChannelSearcher> make_channel_searcher(const join::Settings& settings);

}  // namespace kalta::cpu
