#include "compute.hpp"

#include <fmt/core.h>

#include <cmath>

#include "kalta/timeline.hpp"
#include "output.hpp"
#include "progress_bar.hpp"

namespace kalta::cli {
namespace {

/// Tells the user how long a long job will take, terminal or not. A job of several stages changes
/// its pace, so it waits for two seconds in a row that forecast the same.
class Announcer {
 public:
  void operator()(const Progress& progress) {
    constexpr double long_job_seconds = 15;
    const double interval = progress.elapsed_seconds - last_.elapsed_seconds;
    if (has_announced_ || interval < 1) return;
    const double left = (1 - progress.fraction) * interval / (progress.fraction - last_.fraction);
    const double total = progress.elapsed_seconds + left;
    has_announced_ = left >= long_job_seconds && std::abs(last_total_ / total - 1) < 0.2;
    if (has_announced_)
      print_message("note", "This will take about " +
                                format_duration(std::chrono::duration<double>(total)) + '.');
    last_ = progress;
    last_total_ = total;
  }

 private:
  Progress last_;
  double last_total_ = 0;
  bool has_announced_ = false;
};

void show_progress(const Progress& progress) {
  static Announcer announce;
  announce(progress);
  draw_progress_bar(progress);
}

}  // namespace

void ComputeOptions::declare(Arguments& arguments) {
  arguments.option("--device", "ID", device_,
                   "auto, cpu, cuda:0, opencl:0, ... (default: KALTA_DEVICE, or auto)");
  arguments.option("--threads", "N", threads_, "The most CPU threads to use (default: all)");
  arguments.option(
      "--memory-budget", "GB", memory_budget_,
      "The most memory to hold on each GPU (default: KALTA_MEMORY_BUDGET_GB, or what is free)");
}

Execution ComputeOptions::execution() const {
  if (threads_ < 0) {
    throw InvalidArgument(
        fmt::format("--threads is {}; use a positive number, or 0 for all", threads_));
  }
  if (memory_budget_) {
    if (!(*memory_budget_ >= 0 && std::isfinite(*memory_budget_))) {
      throw InvalidArgument(fmt::format(
          "--memory-budget is {}; use gigabytes, such as 1.5, or 0 for no limit", *memory_budget_));
    }
    set_memory_budget_gb(*memory_budget_);
  }
  return {.device = device_ ? Device(*device_) : Device(),
          .threads = threads_,
          .on_progress = show_progress,
          .on_warning = [](std::string_view message) { print_message("warning", message); }};
}

void CheckpointOption::declare(Arguments& arguments) {
  arguments.option("--checkpoint", "PATH", path_,
                   "Keep the job's state in this file, and resume from it");
}

std::filesystem::path CheckpointOption::path_beside(const std::string& output) const {
  if (!path_) return {};
  const auto resolved = [](const std::string& name) {
    std::error_code unreadable;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(name), unreadable);
  };
  if (path_->empty() || path_ == "-")
    throw InvalidArgument("--checkpoint needs the name of a file");
  if (output != "-" && resolved(*path_) == resolved(output)) {
    throw InvalidArgument("--checkpoint and --output name the same file; use two names");
  }
  return *path_;
}

}  // namespace kalta::cli
