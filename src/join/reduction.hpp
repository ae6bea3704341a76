#pragma once

// What a join keeps of its pairs. A reduction gets threads, GPUs, several devices and checkpoints
// from `run`.

#include <cstdint>
#include <functional>
#include <memory>
#include <shared_mutex>
#include <span>
#include <string>
#include <vector>

#include "join/device_share.hpp"
#include "join/sweeps.hpp"
#include "join/tiles.hpp"

namespace kalta::join {

/// One thread's means to search tiles on its device.
class TileWorker {
 public:
  virtual ~TileWorker() = default;

  /// It may be broken off, so it changes the reduction only in ways that can be repeated.
  virtual Efforts search(const Tile& tile, runtime::Monitor& monitor) = 0;

  /// Takes in the rest of what the last search found. It is called exactly once for each tile of a
  /// job, with the reduction locked, and must not throw.
  virtual void commit(const Tile& /*tile*/) {}
};

/// What a reduction has for a way of its own through the pairs, on the CPU.
struct Shortcut {
  /// Those left. It replaces them as it goes, and then calls `save_if_due`.
  std::vector<Tile>& tiles;
  std::function<void()> save_if_due;
  const Tuning& tuning;
  runtime::Monitor& monitor;
  bool has_checkpoint;
};

class Reduction {
 public:
  virtual ~Reduction() = default;

  [[nodiscard]] virtual Demands demands() const = 0;
  /// What tells its checkpoints from those of other reductions of the same request.
  [[nodiscard]] virtual std::vector<std::int64_t> identity() const = 0;
  [[nodiscard]] virtual std::vector<Tile> first_tiles(const Tile& whole) const { return {whole}; }

  /// Makes the state from which a new job starts. `on_host` is for joins of its own.
  virtual void start(const Execution& on_host, runtime::Monitor& monitor) = 0;
  /// Its state, in words that depend on no device.
  [[nodiscard]] virtual std::vector<std::int64_t> save() const = 0;
  /// In place of `start`. Returns false if the words cannot be those of this job.
  [[nodiscard]] virtual bool restore(std::span<const std::int64_t> words,
                                     runtime::Monitor& monitor) = 0;

  virtual void take_shortcut(const Shortcut& /*shortcut*/) {}

  /// Grades the windows, and returns the reach that the grades hold for.
  virtual Reach grade(Reach tallest) { return tallest; }

  /// `mutex` guards the state.
  [[nodiscard]] virtual std::unique_ptr<TileWorker> make_worker(const DeviceShare& share,
                                                                const Tuning& tuning,
                                                                std::shared_mutex& mutex) = 0;
};

struct Report {
  struct Share {
    std::string device;
    double cells = 0;
    bool has_failed = false;
  };

  Efforts efforts{};
  std::vector<Share> devices;
  /// Of the whole call, the part that the search took.
  double search_seconds = 0;
  /// The share of the pairs that was searched.
  double completed = 1;

  /// The ids of those that did not fail, as a list.
  [[nodiscard]] std::string working_devices() const;
};

/// Takes a reduction through the pairs of a join, with the request's time budget and checkpoint.
/// Call it in an arena. It advances `monitor` by 1.
Report run(const Request& request, const Join& join, Reduction& reduction,
           const Execution& execution, const Tuning& tuning, runtime::Monitor& monitor);

}  // namespace kalta::join
