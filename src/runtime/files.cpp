#include "runtime/files.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

namespace kalta::runtime {
namespace {

/// Returns false, with errno set, if that fails.
bool write_to_disk(const std::string& path, std::span<const std::span<const std::byte>> parts) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "wbxe"),
                                                             &std::fclose);
  if (!file) return false;
  for (const auto part : parts) {
    if (!part.empty() && std::fwrite(part.data(), part.size(), 1, file.get()) != 1) return false;
  }
  return std::fflush(file.get()) == 0 && fsync(fileno(file.get())) == 0;
}

}  // namespace

void replace_file(const std::filesystem::path& path,
                  std::span<const std::span<const std::byte>> parts, Writers writers) {
  const std::string destination = std::filesystem::weakly_canonical(path);
  const std::string draft = destination + ".kalta-draft" +
                            (writers == Writers::one ? "" : std::to_string(std::random_device()()));
  unlink(draft.c_str());
  if (write_to_disk(draft, parts) && std::rename(draft.c_str(), destination.c_str()) == 0) return;
  const int reason = errno;
  unlink(draft.c_str());
  throw std::system_error(reason, std::generic_category());
}

}  // namespace kalta::runtime
