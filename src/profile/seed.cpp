#include "profile/seed.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "backend/cpu/parallel.hpp"
#include "backend/cpu/profile/direct.hpp"

namespace kalta::profile {
namespace {

using kernels::GRADE_CONSTANT;
using kernels::GRADE_GAP;
using kernels::LEAD_WINDOWS;

constexpr double tolerance = 4e-7;
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr int diagonals_a_round = 8;
constexpr int most_rounds = 32;

/// The best diagonal of a run of rows.
struct Favourite {
  std::int64_t diagonal = 0;
  double distance = infinity;
};

/// Tries diagonals on short runs of rows: random ones, and those that served other runs best, which
/// spreads a period found anywhere to every run.
class Seeder {
 public:
  Seeder(const Join& join, detail::Monitor& monitor)
      : join_(join),
        monitor_(monitor),
        size_(join.a().size()),
        run_(std::max<std::int64_t>(256, join.metric.window)),
        close_enough_(join.metric.normalize ? tolerance / join.distance_factor : 0),
        distance_(size_),
        neighbour_(size_),
        favourites_((size_ + run_ - 1) / run_),
        open_(favourites_.size()) {}

  Nearest run() {
    start_from_constants();
    // Go on while rounds keep settling windows: the search is slowest where many pairs tie at 0.
    std::int64_t was_open = size_;
    for (int round = 0; round < most_rounds; ++round) {
      const std::int64_t open = try_round(round);
      if (open == 0 || (round >= 1 && open > was_open - was_open / 16)) break;
      was_open = open;
    }
    return lower_keys();
  }

 private:
  /// The first of some sorted slots that may be the neighbour of `i`, or -1.
  [[nodiscard]] std::int64_t first_admitted(const std::vector<std::int64_t>& slots,
                                            std::int64_t i) const {
    if (slots.empty()) return -1;
    if (join_.admits(i, slots.front())) return slots.front();
    const auto after = std::ranges::upper_bound(slots, i + join_.exclusion);
    return after == slots.end() ? -1 : *after;
  }

  [[nodiscard]] std::vector<std::int64_t> slots_of_b(bool constant) const {
    std::vector<std::int64_t> slots;
    for (std::int64_t j = 0; j < join_.b().size(); ++j) {
      const auto grade = join_.b().grade[j];
      if (constant ? grade == GRADE_CONSTANT : grade < GRADE_CONSTANT) slots.push_back(j);
    }
    return slots;
  }

  void start_from_constants() {
    const auto& grade = join_.a().grade;
    const std::vector<std::int64_t> constants = slots_of_b(true);
    const bool any_constant_row = std::ranges::find(grade, GRADE_CONSTANT) != grade.end();
    const auto varied = any_constant_row ? slots_of_b(false) : std::vector<std::int64_t>{};
    cpu::for_each_piece(size_, 1 << 16, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t i = begin; i < end; ++i) {
        std::int64_t j = grade[i] == GRADE_GAP ? -1 : first_admitted(constants, i);
        double distance = 1;
        if (grade[i] == GRADE_CONSTANT) {
          distance = j >= 0 ? 0 : 1;
          j = j >= 0 ? j : first_admitted(varied, i);
        }
        neighbour_[i] = j;
        distance_[i] = j >= 0 ? distance : infinity;
      }
    });
  }

  [[nodiscard]] bool is_open(std::int64_t i) const {
    return join_.a().grade[i] < GRADE_CONSTANT && distance_[i] > close_enough_;
  }

  /// Returns how many windows still need a search.
  std::int64_t try_round(int round) {
    const std::vector<Favourite> earlier = favourites_;
    const Favourite best = *std::ranges::min_element(earlier, {}, &Favourite::distance);
    const std::int64_t runs_a_piece = 1 + 4096 / run_;
    cpu::for_each_piece(std::ssize(earlier), runs_a_piece,
                        [&](std::int64_t first, std::int64_t end) {
                          for (std::int64_t run = first; run < end; ++run) {
                            monitor_.poll();
                            if (round == 0 || open_[run] > 0) try_run(run, round, earlier, best);
                          }
                        });
    std::int64_t open = 0;
    for (const std::int64_t count : open_) open += count;
    return open;
  }

  void try_run(std::int64_t run, int round, const std::vector<Favourite>& earlier, Favourite best) {
    const std::int64_t begin = run * run_;
    const std::int64_t end = std::min(begin + run_, size_);
    const auto try_diagonal = [&](std::int64_t diagonal) {
      if (!join_.admits(0, diagonal)) return;
      cpu::seed_diagonal(join_.metric, join_.a().side(), join_.b().side(), diagonal, begin, end,
                         close_enough_, distance_.data(), neighbour_.data());
    };
    // The standard fixes this engine's numbers, though not those of its distributions.
    std::minstd_rand engine(1 + run * most_rounds + round);
    engine.discard(2);
    const auto below = [&](std::int64_t limit) {
      const std::uint64_t high = engine();
      return static_cast<std::int64_t>((high << 31 | engine()) % limit);
    };

    int random = diagonals_a_round;
    if (round == 0) {
      // The nearest in time, which is the best of a smooth series.
      try_diagonal(join_.exclusion + 1);
      try_diagonal(-join_.exclusion - 1);
      random -= 2;
    } else {
      const std::int64_t runs = std::ssize(earlier);
      for (const Favourite& other : {best, earlier[(run + 1) % runs],
                                     earlier[(run + runs - 1) % runs], earlier[below(runs)]}) {
        try_diagonal(other.diagonal);
        --random;
      }
      try_diagonal(-best.diagonal);
    }
    for (; random > 0; --random) {
      try_diagonal(LEAD_WINDOWS + below(join_.b().size() - LEAD_WINDOWS) - (begin + end) / 2);
    }

    open_[run] = 0;
    for (std::int64_t i = begin; i < end; ++i) {
      open_[run] += is_open(i) ? 1 : 0;
      if (join_.a().grade[i] < GRADE_CONSTANT && distance_[i] < favourites_[run].distance) {
        favourites_[run] = {neighbour_[i] - i, distance_[i]};
      }
    }
  }

  Nearest lower_keys() {
    Nearest nearest{detail::Array<std::int64_t>(size_), std::move(neighbour_)};
    cpu::for_each_piece(size_, 1 << 16, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t i = begin; i < end; ++i) {
        const double lowered =
            join_.metric.normalize ? distance_[i] - close_enough_ : distance_[i] * (1 - tolerance);
        nearest.key[i] = !is_open(i) ? Nearest::settled
                         : lowered == infinity
                             ? Nearest::unbounded
                             : static_cast<std::int64_t>(kernels::key_of(join_.metric, lowered));
      }
    });
    return nearest;
  }

  const Join& join_;
  detail::Monitor& monitor_;
  std::int64_t size_;
  /// The rows in a run.
  std::int64_t run_;
  double close_enough_;
  /// No less than the distance to `neighbour_`.
  detail::Array<double> distance_;
  detail::Array<std::int64_t> neighbour_;
  std::vector<Favourite> favourites_;
  std::vector<std::int64_t> open_;
};

}  // namespace

Nearest seed(const Join& join, detail::Monitor& monitor) { return Seeder(join, monitor).run(); }

}  // namespace kalta::profile
