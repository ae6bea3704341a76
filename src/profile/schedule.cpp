#include "profile/schedule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <shared_mutex>
#include <thread>

#include "backend/cpu/arena.hpp"
#include "backend/cpu/parallel.hpp"
#include "backend/cpu/profile/searcher.hpp"
#include "kalta/error.hpp"
#include "profile/gpu_searcher.hpp"
#include "profile/tiles.hpp"

namespace kalta::profile {
namespace {

using Clock = std::chrono::steady_clock;

/// Progress moves, and a failure costs, a tile at a time.
constexpr double longest_tile_seconds = 0.5;

class Scheduler {
 public:
  Scheduler(const Join& join, const std::vector<Crew>& crews, const Tuning& tuning,
            Nearest& nearest, const Execution& execution, detail::Monitor& monitor)
      : join_(join),
        tuning_(tuning),
        nearest_(nearest),
        execution_(execution),
        monitor_(monitor),
        queue_(whole_tile(join)) {
    for (const Crew& crew : crews) members_.push_back({crew, crew.speed});
  }

  Report run() {
    // A failure can return a tile after the other workers have found the queue empty and left.
    while (!queue_.empty() && !error_) {
      if (members_.size() == 1 && members_.front().crew.device.backend() == Backend::cpu) {
        run_on_cpu(members_.front());
      } else {
        run_on_threads();
      }
    }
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
          if (execution_.on_warning) execution_.on_warning(warning);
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
      const Crew& crew = member.crew;
      const auto searcher =
          crew.device.backend() == Backend::cpu
              ? cpu::make_searcher(crew.settings)
              : make_gpu_searcher(crew.device, crew.settings, tuning_.tensor_cores);
      std::array<detail::Array<std::uint64_t>, 2> ranks;
      while ((tile = take(member))) {
        search(member, *tile, *searcher, ranks);
        monitor_.advance(tile->cells());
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
    if (member.has_failed || error_) return std::nullopt;
    double total_speed = 0;
    for (const Member& one : members_) {
      total_speed += one.has_failed ? 0 : one.speed * one.crew.workers;
    }
    const bool is_alone = total_speed <= member.speed;
    const double seconds = is_alone
                               ? longest_tile_seconds
                               : std::clamp(queue_.cells() / total_speed / 2,
                                            member.crew.least_tile_seconds, longest_tile_seconds);
    return queue_.take(std::min(seconds * member.speed, tuning_.most_tile_cells),
                       member.crew.settings.longest_side);
  }

  void search(Member& member, const Tile& tile, Searcher& searcher,
              std::array<detail::Array<std::uint64_t>, 2>& ranks) {
    const Clock::time_point began = Clock::now();
    const std::array first{tile.rows.begin - kernels::LEAD_WINDOWS,
                           tile.columns.begin - kernels::LEAD_WINDOWS};
    std::vector<TileSide> sides{{join_.a().side(first[0], tile.rows.end)}};
    if (!tile.is_triangle) sides.push_back({join_.b().side(first[1], tile.columns.end)});
    for (std::size_t k = 0; k < sides.size(); ++k) {
      ranks.at(k).resize(sides[k].side.size);
      sides[k].ranks = ranks.at(k);
      if (k == 1 && !join_.is_self()) {
        std::ranges::fill(ranks.at(k), 0);
      } else {
        const std::shared_lock lock(nearest_mutex_);
        sides[k].seeks = nearest_.to_ranks(first.at(k), first.at(1 - k), ranks.at(k));
      }
    }
    if (std::ranges::none_of(sides, &TileSide::seeks)) return;

    const Efforts efforts =
        search_tile({sides, first[1] - first[0], join_.exclusion, tuning_.least_grade},
                    member.crew.settings, searcher, monitor_);

    for (std::size_t k = 0; k < sides.size(); ++k) {
      const std::scoped_lock lock(nearest_mutex_);
      if (sides[k].seeks) nearest_.merge(first.at(k), first.at(1 - k), ranks.at(k));
    }
    const std::chrono::duration<double> took = Clock::now() - began;
    const std::scoped_lock lock(mutex_);
    // A short tile says little, and a smaller next one would only be slower still.
    const double weight = std::min(took.count() / longest_tile_seconds, 1.0) / 2;
    member.speed += weight * (tile.cells() / took.count() - member.speed);
    member.cells += tile.cells();
    for (std::size_t grade = 0; grade < efforts.size(); ++grade) {
      report_.efforts.at(grade) += efforts.at(grade);
    }
  }

  /// Retires a device and returns its tile. Returns false if it was the last.
  bool carry_on_without(Member& member, const std::optional<Tile>& tile, const DeviceError& error) {
    const std::scoped_lock lock(mutex_);
    if (tile) queue_.put(*tile);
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

  const Join& join_;
  const Tuning& tuning_;
  std::shared_mutex nearest_mutex_;
  Nearest& nearest_;
  const Execution& execution_;
  detail::Monitor& monitor_;

  /// Guards all that follows.
  std::mutex mutex_;
  std::condition_variable changed_;
  TileQueue queue_;
  std::vector<Member> members_;
  int running_ = 0;
  std::vector<std::string> warnings_;
  std::exception_ptr error_;
  Report report_;
};

}  // namespace

Report search_tiles(const Join& join, const std::vector<Crew>& crews, const Tuning& tuning,
                    Nearest& nearest, const Execution& execution, detail::Monitor& monitor) {
  return Scheduler(join, crews, tuning, nearest, execution, monitor).run();
}

}  // namespace kalta::profile
