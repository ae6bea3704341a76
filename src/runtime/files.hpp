#pragma once

#include <cstddef>
#include <filesystem>
#include <span>

namespace kalta::runtime {

enum class Writers {
  /// Its draft is NAME.kalta-draft, so that those of killed jobs do not pile up.
  one,
  /// Each has a draft of its own.
  several
};

/// Replaces a file with these parts, at once or not at all. Throws std::system_error.
void replace_file(const std::filesystem::path& path,
                  std::span<const std::span<const std::byte>> parts, Writers writers);

}  // namespace kalta::runtime
