#include "watch/growing_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>

#include "kalta/error.hpp"

namespace kalta::cli {

bool wait_briefly(int descriptor) {
  constexpr int milliseconds = 100;
  std::array<pollfd, 2> watched{{{.fd = STDOUT_FILENO}, {.fd = descriptor, .events = POLLIN}}};
  if (poll(watched.data(), watched.size(), milliseconds) <= 0) return false;
  if (watched[0].revents == 0) return true;
  std::raise(SIGPIPE);
  throw Error("cannot write standard output: it was closed");
}

GrowingFile::GrowingFile(std::string path, bool follow)
    : path_(std::move(path)), follow_(follow), buffer_(std::size_t{1} << 20, '\0') {
  if (!open_path()) throw InvalidArgument(fmt::format("{}: {}", name(), std::strerror(errno)));
  struct stat status {};
  follow_ = follow_ && path_ != "-" && fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode);
}

GrowingFile::~GrowingFile() { close(descriptor_); }

bool GrowingFile::open_path() {
  const int opened = path_ == "-" ? dup(STDIN_FILENO) : open(path_.c_str(), O_RDONLY);
  if (opened < 0) return false;
  if (const int old = std::exchange(descriptor_, opened); old >= 0) close(old);
  return true;
}

bool GrowingFile::was_replaced() const {
  struct stat held {};
  struct stat named {};
  return fstat(descriptor_, &held) == 0 && stat(path_.c_str(), &named) == 0 &&
         (held.st_ino != named.st_ino || named.st_size < lseek(descriptor_, 0, SEEK_CUR));
}

std::optional<std::string_view> GrowingFile::read() {
  if (!wait_briefly(descriptor_)) return std::nullopt;
  // Asking first leaves no moment in which the old file's last rows could be missed.
  const bool is_stale = follow_ && was_replaced();
  const auto size = ::read(descriptor_, buffer_.data(), buffer_.size());
  if (size < 0 && errno != EINTR && errno != EAGAIN)
    throw InvalidArgument(fmt::format("{}: {}", name(), std::strerror(errno)));
  if (size > 0 || (size == 0 && !follow_)) return std::string_view(buffer_.data(), size);
  is_new_ = is_stale && open_path();
  if (!is_new_) wait_briefly();
  return std::nullopt;
}

bool GrowingFile::has_started_again() { return std::exchange(is_new_, false); }

std::string GrowingFile::bytes_at(std::int64_t offset, std::size_t count) const {
  std::string bytes(count, '\0');
  bytes.resize(std::max<ssize_t>(pread(descriptor_, bytes.data(), count, offset), 0));
  return bytes;
}

void GrowingFile::seek(std::int64_t offset) { lseek(descriptor_, offset, SEEK_SET); }

}  // namespace kalta::cli
