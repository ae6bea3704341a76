#pragma once

// The checkpoint format, which docs/checkpoints.md specifies.

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "join/request.hpp"

namespace kalta::join {

/// A hash of all that decides a job's result.
using Fingerprint = std::array<std::uint64_t, 2>;

Fingerprint fingerprint(const Request& request, std::span<const std::int64_t> identity = {});

struct CheckpointPath {
  /// The name that messages give.
  std::string_view operation;
  std::filesystem::path file;

  [[noreturn]] void refuse(std::string_view fault) const;
};

/// Positions count windows from 0. Both lists are empty until a job has something to keep.
struct CheckpointFile {
  /// The first and end row, the first and end column, and 1 for a triangle.
  using StoredTile = std::array<std::int64_t, 5>;

  Fingerprint job{};
  std::vector<StoredTile> tiles;
  /// What the reduction or operation has found so far.
  std::vector<std::int64_t> words;
};

/// Returns nothing if there is no such file. Throws InvalidArgument if it is not a whole checkpoint
/// of this job.
std::optional<CheckpointFile> read_checkpoint(const CheckpointPath& path, Fingerprint job);

/// Replaces the file at once or not at all. Throws std::system_error.
void write_checkpoint(const std::filesystem::path& path, const CheckpointFile& content);

}  // namespace kalta::join
