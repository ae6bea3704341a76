#include "random/engine.hpp"

#include <hwy/aligned_allocator.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <cstring>
#include <optional>

#include "backend/cpu/random/kernels.hpp"
#include "random/lane_seeding.hpp"
#include "random/memory.hpp"
#include "random/sobol_tables.hpp"
#include "random/twister_seeding.hpp"
#include "runtime/arena.hpp"

namespace kalta::random::cpu {
namespace {

static_assert(mt_tile_lanes == Mt19937Seeder::group_lanes);

/// Fewer bytes than this are made before other threads could start.
constexpr std::size_t parallel_bytes = std::size_t{1} << 19;

/// A job's outputs or items, cut wherever their place in the stream is a multiple of `size`.
class Turns {
 public:
  Turns(u64 position, u32 count, u32 size) : skew_(position % size), count_(count), size_(size) {}

  [[nodiscard]] u32 count() const { return (skew_ + count_ + size_ - 1) / size_; }
  [[nodiscard]] u32 begin(u32 turn) const { return std::max(turn * size_, skew_) - skew_; }
  [[nodiscard]] u32 end(u32 turn) const { return std::min((turn + 1) * size_ - skew_, count_); }
  [[nodiscard]] u32 size(u32 turn) const { return end(turn) - begin(turn); }

 private:
  u32 skew_;
  u32 count_;
  u32 size_;
};

class CpuEngine final : public Engine {
 public:
  explicit CpuEngine(const Execution& execution)
      : device_(execution.device), threads_(execution.threads) {}

  void begin(const Output& output) override { check_memory_is_on(device_, output); }

  void restart(const Settings& settings) override {
    family_ = settings.family;
    if (has_lanes(family_)) {
      set_state(seed_lanes(settings));
    } else if (family_ == MTGP32) {
      set_state(seed_mtgp32(settings.options.seed, settings.lanes));
      table_ = mtgp32_parameters(settings.lanes);
    } else if (family_ == MT19937) {
      allocate_state(MT_ROUND);
      seeder_.emplace(settings.options.seed);
      tile_rounds_.assign(Mt19937Seeder::groups, std::nullopt);
      round_ = 0;
    } else {
      table_ = sobol_table(settings);
    }
  }

  void set_poisson_cells(std::span<const double> cells) override {
    cells_.assign(cells.begin(), cells.end());
  }

  /// A twentieth of a second or so, which is how long a request to stop may wait.
  [[nodiscard]] u32 piece_limit() const override { return 1U << 26; }

  void run(const Piece& piece) override {
    const Work work{.family = family_,
                    .kind = piece.kind,
                    .job = piece.job,
                    .state = state_.get(),
                    .table = table_.data(),
                    .cells = cells_.data(),
                    .out = static_cast<std::byte*>(piece.output.data()) + piece.first_byte};
    is_parallel_ = piece.bytes >= parallel_bytes && threads_ != 1 && device_.compute_units() > 1;
    if (family_ == MTGP32) {
      run_mtgp32(work);
    } else if (family_ == MT19937) {
      run_mt19937(work);
    } else if (is_sobol(family_)) {
      run_sobol(work);
    } else if (work.job.end_place - work.job.first_place == item_places(family_, work.kind)) {
      run_lanes(work);
    } else {
      run_part_of_item(work);
    }
  }

  void end() override {}

 private:
  void allocate_state(std::size_t words) {
    state_ = hwy::AllocateAligned<u32>(words);
    if (!state_) throw std::bad_alloc();
  }

  void set_state(const std::vector<u32>& words) {
    allocate_state(words.size());
    std::ranges::copy(words, state_.get());
  }

  /// Calls `task(begin, end)` on ranges that cover the first `count` numbers.
  template <class Task>
  void share(u32 count, const Task& task) const {
    if (!is_parallel_) return task(0, count);
    kalta::runtime::run_in_arena(device_, threads_, [&] {
      tbb::parallel_for(tbb::blocked_range<u32>(0, count),
                        [&](const auto& range) { task(range.begin(), range.end()); });
    });
  }

  void run_lanes(const Work& work) const {
    const Job& job = work.job;
    const Turns tiles(job.position, std::min(job.count, job.lanes), LANE_TILE);
    // The columns before this one have one item more.
    const u32 ragged = job.count % job.lanes;
    share(tiles.count(), [&](u32 begin, u32 end) {
      for (u32 tile = begin; tile < end; ++tile) {
        const u32 first = tiles.begin(tile), last = tiles.end(tile);
        const u32 middle = std::clamp(ragged, first, last);
        if (first < middle) kernels_.run_lanes(work, first, middle - first);
        if (middle < last) kernels_.run_lanes(work, middle, last - middle);
      }
    });
  }

  void run_part_of_item(const Work& work) const {
    const Job& job = work.job;
    u32* state = work.state + lane_address(family_, job.position);
    u32 before[lane_words(XORWOW)];
    for (u32 k = 0; k < lane_words(family_); ++k) before[k] = state[k * LANE_TILE];

    alignas(u64) std::byte item[4 * sizeof(u64)];
    Work whole = work;
    whole.out = item;
    kernels_.run_lanes(whole, 0, 1);
    const std::size_t size = is_wide(family_, work.kind) ? sizeof(u64) : sizeof(u32);
    std::memcpy(work.out, item + job.first_place * size, (job.end_place - job.first_place) * size);

    if (job.advances) return;
    for (u32 k = 0; k < lane_words(family_); ++k) state[k * LANE_TILE] = before[k];
  }

  /// A thread takes a range of lanes through the job row by row, so that it writes long runs.
  void run_mtgp32(const Work& work) const {
    const Turns turns(work.job.position, work.job.count, MTGP_TURN);
    share(std::min(turns.count(), work.job.lanes), [&](u32 begin, u32 end) {
      for (u32 row = 0; row < turns.count(); row += work.job.lanes) {
        for (u32 turn = row + begin; turn < std::min(row + end, turns.count()); ++turn) {
          kernels_.run_mtgp32(work, turns.begin(turn), turns.size(turn));
        }
      }
    });
  }

  /// A tile goes through the whole job while its state is in the cache.
  void run_mt19937(const Work& work) {
    const Turns turns(work.job.position, work.job.count, mt_tile_turn);
    share(std::min(turns.count(), Mt19937Seeder::groups), [&](u32 begin, u32 end) {
      for (u32 column = begin; column < end; ++column) {
        for (u32 turn = column; turn < turns.count(); turn += Mt19937Seeder::groups) {
          const u64 place = work.job.position + turns.begin(turn);
          bring_tile_to(place % MT_ROW / mt_tile_turn, round_ + place / MT_ROUND);
          kernels_.run_mt19937(work, turns.begin(turn), turns.size(turn));
        }
      }
    });
    round_ += (work.job.position + work.job.count - 1) / MT_ROUND;
  }

  void bring_tile_to(u32 tile, u64 round) {
    u32* words = &state_[tile * mt_tile_words];
    std::optional<u64>& current = tile_rounds_[tile];
    if (!current) {
      seeder_->seed_group(tile, mt_tile_lanes, words);
      current = 0;
    }
    for (; *current < round; ++*current) kernels_.twist_tile(words);
  }

  void run_sobol(const Work& work) const {
    const Turns turns(0, work.job.count * work.job.dimensions, sobol_turn);
    share(turns.count(), [&](u32 begin, u32 end) {
      for (u32 turn = begin; turn < end; ++turn) {
        kernels_.run_sobol(work, turns.begin(turn), turns.size(turn));
      }
    });
  }

  Device device_;
  int threads_;
  const Kernels& kernels_ = best_kernels();
  bool is_parallel_ = false;
  Family family_ = XORWOW;
  hwy::AlignedFreeUniquePtr<u32[]> state_;
  std::vector<u32> table_;
  std::vector<double> cells_;

  // MT19937's tiles are seeded, and twisted to the stream's round, when their turn comes.
  std::optional<Mt19937Seeder> seeder_;
  std::vector<std::optional<u64>> tile_rounds_;
  u64 round_ = 0;
};

}  // namespace
}  // namespace kalta::random::cpu

namespace kalta::random {

std::unique_ptr<Engine> make_cpu_engine(const Execution& execution) {
  return std::make_unique<cpu::CpuEngine>(execution);
}

}  // namespace kalta::random
