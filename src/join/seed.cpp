#include "join/seed.hpp"

#include <algorithm>
#include <random>

#include "backend/cpu/join/direct.hpp"
#include "core/numbers.hpp"
#include "join/nearest.hpp"
#include "runtime/parallel.hpp"

namespace kalta::join {
namespace {

using kernels::GRADE_CONSTANT;
using kernels::GRADE_GAP;
using kernels::LEAD_WINDOWS;

constexpr int diagonals_a_round = 8;
/// Beyond the least that a job takes.
constexpr std::int64_t most_extra_rounds = 30;

/// The best diagonal of a run of rows.
struct Favourite {
  std::int64_t diagonal = 0;
  double distance = infinity;
};

class Dice {
 public:
  explicit Dice(std::int64_t seed) : engine_(seed) { engine_.discard(2); }

  std::int64_t below(std::int64_t limit) {
    const std::uint64_t high = engine_();
    return static_cast<std::int64_t>((high << 31 | engine_()) % limit);
  }

 private:
  /// The standard fixes this engine's numbers, though not those of its distributions.
  std::minstd_rand engine_;
};

/// Tries diagonals on short runs of rows: random ones, and those that served other runs best, which
/// spreads a period found anywhere to every run.
class Seeder {
 public:
  Seeder(const Direction& direction, runtime::Monitor& monitor)
      : direction_(direction),
        monitor_(monitor),
        size_(direction.rows.size()),
        k_(direction.join.k),
        run_(std::max<std::int64_t>(256, direction.join.metric.window)),
        least_rounds_(2 + k_ / 4),
        close_enough_(close_enough(direction.join)),
        lists_(k_, size_),
        favourites_((size_ + run_ - 1) / run_),
        open_(favourites_.size()) {}

  runtime::Array<std::int64_t> run(std::span<const Guess> guesses) {
    start_from_constants();
    runtime::for_each_piece(std::ssize(guesses), 64, [&](std::int64_t first, std::int64_t end) {
      monitor_.poll();
      for (const Guess& guess : guesses.subspan(first, end - first)) offer(guess);
    });
    // Go on while rounds keep settling windows: the search is slowest where many pairs tie at 0.
    std::int64_t was_open = size_;
    for (std::int64_t round = 0; round < least_rounds_ + most_extra_rounds; ++round) {
      const std::int64_t open = try_round(round);
      if (open == 0 || (round + 1 >= least_rounds_ && open > was_open - was_open / 16)) break;
      was_open = open;
    }
    return std::move(lists_).release_indices();
  }

 private:
  [[nodiscard]] std::vector<std::int64_t> column_slots(bool constant) const {
    std::vector<std::int64_t> slots;
    for (std::int64_t j = 0; j < direction_.columns.size(); ++j) {
      const auto grade = direction_.columns.grade[j];
      if (constant ? grade == GRADE_CONSTANT : grade < GRADE_CONSTANT) slots.push_back(j);
    }
    return slots;
  }

  /// Offers row `i` the first `k` of some sorted slots that may be its neighbors.
  void offer_first(const std::vector<std::int64_t>& slots, std::int64_t i, double distance) {
    auto slot = slots.begin();
    for (std::int64_t count = 0; count < k_ && slot != slots.end(); ++count, ++slot) {
      if (direction_.excluded.holds(*slot - i)) {
        slot = std::upper_bound(slot, slots.end(), i + direction_.excluded.to);
        if (slot == slots.end()) return;
      }
      lists_.offer(i, distance, *slot);
    }
  }

  void offer(const Guess& guess) {
    if (direction_.excluded.holds(guess.diagonal)) return;
    cpu::seed_diagonal(direction_.join.metric, direction_.rows.side(), direction_.columns.side(),
                       guess.diagonal, guess.rows.begin, guess.rows.end, lists_, close_enough_);
  }

  void start_from_constants() {
    const auto& grade = direction_.rows.grade;
    const std::vector<std::int64_t> constants = column_slots(true);
    const bool any_constant_row = std::ranges::find(grade, GRADE_CONSTANT) != grade.end();
    const auto varied = any_constant_row ? column_slots(false) : std::vector<std::int64_t>{};
    runtime::for_each_piece(size_, 1 + (1 << 16) / k_, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t i = begin; i < end; ++i) {
        lists_.clear(i);
        if (grade[i] != GRADE_GAP) offer_first(constants, i, grade[i] == GRADE_CONSTANT ? 0 : 1);
        if (grade[i] == GRADE_CONSTANT) offer_first(varied, i, 1);
      }
    });
  }

  /// Returns how many windows still need a search.
  std::int64_t try_round(std::int64_t round) {
    const std::vector<Favourite> earlier = favourites_;
    const Favourite best = *std::ranges::min_element(earlier, {}, &Favourite::distance);
    const std::int64_t runs_a_piece = 1 + 4096 / run_;
    runtime::for_each_piece(std::ssize(earlier), runs_a_piece,
                            [&](std::int64_t first, std::int64_t end) {
                              for (std::int64_t run = first; run < end; ++run) {
                                monitor_.poll();
                                if (round == 0 || open_[run] > 0)
                                  try_run(run, round, earlier, best);
                              }
                            });
    std::int64_t open = 0;
    for (const std::int64_t count : open_) open += count;
    return open;
  }

  /// One that takes row `i` to a window outside the excluded zone, if there is any.
  std::int64_t random_diagonal(std::int64_t i, Dice& dice) const {
    const std::int64_t end = direction_.columns.size();
    const auto from = std::clamp<std::int64_t>(i + direction_.excluded.from, LEAD_WINDOWS, end);
    const std::int64_t width = std::clamp(i + direction_.excluded.to + 1, from, end) - from;
    const std::int64_t j =
        LEAD_WINDOWS + dice.below(std::max<std::int64_t>(end - LEAD_WINDOWS - width, 1));
    return (j < from ? j : j + width) - i;
  }

  void try_run(std::int64_t run, std::int64_t round, const std::vector<Favourite>& earlier,
               Favourite best) {
    const std::int64_t begin = run * run_;
    const std::int64_t end = std::min(begin + run_, size_);
    const auto try_diagonal = [&](std::int64_t diagonal) { offer({{begin, end}, diagonal}); };
    Dice dice(1 + run * (least_rounds_ + most_extra_rounds) + round);

    int random = diagonals_a_round;
    if (round == 0) {
      // The nearest in time, which is the best of a smooth series.
      try_diagonal(direction_.excluded.to + 1);
      try_diagonal(direction_.excluded.from - 1);
      random -= 2;
    } else {
      const std::int64_t runs = std::ssize(earlier);
      for (const Favourite& other : {best, earlier[(run + 1) % runs],
                                     earlier[(run + runs - 1) % runs], earlier[dice.below(runs)]}) {
        try_diagonal(other.diagonal);
        --random;
      }
      try_diagonal(-best.diagonal);
    }
    for (; random > 0; --random) try_diagonal(random_diagonal((begin + end) / 2, dice));
    // Several neighbors need several diagonals. Any multiple of a period is another, and so is the
    // difference of two; for a ramp, every diagonal is.
    for (int count = 0; round > 0 && k_ > 1 && count < diagonals_a_round / 2; ++count) {
      const std::int64_t row = begin + dice.below(end - begin);
      const std::int64_t known = lists_.indices(row)[dice.below(std::min(round, k_))];
      if (known >= 0) try_diagonal(known - row + (count % 2 == 0 ? best.diagonal : -best.diagonal));
    }

    open_[run] = 0;
    for (std::int64_t i = begin; i < end; ++i) {
      if (direction_.rows.grade[i] >= GRADE_CONSTANT) continue;
      open_[run] += lists_.farthest(i) > close_enough_ ? 1 : 0;
      if (lists_.distances(i)[0] < favourites_[run].distance) {
        favourites_[run] = {lists_.indices(i)[0] - i, lists_.distances(i)[0]};
      }
    }
  }

  const Direction& direction_;
  runtime::Monitor& monitor_;
  std::int64_t size_;
  std::int64_t k_;
  /// The rows in a run.
  std::int64_t run_;
  std::int64_t least_rounds_;
  double close_enough_;
  NeighborLists lists_;
  std::vector<Favourite> favourites_;
  std::vector<std::int64_t> open_;
};

}  // namespace

runtime::Array<std::int64_t> seed(const Direction& direction, std::span<const Guess> guesses,
                                  runtime::Monitor& monitor) {
  return Seeder(direction, monitor).run(guesses);
}

}  // namespace kalta::join
