#pragma once

// The checkpoint format, which docs/checkpoints.md specifies.

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "profile/request.hpp"

namespace kalta::profile {

/// A hash of all that decides a job's result.
using Fingerprint = std::array<std::uint64_t, 2>;

Fingerprint fingerprint(const Request& request);

/// Positions count windows from 0. Both lists are empty until a job has something to keep.
struct CheckpointFile {
  /// The first and end row, the first and end column, and 1 for a triangle.
  using StoredTile = std::array<std::int64_t, 5>;

  Fingerprint job{};
  std::vector<StoredTile> tiles;
  /// For each direction and window, `k` seeds and then `k` neighbours found; -1 for none.
  std::vector<std::int64_t> neighbours;
};

/// Returns nothing if there is no such file. Throws InvalidArgument if it is not a whole checkpoint
/// of this job.
std::optional<CheckpointFile> read_checkpoint(const std::filesystem::path& path, Fingerprint job);

/// Replaces the file at once or not at all. Throws std::system_error.
void write_checkpoint(const std::filesystem::path& path, const CheckpointFile& content);

[[noreturn]] void refuse_checkpoint(const std::filesystem::path& path, std::string_view fault);

}  // namespace kalta::profile
