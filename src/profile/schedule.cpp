#include "profile/schedule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <utility>

#include "backend/cpu/arena.hpp"
#include "backend/cpu/parallel.hpp"
#include "kalta/error.hpp"
#include "profile/tile_worker.hpp"

namespace kalta::profile {
namespace {

using Clock = std::chrono::steady_clock;

/// Progress moves, and a failure costs, a tile at a time.
constexpr double longest_tile_seconds = 0.5;
/// For a device that would only get slower with smaller tiles.
constexpr double outsize_tile_seconds = 8;
/// The time between checkpoints doubles from the first of these to the second.
constexpr double first_checkpoint_seconds = 1;
constexpr double longest_checkpoint_seconds = 30;

class Scheduler {
 public:
  Scheduler(const Plan& plan, State& state, detail::Monitor& monitor)
      : plan_(plan), state_(state), monitor_(monitor), queue_(state.tiles) {
    for (const Crew& crew : plan.crews) members_.push_back({crew, crew.speed});
  }

  Report run() {
    const double done = whole_tile(plan_.join).cells() - queue_.cells();
    monitor_.advance(std::max(done, 0.0));
    // A failure can return a tile after the other workers have found the queue empty and left.
    while (!queue_.empty() && !error_ && !is_out_of_time()) {
      if (members_.size() == 1 && members_.front().crew.device.backend() == Backend::cpu) {
        run_on_cpu(members_.front());
      } else {
        run_on_threads();
      }
    }
    state_.tiles = tiles_left();
    save_checkpoint(state_.tiles);
    if (error_) std::rethrow_exception(error_);
    for (const Member& member : members_) {
      report_.devices.push_back({member.crew.device.id(), member.cells, member.has_failed});
    }
    return report_;
  }

 private:
  struct Member {
    const Crew& crew;
    /// Of one worker, in cells a second.
    double speed;
    double cells = 0;
    bool has_failed = false;
  };

  [[nodiscard]] double elapsed() const {
    return std::chrono::duration<double>(Clock::now() - start_).count();
  }
  [[nodiscard]] bool is_out_of_time() const { return plan_.seconds && elapsed() >= *plan_.seconds; }

  void run_on_cpu(Member& member) noexcept {
    try {
      cpu::run_in_arena(member.crew.device, member.crew.workers, [&] {
        cpu::for_each_piece(member.crew.workers, 1,
                            [&](std::int64_t, std::int64_t) { work(member); });
      });
    } catch (...) {
      abandon();
    }
  }

  /// The caller's thread only waits, and speaks to the caller.
  void run_on_threads() {
    std::vector<std::jthread> threads;
    try {
      std::unique_lock lock(mutex_);
      for (Member& member : members_) {
        const bool is_cpu = member.crew.device.backend() == Backend::cpu;
        for (int k = 0; !member.has_failed && k < (is_cpu ? 1 : member.crew.workers); ++k) {
          threads.emplace_back([this, &member, is_cpu] {
            is_cpu ? run_on_cpu(member) : work(member);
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
      abandon();
    }
  }

  void work(Member& member) noexcept {
    std::optional<Tile> tile;
    try {
      TileWorker worker(plan_.join, member.crew, plan_.tuning, state_.nearest, nearest_mutex_);
      while ((tile = take(member))) {
        const double began = elapsed();
        const Efforts efforts = worker.search(*tile, monitor_);
        const Tile done = *std::exchange(tile, std::nullopt);
        record(member, done, efforts, elapsed() - began);
        monitor_.advance(done.cells());
        save_checkpoint_if_due();
      }
    } catch (const DeviceError& error) {
      if (!carry_on_without(member, tile, error)) abandon();
    } catch (...) {
      abandon();
    }
  }

  /// Towards the end tiles shrink, so that all the workers finish together.
  std::optional<Tile> take(const Member& member) {
    const std::scoped_lock lock(mutex_);
    if (member.has_failed || error_ || is_out_of_time()) return std::nullopt;
    double total_speed = 0;
    for (const Member& one : members_) {
      total_speed += one.has_failed ? 0 : one.speed * one.crew.workers;
    }
    const bool is_alone = total_speed <= member.speed;
    double seconds = is_alone ? longest_tile_seconds
                              : std::clamp(queue_.cells() / total_speed / 2,
                                           member.crew.least_tile_seconds, longest_tile_seconds);
    seconds =
        std::clamp(member.crew.least_tile_cells / member.speed, seconds, outsize_tile_seconds);
    if (plan_.seconds) seconds = std::min(seconds, *plan_.seconds / 16);
    const std::optional<Tile> tile =
        queue_.take(std::min(seconds * member.speed, plan_.tuning.most_tile_cells),
                    member.crew.settings.longest_side);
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
    for (std::size_t grade = 0; grade < efforts.size(); ++grade) {
      report_.efforts.at(grade) += efforts.at(grade);
    }
  }

  std::vector<Tile> tiles_left() {
    const std::scoped_lock lock(mutex_);
    std::vector<Tile> tiles = queue_.tiles();
    tiles.insert(tiles.begin(), in_hand_.begin(), in_hand_.end());
    return tiles;
  }

  /// A tile that merges after `tiles` was listed is searched again, which does no harm.
  void save_checkpoint(const std::vector<Tile>& tiles) {
    if (plan_.checkpoint == nullptr) return;
    std::shared_lock lock(nearest_mutex_);
    const CheckpointFile snapshot = plan_.checkpoint->snapshot(tiles, state_.nearest);
    lock.unlock();
    plan_.checkpoint->save(snapshot);
  }

  void save_checkpoint_if_due() {
    if (plan_.checkpoint == nullptr) return;
    const std::unique_lock lock(checkpoint_mutex_, std::try_to_lock);
    if (!lock || elapsed() < checkpoint_due_) return;
    save_checkpoint(tiles_left());
    checkpoint_due_ = elapsed() + std::min(elapsed(), longest_checkpoint_seconds);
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
                                      member.crew.device.id(), error.what()));
    }
    return true;
  }

  /// Keeps the exception in flight for the caller, if it is the first, and stops the workers.
  void abandon() {
    const std::scoped_lock lock(mutex_);
    if (!error_) error_ = std::current_exception();
    monitor_.abandon();
  }

  const Plan& plan_;
  State& state_;
  detail::Monitor& monitor_;
  Clock::time_point start_ = Clock::now();
  /// Guards `state_.nearest`.
  std::shared_mutex nearest_mutex_;

  std::mutex checkpoint_mutex_;
  double checkpoint_due_ = first_checkpoint_seconds;

  /// Guards all that follows.
  std::mutex mutex_;
  std::condition_variable changed_;
  TileQueue queue_;
  std::vector<Tile> in_hand_;
  std::vector<Member> members_;
  int running_ = 0;
  std::vector<std::string> warnings_;
  std::exception_ptr error_;
  Report report_;
};

}  // namespace

Report search_tiles(const Plan& plan, State& state, detail::Monitor& monitor) {
  return Scheduler(plan, state, monitor).run();
}

}  // namespace kalta::profile
