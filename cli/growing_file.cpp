#include "growing_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>

#include "kalta/error.hpp"
#include "output.hpp"

namespace kalta::cli {
namespace {

// A reader that has gone, such as `head -1`, would otherwise be noticed only at the next event.
void pause_unless_unheard() {
  constexpr int milliseconds = 100;
  pollfd output{.fd = STDOUT_FILENO};
  if (poll(&output, 1, milliseconds) <= 0) return;
  std::raise(SIGPIPE);
  throw Error("cannot write standard output: it was closed");
}

}  // namespace

GrowingFile::GrowingFile(std::string path, bool follow)
    : path_(std::move(path)), follow_(follow), buffer_(std::size_t{1} << 20, '\0') {
  open_path();
  struct stat status {};
  follow_ = follow_ && path_ != "-" && fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode);
}

GrowingFile::~GrowingFile() { close(descriptor_); }

void GrowingFile::open_path() {
  const int opened = path_ == "-" ? dup(STDIN_FILENO) : open(path_.c_str(), O_RDONLY);
  if (opened < 0) throw InvalidArgument(fmt::format("{}: {}", name(), std::strerror(errno)));
  if (const int old = std::exchange(descriptor_, opened); old >= 0) close(old);
}

bool GrowingFile::was_replaced() const {
  struct stat held {};
  struct stat named {};
  return fstat(descriptor_, &held) == 0 && stat(path_.c_str(), &named) == 0 &&
         (held.st_ino != named.st_ino || named.st_size < lseek(descriptor_, 0, SEEK_CUR));
}

std::string_view GrowingFile::read() {
  for (;;) {
    // Asking first leaves no moment in which the old file's last rows could be missed.
    const bool is_stale = follow_ && was_replaced();
    const auto size = ::read(descriptor_, buffer_.data(), buffer_.size());
    if (size < 0 && errno == EINTR) continue;
    if (size < 0) throw InvalidArgument(fmt::format("{}: {}", name(), std::strerror(errno)));
    if (size > 0 || !follow_) return {buffer_.data(), static_cast<std::size_t>(size)};
    if (is_stale) {
      print_message("note", "The file was replaced. It is read from its start, and rows count on.");
      open_path();
    } else {
      pause_unless_unheard();
    }
  }
}

}  // namespace kalta::cli
