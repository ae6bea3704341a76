#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "core/monitor.hpp"
#include "profile/checkpoint_file.hpp"
#include "profile/state.hpp"

namespace kalta::profile {

/// Keeps a job's state in a file. It stores positions alone and measures them again, so a file
/// depends on neither the device nor the way that keys are encoded.
class Checkpoint {
 public:
  /// `join` must outlive it.
  Checkpoint(const Request& request, const Join& join);

  /// The state in the file, if it holds one. Where there is no file, writes one at once. Throws
  /// InvalidArgument, and leaves the file alone, if it is damaged, foreign or cannot be written.
  std::optional<State> resume(detail::Monitor& monitor) const;

  /// A copy for `save`. Every tile that is not in `tiles_left` must have been merged.
  [[nodiscard]] CheckpointFile snapshot(std::span<const Tile> tiles_left,
                                        std::span<const Nearest> nearest) const;
  /// Throws Error, with the earlier file intact.
  void save(const CheckpointFile& snapshot) const;

 private:
  [[nodiscard]] Tile restore(const CheckpointFile::StoredTile& stored) const;
  [[nodiscard]] Nearest restore(const Direction& direction, std::span<const std::int64_t> stored,
                                detail::Monitor& monitor) const;

  std::filesystem::path path_;
  Fingerprint job_;
  const Join& join_;
};

}  // namespace kalta::profile
