#include "join/nearest_reduction.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

#include "backend/driver.hpp"
#include "backend/join/costs.hpp"
#include "core/operation.hpp"
#include "join/grades.hpp"
#include "join/indexed_profile.hpp"
#include "join/nearest.hpp"
#include "join/seed.hpp"
#include "join/spikes.hpp"
#include "runtime/arena.hpp"
#include "runtime/parallel.hpp"

namespace kalta::join {
namespace {

class NearestWorker final : public TileWorker {
 public:
  NearestWorker(const Join& join, const SpikeParts& parts, std::span<Nearest> nearest,
                const DeviceShare& share, const Tuning& tuning, std::shared_mutex& mutex)
      : join_(join),
        parts_(parts),
        share_(share),
        least_grade_(tuning.least_grade),
        nearest_(nearest),
        mutex_(mutex),
        searcher_(
            backend::driver_of(share.device).make_searcher(share.device, share.settings, tuning)) {}

  Efforts search(const Tile& tile, runtime::Monitor& monitor) override {
    if (parts_.empty()) return search(tile, join_.a(), join_.b(), 0, monitor);
    const Tile whole{tile.rows, tile.columns, false};
    Efforts efforts = search(tile, parts_.calm.front(), parts_.calm.back(), 0, monitor);
    efforts += search(tile, parts_.spiked.front(), parts_.spiked.back(), 0, monitor);
    efforts += search(whole, parts_.spiked.front(), parts_.calm.back(), 0, monitor);
    if (!is_one_side(tile))
      efforts += search(whole, parts_.calm.front(), parts_.spiked.back(), 1, monitor);
    return efforts;
  }

 private:
  /// Where side 0 (the rows) or 1 (the columns) keeps its neighbors; null if it seeks none.
  [[nodiscard]] Nearest* nearest_of(std::size_t side) const {
    if (side < nearest_.size()) return &nearest_[side];
    return join_.is_self() ? &nearest_.front() : nullptr;
  }

  [[nodiscard]] bool is_one_side(const Tile& tile) const {
    return tile.is_triangle && nearest_of(1) == nearest_of(0);
  }

  Efforts search(const Tile& tile, const Windows& a, const Windows& b, std::int32_t sparse_side,
                 runtime::Monitor& monitor) {
    const std::array first = tile.first_slots();
    const std::array end{tile.rows.end, tile.columns.end};
    std::vector<TileSide> sides{{a.side(first[0], end[0]), join_.k}};
    if (!is_one_side(tile)) sides.push_back({b.side(first[1], end[1]), join_.k});

    for (std::size_t s = 0; s < sides.size(); ++s) {
      ranks_.at(s).resize(sides[s].side.size * join_.k);
      sides[s].ranks = ranks_.at(s);
      if (const Nearest* nearest = nearest_of(s)) {
        const std::shared_lock lock(mutex_);
        sides[s].seeks =
            nearest->to_ranks(first.at(s), first.at(1 - s), end.at(1 - s), ranks_.at(s));
      } else {
        std::ranges::fill(ranks_.at(s), 0);
      }
    }
    if (std::ranges::none_of(sides, &TileSide::seeks)) return {};

    const Efforts efforts = search_tile(
        {sides, tile.local(join_.excluded), tile.is_triangle, least_grade_, sparse_side}, share_,
        *searcher_, monitor);
    for (std::size_t s = 0; s < sides.size(); ++s) {
      const std::scoped_lock lock(mutex_);
      if (sides[s].seeks) nearest_of(s)->merge(first.at(s), first.at(1 - s), ranks_.at(s));
    }
    return efforts;
  }

  const Join& join_;
  const SpikeParts& parts_;
  const DeviceShare& share_;
  std::int32_t least_grade_;
  std::span<Nearest> nearest_;
  std::shared_mutex& mutex_;
  std::unique_ptr<Searcher> searcher_;
  std::array<runtime::Array<std::uint64_t>, 2> ranks_;
};

void merge_left_and_right(MatrixProfile& profile) {
  profile.distance.reserve(profile.left_index.size());
  profile.index.reserve(profile.left_index.size());
  for (std::int64_t first = 0; first < std::ssize(profile.left_index); first += profile.k) {
    for (std::int64_t left = first, right = first; left + right < 2 * first + profile.k;) {
      const bool is_left = profile.left_index[left] >= 0 &&
                           profile.left_distance[left] <= profile.right_distance[right];
      profile.distance.push_back(is_left ? profile.left_distance[left]
                                         : profile.right_distance[right]);
      profile.index.push_back(is_left ? profile.left_index[left++] : profile.right_index[right++]);
    }
  }
}

class NearestReduction final : public Reduction {
 public:
  explicit NearestReduction(Join& join) : join_(join) {}

  [[nodiscard]] Demands demands() const override { return {.k = join_.k}; }
  [[nodiscard]] std::vector<std::int64_t> identity() const override { return {}; }

  void start(const Execution& on_host, runtime::Monitor& monitor) override {
    for (std::size_t d = nearest_.size(); d < join_.directions; ++d) {
      const Direction direction = join_.direction(d);
      nearest_.emplace_back(direction,
                            seed(direction, guess_diagonals(direction, on_host), monitor));
    }
  }

  [[nodiscard]] std::vector<std::int64_t> save() const override {
    std::vector<std::int64_t> words;
    for (const Nearest& one : nearest_) one.save(words);
    return words;
  }

  bool restore(std::span<const std::int64_t> words, runtime::Monitor& /*monitor*/) override {
    for (std::size_t d = 0; d < join_.directions; ++d) {
      std::optional<Nearest> one = Nearest::restore(join_.direction(d), words);
      if (!one) return false;
      nearest_.push_back(std::move(*one));
      words = words.subspan(Nearest::saved_words(join_.direction(d)));
    }
    return words.empty();
  }

  void take_shortcut(const Shortcut& shortcut) override {
    if (join_.k == 1 && join_.directions == 1) search_by_index(join_, nearest(), shortcut);
    if (join_.k == 1 && join_.directions == 2 && !join_.is_self() && !shortcut.has_checkpoint)
      search_by_index(join_, std::span(nearest_).first<2>(), shortcut);
  }

  Nearest& nearest() { return nearest_.front(); }

  Reach grade(Reach tallest) override {
    parts_ = split_at_spikes(join_);
    if (parts_.empty()) return grade_windows(join_, nearest_, join_.series, {}, tallest);
    return grade_windows(join_, nearest_, parts_.calm, parts_.spiked, tallest);
  }

  std::unique_ptr<TileWorker> make_worker(const DeviceShare& share, const Tuning& tuning,
                                          std::shared_mutex& mutex) override {
    return std::make_unique<NearestWorker>(join_, parts_, nearest_, share, tuning, mutex);
  }

  void write(const Request& request, Outcome& outcome) const {
    const bool is_final = outcome.report.completed == 1;
    MatrixProfile& profile = outcome.profile = request.empty_profile();
    profile.completed = outcome.report.completed;
    profile.device = outcome.report.working_devices();
    if (request.mutual_offset) {
      outcome.second = profile;
      nearest_[1].write(outcome.second.distance, outcome.second.index, is_final);
    }
    if (!request.options.left_right)
      return nearest_[0].write(profile.distance, profile.index, is_final);
    nearest_[0].write(profile.right_distance, profile.right_index, is_final);
    nearest_[1].write(profile.left_distance, profile.left_index, is_final);
    merge_left_and_right(profile);
  }

 private:
  Join& join_;
  SpikeParts parts_;
  /// One for each direction.
  std::vector<Nearest> nearest_;
};

// Where "auto" has a GPU, pruning gets no longer than the whole profile would take there. Only a
// long job is worth starting a driver to find out.
double pruning_budget(const Request& request, const Execution& execution, double share) {
  constexpr double long_seconds = 2;
  const double a_second = 1e9 * runtime::thread_count();
  const double budget = share * swept_pair_cost * request.cells();
  const backend::JobCost cost = cost_of(request.cells());
  if (budget < long_seconds * a_second ||
      backend::choose_device(execution.device, cost).backend() == Backend::cpu)
    return budget;
  return std::min(budget, std::max(cost.gpu_seconds, long_seconds) * a_second);
}

}  // namespace

std::optional<MatrixProfile> prune_or_find_nearest(const Request& request,
                                                   const Execution& execution, const Tuning& tuning,
                                                   double share, const Pruner& pruner) {
  if (!detail::is_cpu_or_auto(execution.device) || execution.device.members().size() > 1 ||
      tuning.pruning == Screening::never)
    return find_nearest(request, execution, tuning).profile;
  request.validate();
  runtime::Monitor monitor(request.operation, execution, 1);
  std::optional<Outcome> outcome;
  runtime::run_in_arena(execution.device, execution.threads, [&] {
    Join join = prepare_join(request);
    NearestReduction reduction(join);
    reduction.start({execution.device.is_auto() ? "cpu" : execution.device, execution.threads},
                    monitor);
    {
      PrunedSearch search(join.direction(0), reduction.nearest(),
                          tuning.pruning == Screening::always
                              ? HUGE_VAL
                              : pruning_budget(request, execution, share));
      if (pruner(search, monitor)) return;
    }
    outcome.emplace().report = run(request, join, reduction, execution, tuning, monitor);
    reduction.write(request, *outcome);
  });
  monitor.finish();
  if (!outcome) return std::nullopt;
  return std::move(outcome->profile);
}

Outcome find_nearest(const Request& request, const Execution& execution, const Tuning& tuning) {
  request.validate();
  runtime::Monitor monitor(request.operation, execution, 1);
  Outcome outcome;
  runtime::run_in_arena(execution.device, execution.threads, [&] {
    Join join = prepare_join(request);
    NearestReduction reduction(join);
    outcome.report = run(request, join, reduction, execution, tuning, monitor);
    reduction.write(request, outcome);
  });
  monitor.finish();
  return outcome;
}

}  // namespace kalta::join
