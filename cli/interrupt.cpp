#include "interrupt.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>

#include "progress_bar.hpp"

namespace kalta::cli {
namespace {

std::atomic<const char*> unfinished_file = nullptr;

void clean_up_and_die(int signal) {
  if (const char* path = unfinished_file) unlink(path);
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

void remove_on_interrupt(const char* path) { unfinished_file = path; }

}  // namespace kalta::cli
