// Plans the launches of a CUDA or OpenCL device.

#include <fmt/core.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "backend/driver.hpp"
#include "random/engine.hpp"
#include "random/lane_seeding.hpp"
#include "random/memory.hpp"
#include "random/sobol_tables.hpp"
#include "random/twister_seeding.hpp"
#include "runtime/arena.hpp"

namespace kalta::random {
namespace {

/// Keeps indices within 32 bits, and the 4096 lanes of the narrowest ordering within their jumps.
constexpr u32 device_piece_limit = 4096 * max_lane_draws / 2;
/// Outputs for the host pass through a buffer of at most this size.
constexpr std::size_t max_staging_bytes = std::size_t{64} << 20;

constexpr u32 ceil_div(u32 a, u32 b) { return (a + b - 1) / b; }

/// Device memory that grows when it must.
class Reserve {
 public:
  [[nodiscard]] void* get() const { return memory_.get(); }

  void* reserve(Queue& queue, std::size_t bytes) {
    if (bytes > bytes_) {
      *this = {};
      memory_ = queue.allocate(bytes);
      bytes_ = bytes;
    }
    return get();
  }

  template <class Values>
  void assign(Queue& queue, const Values& values) {
    const auto bytes = std::as_bytes(std::span(values));
    if (!bytes.empty()) queue.upload(reserve(queue, bytes.size()), bytes);
  }

 private:
  std::shared_ptr<void> memory_;
  std::size_t bytes_ = 0;
};

class DeviceEngine final : public Engine {
 public:
  explicit DeviceEngine(const Execution& execution)
      : device_(execution.device),
        threads_(execution.threads),
        queue_(backend::driver_of(device_).make_random_queue(device_)) {}

  void begin(const Output& output) override {
    if (output.backend() != Backend::cpu) check_memory_is_on(device_, output);
    queue_->begin(output);
    piece_limit_ = device_piece_limit;
    if (output.backend() != Backend::cpu) return;

    // Half of the user's budget is left for the state.
    const double budget = memory_budget_gb() * 1e9 / 2;
    const auto most = static_cast<std::size_t>(
        budget == 0 ? max_staging_bytes : std::clamp<double>(budget, 1 << 16, max_staging_bytes));
    const std::size_t size = bytes_of(output.dtype());
    piece_limit_ = static_cast<u32>(std::bit_floor(most) / size);
    allocating([&] {
      staging_.reserve(*queue_,
                       std::bit_ceil(std::min<std::size_t>(output.size(), piece_limit_)) * size);
    });
  }

  void restart(const Settings& settings) override {
    family_ = settings.family;
    allocating([&] {
      if (has_lanes(family_)) {
        const std::vector<u32> words = seed_lanes(settings);
        state_.assign(*queue_, words);
        spare_state_.reserve(*queue_, words.size() * sizeof(u32));
        table_.assign(*queue_, jump_table(family_));
      } else if (family_ == MTGP32) {
        state_.assign(*queue_, seed_mtgp32(settings.options.seed, settings.lanes));
        table_.assign(*queue_, mtgp32_parameters(settings.lanes));
      } else if (family_ == MT19937) {
        state_.assign(*queue_, seed_mt19937(settings.options.seed));
      } else {
        table_.assign(*queue_, sobol_table(settings));
      }
    });
  }

  void set_poisson_cells(std::span<const double> cells) override {
    allocating([&] { cells_.assign(*queue_, cells); });
  }

  [[nodiscard]] u32 piece_limit() const override { return piece_limit_; }

  void run(const Piece& piece) override {
    const bool is_staged = piece.output.backend() == Backend::cpu;
    Launch launch{.family = family_,
                  .kind = piece.kind,
                  .job = piece.job,
                  .state = state_.get(),
                  .next_state = state_.get(),
                  .table = table_.get(),
                  .cells = cells_.get(),
                  .out = is_staged ? staging_.get() : piece.output.data(),
                  .first_byte = is_staged ? 0 : piece.first_byte};
    if (has_lanes(family_)) {
      plan_lanes(launch);
    } else if (is_sobol(family_)) {
      plan_sobol(launch);
    } else {
      launch.teams = family_ == MTGP32 ? launch.job.lanes : MT_LANES / (4 * MT_TEAM_QUADS);
    }
    queue_->launch(launch);
    if (launch.next_state != launch.state) std::swap(state_, spare_state_);
    if (is_staged && piece.bytes != 0) {
      queue_->download(
          staging_.get(),
          {static_cast<std::byte*>(piece.output.data()) + piece.first_byte, piece.bytes});
    }
  }

  void end() override { queue_->end(); }

 private:
  template <class Work>
  void allocating(Work work) const {
    try {
      work();
    } catch (const std::bad_alloc&) {
      throw StatusError(Status::allocation_failed,
                        fmt::format("random: {} has no memory left for the generator's own use; "
                                    "free some, or use another device",
                                    device_.id()));
    }
  }

  [[nodiscard]] std::vector<u32> seed_mt19937(u64 seed) const {
    const Mt19937Seeder seeder(seed);
    std::vector<u32> words(MT_ROUND);
    kalta::runtime::run_in_arena(device_, threads_, [&] {
      tbb::parallel_for(u32{0}, Mt19937Seeder::groups, [&](u32 group) {
        seeder.seed_group(group, 4, &words[group * Mt19937Seeder::group_words]);
      });
    });
    return words;
  }

  /// The best of 4 to 64 teams for each multiprocessor of an H100 (bench_random). XORWOW's jumps
  /// cost the most, so it does better with fewer.
  [[nodiscard]] u32 wanted_teams() const {
    return (family_ == XORWOW ? 8 : 32) * device_.compute_units();
  }

  void plan_lanes(Launch& launch) const {
    const Job& job = launch.job;
    const u32 rows = ceil_div(job.count, job.lanes);
    const u32 across = ceil_div(std::min(job.count, job.lanes), KALTA_TEAM_SIZE(family_));
    // A stretch must be long enough to repay its jump, which costs Philox next to nothing.
    const u32 unit = family_ == PHILOX ? 16 : JUMP_STRIDE;
    const u32 stretch = ceil_div(rows, ceil_div(wanted_teams(), across) * unit) * unit;
    const u32 stretches = ceil_div(rows, stretch);

    const u32 places = item_places(family_, launch.kind);
    const u32 vector_bytes = std::min(places * (is_wide(family_, launch.kind) ? 8 : 4), 16U);
    const u64 base =
        device_.backend() == Backend::cuda ? reinterpret_cast<std::uintptr_t>(launch.out) : 0;
    const bool is_aligned =
        job.end_place - job.first_place == places && (base + launch.first_byte) % vector_bytes == 0;
    launch.grid = {stretch, across, is_aligned};
    launch.teams = across * stretches;
    if (stretches > 1) launch.next_state = spare_state_.get();
  }

  void plan_sobol(Launch& launch) const {
    const Job& job = launch.job;
    const u32 tile = 1U << SOBOL_TILE_BITS;
    const u32 tiles = ceil_div(job.position % tile + job.count, tile);
    const u32 stretch = ceil_div(tiles, ceil_div(wanted_teams(), job.dimensions));
    launch.grid = {.stretch = stretch, .teams_across = ceil_div(tiles, stretch)};
    launch.teams = launch.grid.teams_across * job.dimensions;
  }

  Device device_;
  int threads_;
  std::unique_ptr<Queue> queue_;
  Family family_ = XORWOW;
  u32 piece_limit_ = device_piece_limit;
  Reserve state_;
  Reserve spare_state_;
  Reserve table_;
  Reserve cells_;
  Reserve staging_;
};

}  // namespace

std::unique_ptr<Engine> make_device_engine(const Execution& execution) {
  return std::make_unique<DeviceEngine>(execution);
}

}  // namespace kalta::random
