#include "watch/state_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "kalta/error.hpp"

// A state is a line with its name and version, then two fields: the command's own, and their
// fingerprint; and then the watch as the library saves it. A field is its length, a line feed and
// its bytes, and a list is a field of fields.
namespace kalta::cli {
namespace {

constexpr std::string_view state_name = "KALTA-WATCH-STATE ";
constexpr std::string_view state_version = "1\n";

std::string packed(const std::vector<std::string>& fields) {
  std::string bytes;
  for (const std::string& field : fields)
    bytes.append(std::to_string(field.size())).append("\n").append(field);
  return bytes;
}

std::optional<std::string> take_field(std::string_view& bytes) {
  std::size_t size = 0;
  const auto [stop, error] = std::from_chars(bytes.data(), bytes.data() + bytes.size(), size);
  const std::string_view rest = bytes.substr(stop - bytes.data());
  if (error != std::errc{} || !rest.starts_with('\n') || size >= rest.size()) return std::nullopt;
  bytes = rest.substr(1 + size);
  return std::string(rest.substr(1, size));
}

std::vector<std::string> unpacked(std::string_view bytes) {
  std::vector<std::string> fields;
  while (std::optional<std::string> field = take_field(bytes)) fields.push_back(std::move(*field));
  return fields;
}

}  // namespace

std::string fingerprint(std::string_view bytes) {
  return fmt::format("{:016x}", XXH3_64bits(bytes.data(), bytes.size()));
}

StateFile::StateFile(std::string path) : path_(std::move(path)) {
  if (path_.empty() || path_ == "-") throw InvalidArgument("--state needs the name of a file");
  std::error_code absent;
  path_ = std::filesystem::weakly_canonical(path_, absent);
  if (std::filesystem::exists(path_, absent) && !std::filesystem::is_regular_file(path_, absent))
    throw InvalidArgument(fmt::format("--state is {}, which is no regular file", path_));
  lock_ = open((path_ + ".lock").c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0600);
  if (lock_ < 0)
    throw InvalidArgument(fmt::format("cannot write {}: {}", path_, std::strerror(errno)));
  if (flock(lock_, LOCK_EX | LOCK_NB) == 0) return;
  close(lock_);
  throw InvalidArgument(
      fmt::format("another watch is using {}; give each a state of its own", path_));
}

StateFile::~StateFile() {
  unlink((path_ + ".lock").c_str());
  close(lock_);
}

std::optional<WatchState> StateFile::read() const {
  std::error_code absent;
  if (!std::filesystem::exists(path_, absent)) return std::nullopt;
  const auto refuse = [&](std::string_view why) {
    throw InvalidArgument(fmt::format(
        "{} {}, and was left as it is; name another file, or remove it to start anew", path_, why));
  };
  std::ifstream file(path_, std::ios::binary);
  std::string bytes(state_name.size(), '\0');
  if (!file) refuse("cannot be read");
  if (!file.read(bytes.data(), std::ssize(bytes)) || bytes != state_name)
    refuse("is no state of a watch");
  bytes.resize(std::filesystem::file_size(path_) - state_name.size());
  file.read(bytes.data(), std::ssize(bytes));
  if (!bytes.starts_with(state_version)) refuse("is damaged, or was saved by a later Kalta");
  std::string_view rest = std::string_view(bytes).substr(state_version.size());
  const std::optional<std::string> own = take_field(rest);
  if (!own || take_field(rest) != fingerprint(*own) || unpacked(*own).size() != 3)
    refuse("is damaged");
  const std::vector<std::string> fields = unpacked(*own);
  bytes.erase(0, bytes.size() - rest.size());
  return WatchState{fields[0], unpacked(fields[1]), unpacked(fields[2]), std::move(bytes)};
}

// The temporary file has one name, so that kills leave no more than one behind.
void StateFile::write(const WatchState& state) const {
  const std::string own =
      packed({state.settings, packed(state.position), packed(state.undelivered)});
  const std::string start =
      fmt::format("{}{}{}", state_name, state_version, packed({own, fingerprint(own)}));
  const std::string temporary = path_ + ".tmp";
  unlink(temporary.c_str());
  std::FILE* file =
      fdopen(open(temporary.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600), "wb");
  bool is_written = file != nullptr;
  for (const std::string* part : {&start, &state.watch})
    is_written = is_written && std::fwrite(part->data(), 1, part->size(), file) == part->size();
  is_written = is_written && std::fflush(file) == 0 && fsync(fileno(file)) == 0 &&
               std::rename(temporary.c_str(), path_.c_str()) == 0;
  const std::string cause = std::strerror(errno);
  if (file != nullptr) std::fclose(file);
  if (is_written) return;
  unlink(temporary.c_str());
  throw Error(fmt::format("cannot write {}: {}", path_, cause));
}

}  // namespace kalta::cli
