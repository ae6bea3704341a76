#include "compute.hpp"

#include <fmt/core.h>

#include "kalta/timeline.hpp"
#include "output.hpp"
#include "progress_bar.hpp"

namespace kalta::cli {
namespace {

// A job's first second shows its pace. If that makes it long, the user is told, terminal or not.
void show_progress(const Progress& progress) {
  constexpr double long_job_seconds = 15;
  static bool announced = false;
  if (!announced && progress.elapsed_seconds >= 1 && progress.fraction > 0) {
    const std::chrono::duration<double> total(progress.elapsed_seconds / progress.fraction);
    announced = total.count() >= progress.elapsed_seconds + long_job_seconds;
    if (announced) print_message("note", "This will take about " + format_duration(total) + '.');
  }
  draw_progress_bar(progress);
}

}  // namespace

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
          .on_progress = show_progress,
          .on_warning = [](std::string_view message) { print_message("warning", message); }};
}

}  // namespace kalta::cli
