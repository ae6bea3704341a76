#pragma once

// What every topic that launches teams needs to know of a device.

#include <cstdint>
#include <string>
#include <string_view>

#include "backend/choose.hpp"
#include "kalta/execution.hpp"

namespace kalta::kernels {

/// The device that was asked for or, for "auto", the fastest. Throws DeviceUnavailable for a list.
Device choose_single_device(std::string_view operation, const Execution& execution,
                            const detail::JobCost& cost);

/// The most bytes that a job may hold on `device`, even in one buffer.
std::int64_t most_bytes(const Device& device);

/// The CPU threads that a job may use.
int usable_threads(const Execution& execution);

/// How an OpenCL device runs teams: build with `options` and launch groups of `lanes`.
struct OpenclTeam {
  std::size_t lanes;
  std::string options;
};

OpenclTeam opencl_team(const Device& device);

}  // namespace kalta::kernels
