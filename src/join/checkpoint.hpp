#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <span>

#include "join/checkpoint_file.hpp"
#include "join/tiles.hpp"

namespace kalta::join {

/// Keeps a job's state in the file that its request names. Without one, it does nothing.
class Checkpoint {
 public:
  /// Fills in the tiles and words of a file.
  using Snapshot = std::function<void(CheckpointFile& file)>;

  /// `identity` is whatever else decides the job's result.
  Checkpoint(const Request& request, std::span<const std::int64_t> identity);

  /// The file, if it holds a state. Where there is no file, writes one at once. Throws
  /// InvalidArgument, and leaves the file alone, if it is damaged, foreign or cannot be written.
  [[nodiscard]] std::optional<CheckpointFile> resume() const;

  /// For a file whose words do not fit the job.
  [[noreturn]] void refuse_as_impossible() const;

  /// Throws Error, with the earlier file intact.
  void save(const Snapshot& snapshot) const;
  /// Any thread may call it.
  void save_if_due(const Snapshot& snapshot);

  /// Runs `work`, and saves however that ends.
  void save_after(const std::function<void()>& work, const Snapshot& snapshot) const;

 private:
  using Clock = std::chrono::steady_clock;

  CheckpointPath path_;
  Fingerprint job_{};
  std::mutex mutex_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point due_ = start_ + std::chrono::seconds(1);
};

/// Some words, and then the bits of some numbers.
std::vector<std::int64_t> as_words(std::vector<std::int64_t> head, std::span<const double> numbers);
std::vector<double> as_numbers(std::span<const std::int64_t> words);

CheckpointFile::StoredTile stored_tile(const Tile& tile);

/// Nothing if it is no tile of this join.
std::optional<Tile> restored_tile(const Join& join, const CheckpointFile::StoredTile& stored);

}  // namespace kalta::join
