#pragma once

// The examination of one channel, as bytes for another process.

#include <string>
#include <string_view>

#include "detect/channel.hpp"
#include "regimes/regimes.hpp"

namespace kalta::scanning {

std::string task_for(const detect::Channel& channel, const detect::Request& request,
                     double regime_seconds);

std::string answer_to(std::string_view task, const Execution& execution);

/// Leaves the channel as examined, and returns its regimes' boundaries.
std::vector<regimes::Boundary> take_answer(std::string_view answer, detect::Channel& channel);

}  // namespace kalta::scanning
