#include "interrupt.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>

#include "progress_bar.hpp"

namespace kalta::cli {
namespace {

std::array<std::atomic<const char*>, 2> unfinished_files{};

void replace_unfinished(const char* old, const char* path) {
  const auto place = std::find(unfinished_files.begin(), unfinished_files.end(), old);
  if (place != unfinished_files.end()) *place = path;
}

void clean_up_and_die(int signal) {
  for (const char* path : unfinished_files) {
    if (path != nullptr) unlink(path);
  }
  erase_progress_bar();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void handle_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    // What the parent chose to ignore, as nohup does, stays ignored.
    if (std::signal(signal, clean_up_and_die) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  // A write past the file size limit then fails like a write to a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
}

void remove_on_interrupt(const char* path) { replace_unfinished(nullptr, path); }

void keep_on_interrupt(const char* path) { replace_unfinished(path, nullptr); }

}  // namespace kalta::cli
