#include "join/schedule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <utility>

#include "kalta/error.hpp"
#include "runtime/arena.hpp"
#include "runtime/parallel.hpp"

namespace kalta::join {
namespace {

using Clock = std::chrono::steady_clock;

/// Progress moves, and a failure costs, a tile at a time.
constexpr double longest_tile_seconds = 0.5;
/// For a device that would only get slower with smaller tiles.
constexpr double outsize_tile_seconds = 8;

class Scheduler {
 public:
  Scheduler(const Plan& plan, Reduction& reduction, std::vector<Tile>& tiles,
            runtime::Monitor& monitor)
      : plan_(plan), reduction_(reduction), tiles_(tiles), monitor_(monitor), queue_(tiles) {
    for (const DeviceShare& share : plan.shares) members_.push_back({share, share.speed});
  }

  Report run() {
    // A failure can return a tile after the other workers have found the queue empty and left.
    while (!queue_.empty() && !scope_.has_failed() && !is_out_of_time()) {
      if (members_.size() == 1 && members_.front().share.device.backend() == Backend::cpu) {
        run_workers(members_.front());
      } else {
        run_on_threads();
      }
    }
    tiles_ = tiles_left();
    plan_.checkpoint.save([&](CheckpointFile& file) { snapshot(file); });
    scope_.rethrow_failure();
    for (const Member& member : members_) {
      report_.devices.push_back({member.share.device.id(), member.cells, member.has_failed});
    }
    return report_;
  }

 private:
  struct Member {
    const DeviceShare& share;
    /// Of one worker, in cells a second.
    double speed;
    double cells = 0;
    bool has_failed = false;
  };

  [[nodiscard]] double elapsed() const {
    return std::chrono::duration<double>(Clock::now() - start_).count();
  }
  [[nodiscard]] bool is_out_of_time() const { return plan_.seconds && elapsed() >= *plan_.seconds; }

  // The loop's own scope must stay innermost, since Ctrl-C may arrive through one of its polls.
  void run_workers(Member& member) noexcept {
    const runtime::StopScope::Entry entry(&scope_);
    try {
      if (member.share.device.backend() != Backend::cpu) return work(member);
      runtime::run_in_arena(member.share.device, member.share.workers, [&] {
        runtime::for_each_piece(member.share.workers, 1,
                                [&](std::int64_t, std::int64_t) { work(member); });
      });
    } catch (...) {
      scope_.fail();
    }
  }

  /// The caller's thread only waits, and speaks to the caller.
  void run_on_threads() {
    std::vector<std::jthread> threads;
    try {
      std::unique_lock lock(mutex_);
      for (Member& member : members_) {
        const bool is_cpu = member.share.device.backend() == Backend::cpu;
        for (int k = 0; !member.has_failed && k < (is_cpu ? 1 : member.share.workers); ++k) {
          threads.emplace_back([this, &member] {
            run_workers(member);
            const std::scoped_lock leaving(mutex_);
            --running_;
            changed_.notify_all();
          });
          ++running_;
        }
      }
      for (bool done = false; !done;) {
        done =
            changed_.wait_for(lock, std::chrono::milliseconds(20), [&] { return running_ == 0; });
        const std::vector<std::string> warnings = std::exchange(warnings_, {});
        lock.unlock();
        for (const std::string& warning : warnings) {
          if (plan_.execution.on_warning) plan_.execution.on_warning(warning);
        }
        monitor_.poll();
        lock.lock();
      }
    } catch (...) {
      scope_.fail();
    }
  }

  void work(Member& member) {
    std::optional<Tile> tile;
    try {
      const std::unique_ptr<TileWorker> worker =
          reduction_.make_worker(member.share, plan_.tuning, reduction_mutex_);
      while ((tile = take(member))) {
        const double began = elapsed();
        const Efforts efforts = worker->search(*tile, monitor_);
        const Tile done = *std::exchange(tile, std::nullopt);
        {
          // A snapshot sees the tile either as left to do, or as committed.
          const std::scoped_lock lock(reduction_mutex_);
          worker->commit(done);
          record(member, done, efforts, elapsed() - began);
        }
        monitor_.advance(done.cells() / plan_.cells);
        plan_.checkpoint.save_if_due([&](CheckpointFile& file) { snapshot(file); });
      }
    } catch (const DeviceError& error) {
      if (!carry_on_without(member, tile, error)) throw;
    }
  }

  /// Towards the end tiles shrink, so that all the workers finish together.
  std::optional<Tile> take(const Member& member) {
    const std::scoped_lock lock(mutex_);
    if (member.has_failed || scope_.has_failed() || is_out_of_time()) return std::nullopt;
    double total_speed = 0;
    for (const Member& one : members_) {
      total_speed += one.has_failed ? 0 : one.speed * one.share.workers;
    }
    // Workers that take turns count as one.
    const bool is_alone =
        total_speed <= member.speed * (member.share.turn ? member.share.workers : 1);
    double seconds = is_alone ? longest_tile_seconds
                              : std::clamp(queue_.cells() / total_speed / 2,
                                           member.share.least_tile_seconds, longest_tile_seconds);
    seconds =
        std::clamp(member.share.least_tile_cells / member.speed, seconds, outsize_tile_seconds);
    double cells = seconds * member.speed;
    if (plan_.seconds) {
      const double side = *plan_.seconds / 8 / member.share.window_seconds;
      cells = std::min({cells, *plan_.seconds / 16 * member.speed, side * side});
    }
    const std::optional<Tile> tile = queue_.take(std::min(cells, plan_.tuning.most_tile_cells),
                                                 member.share.settings.longest_side);
    if (tile) in_hand_.push_back(*tile);
    return tile;
  }

  void let_go(const Tile& tile) { in_hand_.erase(std::ranges::find(in_hand_, tile)); }

  void record(Member& member, const Tile& tile, const Efforts& efforts, double seconds) {
    const std::scoped_lock lock(mutex_);
    let_go(tile);
    // A short tile says little, and a smaller next one would only be slower still.
    const double weight = std::min(seconds / longest_tile_seconds, 1.0) / 2;
    if (seconds > 0) member.speed += weight * (tile.cells() / seconds - member.speed);
    member.cells += tile.cells();
    report_.efforts += efforts;
  }

  std::vector<Tile> tiles_left() {
    const std::scoped_lock lock(mutex_);
    std::vector<Tile> tiles = queue_.tiles();
    tiles.insert(tiles.begin(), in_hand_.begin(), in_hand_.end());
    return tiles;
  }

  void snapshot(CheckpointFile& file) {
    const std::shared_lock lock(reduction_mutex_);
    std::ranges::transform(tiles_left(), std::back_inserter(file.tiles), stored_tile);
    file.words = reduction_.save();
  }

  /// Retires a device and returns its tile. Returns false if it was the last.
  bool carry_on_without(Member& member, const std::optional<Tile>& tile, const DeviceError& error) {
    const std::scoped_lock lock(mutex_);
    if (tile) {
      let_go(*tile);
      queue_.put_back(*tile);
    }
    const bool is_news = !std::exchange(member.has_failed, true);
    if (std::ranges::all_of(members_, &Member::has_failed)) return false;
    if (is_news) {
      warnings_.push_back(fmt::format("{} failed, and the other devices take over its work: {}",
                                      member.share.device.id(), error.what()));
    }
    return true;
  }

  const Plan& plan_;
  Reduction& reduction_;
  std::vector<Tile>& tiles_;
  runtime::Monitor& monitor_;
  /// It keeps the first error, and stops the workers.
  runtime::StopScope scope_;
  Clock::time_point start_ = Clock::now();
  /// It is taken before the other.
  std::shared_mutex reduction_mutex_;

  /// Guards all that follows.
  std::mutex mutex_;
  std::condition_variable changed_;
  TileQueue queue_;
  std::vector<Tile> in_hand_;
  std::vector<Member> members_;
  int running_ = 0;
  std::vector<std::string> warnings_;
  Report report_;
};

}  // namespace

Report search_tiles(const Plan& plan, Reduction& reduction, std::vector<Tile>& tiles,
                    runtime::Monitor& monitor) {
  return Scheduler(plan, reduction, tiles, monitor).run();
}

}  // namespace kalta::join
