#include "compute.hpp"

#include <fmt/core.h>

#include "output.hpp"
#include "progress_bar.hpp"

namespace kalta::cli {

void ComputeOptions::declare(Arguments& arguments) {
  arguments.option("--device", "ID", device_,
                   "auto, cpu, cuda:0, opencl:0, ... (default: KALTA_DEVICE, or auto)");
  arguments.option("--threads", "N", threads_, "The most CPU threads to use (default: all)");
}

Execution ComputeOptions::execution() const {
  if (threads_ < 0) {
    throw InvalidArgument(
        fmt::format("--threads is {}; use a positive number, or 0 for all", threads_));
  }
  return {.device = device_ ? Device(*device_) : Device(),
          .threads = threads_,
          .on_progress = draw_progress_bar,
          .on_warning = [](std::string_view message) { print_message("warning", message); }};
}

}  // namespace kalta::cli
