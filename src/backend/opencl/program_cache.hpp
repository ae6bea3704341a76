#pragma once

// Compiled programs, kept between processes in KALTA_CACHE_DIR, $XDG_CACHE_HOME/kalta or
// ~/.cache/kalta. The cache only saves time: one that is missing, damaged or read-only is a miss.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace kalta::opencl {

/// The file for `key`; empty if there is no cache.
std::filesystem::path cache_file(std::string_view key);

/// The binary stored under `key`, if it is there and whole. Some drivers crash on one that is not.
std::optional<std::string> load_binary(std::string_view key);

/// Safe against other processes that store or load the same key.
void store_binary(std::string_view key, std::string_view binary);

}  // namespace kalta::opencl
