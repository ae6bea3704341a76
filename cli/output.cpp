#include "output.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <utility>

#include "interrupt.hpp"
#include "kalta/error.hpp"
#include "progress_bar.hpp"

namespace kalta::cli {
namespace {

// Those of the file that is being replaced, or else those that a new file would get.
mode_t permissions_for(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) == 0) return status.st_mode & ACCESSPERMS;
  const mode_t mask = umask(0);
  umask(mask);
  return DEFFILEMODE & ~mask;
}

}  // namespace

Output::Output(std::string path) : path_(std::move(path)) {
  struct stat status {};
  if (path_.empty()) throw InvalidArgument("the output has no name; use a file name or -");
  if (path_ == "-" || path_ == "/dev/stdout") {
    descriptor_ = dup(STDOUT_FILENO);
    if (fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode)) size_before_ = status.st_size;
  } else if (stat(path_.c_str(), &status) != 0) {
    if (errno == ENOENT) open_beside_destination();
  } else if (!S_ISREG(status.st_mode)) {
    descriptor_ = open(path_.c_str(), O_WRONLY);
  } else if (access(path_.c_str(), W_OK) == 0) {
    open_beside_destination();
  }
  if (descriptor_ < 0) throw InvalidArgument(failure());
}

Output::~Output() {
  // What another writer has added since is not ours to remove.
  struct stat status {};
  if (size_before_ >= 0 && fstat(descriptor_, &status) == 0 &&
      status.st_size == size_before_ + written_ && ftruncate(descriptor_, size_before_) == 0) {
    lseek(descriptor_, size_before_, SEEK_SET);
  }
  if (descriptor_ >= 0) close(descriptor_);
  if (temporary_.empty()) return;
  unlink(temporary_.c_str());
  keep_on_interrupt(temporary_.c_str());
}

void Output::open_beside_destination() {
  // Following links replaces the file that a link names, and keeps the link.
  const auto destination = std::filesystem::weakly_canonical(path_);
  destination_ = destination;
  temporary_ = destination.parent_path() / ".kalta-XXXXXX";
  descriptor_ = mkstemp(temporary_.data());
  if (descriptor_ < 0) return;
  remove_on_interrupt(temporary_.c_str());
  fchmod(descriptor_, permissions_for(destination_));
}

void Output::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) throw Error(failure());
    if (written <= 0) continue;
    bytes.remove_prefix(written);
    written_ += written;
  }
}

void Output::commit() {
  if (close(std::exchange(descriptor_, -1)) != 0) throw Error(failure());
  if (temporary_.empty()) return;
  if (std::rename(temporary_.c_str(), destination_.c_str()) != 0) throw Error(failure());
  keep_on_interrupt(temporary_.c_str());
  temporary_.clear();
}

std::string Output::failure() const {
  const char* reason = std::strerror(errno);
  return fmt::format("cannot write {}: {}", path_ == "-" ? "standard output" : path_, reason);
}

void refuse_to_overwrite(const std::vector<std::string>& inputs, const std::string& output) {
  namespace fs = std::filesystem;
  std::error_code absent;
  if (output == "-" || !fs::is_regular_file(output, absent)) return;
  for (const std::string& input : inputs) {
    // All that is in a folder is read.
    for (fs::path place = fs::canonical(output, absent); place.has_relative_path();
         place = place.parent_path()) {
      if (fs::equivalent(input == "-" ? "/dev/stdin" : input, place, absent))
        throw InvalidArgument(
            fmt::format("the output {} is also an input; use another name", output));
    }
  }
}

void check_side_output(const std::string& option, const std::optional<std::string>& path,
                       const std::vector<std::string>& inputs, const std::string& other_option,
                       const std::optional<std::string>& other_output) {
  if (!path) return;
  if (path == "-") throw InvalidArgument(option + " is standard output; use a file name");
  refuse_to_overwrite(inputs, *path);
  const auto place_of = [](const std::string& name) {
    return name.empty() ? "" : std::filesystem::weakly_canonical(std::filesystem::absolute(name));
  };
  if (other_output && place_of(*path) == place_of(*other_output))
    throw InvalidArgument(option + " and " + other_option + " name the same file; use two");
}

void print(std::string_view text) {
  Output output("-");
  output.write(text);
  output.commit();
}

void print_message(std::string_view label, std::string_view message) {
  erase_progress_bar();
  std::fputs(fmt::format("{}: {}\n", label, printable(message)).c_str(), stderr);
}

std::string csv_cell(std::string_view text) {
  std::string cell = text.find_first_of("=+-@\t\r") == 0 ? "'" : "";
  if (text.find_first_of("\",;\t\r\n") == std::string_view::npos) return cell.append(text);
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return '"' + cell + '"';
}

std::string printable(std::string_view text) {
  std::string result(text);
  std::replace_if(
      result.begin(), result.end(), [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  return result;
}

}  // namespace kalta::cli
