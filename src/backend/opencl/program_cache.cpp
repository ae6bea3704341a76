#include "backend/opencl/program_cache.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <functional>
#include <sstream>

#include "runtime/files.hpp"

namespace kalta::opencl {
namespace {

namespace fs = std::filesystem;

// A file holds this header line, the whole key, then the binary. The key is there so that two keys
// with one hash cannot be mistaken for each other.
std::string header(std::string_view key, std::string_view binary) {
  constexpr int format_version = 1;
  return fmt::format("kalta-opencl-program {} {} {} {:016x}\n", format_version, key.size(),
                     binary.size(), std::hash<std::string_view>()(binary));
}

fs::path cache_directory() {
  if (const char* chosen = std::getenv("KALTA_CACHE_DIR")) return chosen;
  if (const char* base = std::getenv("XDG_CACHE_HOME"); base != nullptr && *base == '/') {
    return fs::path(base) / "kalta";
  }
  if (const char* home = std::getenv("HOME"); home != nullptr && *home == '/') {
    return fs::path(home) / ".cache" / "kalta";
  }
  return {};
}

}  // namespace

fs::path cache_file(std::string_view key) {
  const fs::path directory = cache_directory();
  if (directory.empty()) return {};
  return directory / "opencl" / fmt::format("{:016x}.bin", std::hash<std::string_view>()(key));
}

std::optional<std::string> load_binary(std::string_view key) {
  std::ostringstream stream;
  stream << std::ifstream(cache_file(key), std::ios::binary).rdbuf();
  const std::string_view content = stream.view();
  const std::size_t key_start = content.find('\n') + 1;
  if (content.substr(key_start, key.size()) != key) return std::nullopt;
  const std::string_view binary = content.substr(key_start + key.size());
  if (content.substr(0, key_start) != header(key, binary)) return std::nullopt;
  return std::string(binary);
}

void store_binary(std::string_view key, std::string_view binary) {
  const fs::path file = cache_file(key);
  if (file.empty() || binary.empty()) return;
  const std::string content = header(key, binary).append(key).append(binary);
  const std::span<const std::byte> bytes = std::as_bytes(std::span(content));
  try {
    fs::create_directories(file.parent_path());
    runtime::replace_file(file, {&bytes, 1}, runtime::Writers::several);
  } catch (const std::system_error&) {
    // Without a cache the program is only built again.
  }
}

}  // namespace kalta::opencl
