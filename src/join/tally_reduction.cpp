#include "join/tally_reduction.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <mutex>

#include "backend/driver.hpp"
#include "join/grades.hpp"
#include "runtime/arena.hpp"

namespace kalta::join {
namespace {

using kernels::GRADE_CONSTANT;
using kernels::LEAD_WINDOWS;

bool is_constant(std::uint8_t grade) { return grade == GRADE_CONSTANT; }
bool is_varied(std::uint8_t grade) { return grade < GRADE_CONSTANT; }

/// What the two kinds of tally share. No search looks at constant windows, so `start` counts their
/// pairs.
class TallyReduction : public Reduction {
 public:
  TallyReduction(Join& join, const TallyRule& rule) : join_(join), rule_(rule) {
    if (!join.metric.normalize)
      rule_.tally.farthest = std::ldexp(rule.tally.farthest, -join.exponent);
  }

  [[nodiscard]] Demands demands() const override {
    return {.tally = rule_.tally, .cells = rule_.bins[0].count * rule_.bins[1].count, .cost = 3};
  }

  [[nodiscard]] std::vector<std::int64_t> identity() const override {
    const auto [keeps, farthest, top, slope] = rule_.tally;
    const auto word = [](double value) { return std::bit_cast<std::int64_t>(value); };
    std::vector<std::int64_t> words{keeps, word(farthest), word(top), word(slope)};
    for (const Bins& bins : rule_.bins)
      words.insert(words.end(), {bins.count, bins.windows, bins.first});
    return words;
  }

  [[nodiscard]] std::vector<std::int64_t> save() const override { return kept_; }

  bool restore(std::span<const std::int64_t> words, runtime::Monitor& /*monitor*/) override {
    if (words.size() != kept_.size()) return false;
    std::ranges::copy(words, kept_.begin());
    return true;
  }

  Reach grade(Reach tallest) override {
    const double farthest = std::min(rule_.tally.farthest, join_.metric.normalize ? 2 : HUGE_VAL);
    return grade_for_tally(join_, rule_.tolerance * farthest * farthest, tallest);
  }

  std::unique_ptr<TileWorker> make_worker(const DeviceShare& share, const Tuning& tuning,
                                          std::shared_mutex& mutex) override {
    return std::make_unique<Worker>(*this, share, tuning, mutex);
  }

  virtual void write(Tallied& tallied) = 0;

 protected:
  /// What a tile's search adds to. The sides are always two, so that each pair comes once.
  struct Draft {
    std::array<TileSide, 2> sides;
    std::array<std::vector<std::uint64_t>, 2> ranks;
    std::vector<std::int64_t> cells;
  };

  /// Completes a draft whose ranks are 0, with the reduction locked for reading.
  virtual void prepare(const Tile& /*tile*/, Draft& /*draft*/) const {}
  virtual void commit(const Tile& tile, const Draft& draft) = 0;

  [[nodiscard]] std::int64_t weight_at(double distance) const {
    return static_cast<std::int64_t>(measured_weight(rule_.tally, distance));
  }

  Join& join_;
  TallyRule rule_;
  std::vector<std::int64_t> kept_;

 private:
  class Worker final : public TileWorker {
   public:
    Worker(TallyReduction& owner, const DeviceShare& share, const Tuning& tuning,
           std::shared_mutex& mutex)
        : owner_(owner),
          share_(share),
          least_grade_(std::max<std::int32_t>(tuning.least_grade, kernels::GRADE_FLOAT64)),
          mutex_(mutex),
          searcher_(backend::driver_of(share.device)
                        .make_searcher(share.device, share.settings, tuning)) {}

    Efforts search(const Tile& tile, runtime::Monitor& monitor) override {
      const Join& join = owner_.join_;
      for (const int s : {0, 1}) {
        const Side side = join.direction(s).rows.side(tile.first_slots().at(s),
                                                      (s == 0 ? tile.rows : tile.columns).end);
        draft_.ranks.at(s).assign(side.size, 0);
        draft_.sides.at(s) = {.side = side, .ranks = draft_.ranks.at(s), .seeks = true};
      }
      {
        const std::shared_lock lock(mutex_);
        owner_.prepare(tile, draft_);
      }
      return search_tile(
          {draft_.sides, tile.local_once(join.excluded), tile.is_triangle, least_grade_}, share_,
          *searcher_, monitor);
    }

    void commit(const Tile& tile) override { owner_.commit(tile, draft_); }

   private:
    TallyReduction& owner_;
    const DeviceShare& share_;
    std::int32_t least_grade_;
    std::shared_mutex& mutex_;
    std::unique_ptr<Searcher> searcher_;
    Draft draft_;
  };
};

/// It keeps the totals of the rows' slots, then those of a second series.
class Totals final : public TallyReduction {
 public:
  Totals(Join& join, const TallyRule& rule)
      : TallyReduction(join, rule), second_(join.is_self() ? 0 : join.a().size()) {
    kept_.resize(second_ + join.b().size());
  }

  void start(const Execution& /*on_host*/, runtime::Monitor& /*monitor*/) override {
    add_constants(join_.direction(0), 0);
    if (!join_.is_self()) add_constants(join_.direction(1), second_);
  }

  void write(Tallied& tallied) override {
    tallied.kept.assign(kept_.begin() + LEAD_WINDOWS, kept_.begin() + join_.a().size());
    if (join_.directions == 2)
      tallied.second.assign(kept_.begin() + second_ + LEAD_WINDOWS, kept_.end());
  }

 private:
  void add_constants(const Direction& direction, std::int64_t first) {
    const auto has_constant = [](const Windows& windows) {
      return std::ranges::any_of(windows.grade, is_constant);
    };
    if (!has_constant(direction.rows) && !has_constant(direction.columns)) return;
    const std::int64_t size = direction.columns.size();
    for (const auto is_of_kind : {is_constant, is_varied}) {
      std::vector<std::int64_t> before{0};
      for (const std::uint8_t grade : direction.columns.grade)
        before.push_back(before.back() + (is_of_kind(grade) ? 1 : 0));
      for (std::int64_t i = 0; i < direction.rows.size(); ++i) {
        const std::uint8_t grade = direction.rows.grade[i];
        if (!is_constant(grade) && !(is_varied(grade) && is_of_kind == is_constant)) continue;
        const std::int64_t from = std::clamp<std::int64_t>(i + direction.excluded.from, 0, size);
        const std::int64_t end = std::clamp(i + direction.excluded.to + 1, from, size);
        kept_[first + i] +=
            (before[size] - before[end] + before[from]) * weight_at(is_of_kind(grade) ? 0 : 1);
      }
    }
  }

  void commit(const Tile& tile, const Draft& draft) override {
    for (const int s : {0, 1}) {
      std::int64_t* total = &kept_[s * second_ + tile.first_slots().at(s)];
      for (const std::uint64_t gain : draft.ranks.at(s))
        *total++ += static_cast<std::int64_t>(gain);
    }
  }

  std::int64_t second_;
};

/// It keeps the cells, row by row. Those of a self-join are mirrored at the end.
class GreatestInCells final : public TallyReduction {
 public:
  GreatestInCells(Join& join, const TallyRule& rule)
      : TallyReduction(join, rule), width_(rule.bins[1].count) {
    kept_.resize(rule.bins[0].count * width_);
  }

  void start(const Execution& /*on_host*/, runtime::Monitor& /*monitor*/) override {
    const Tile whole = whole_tile(join_);
    for (const auto& [row_kind, column_kind] : {std::pair<Kind, Kind>(is_constant, is_constant),
                                                {is_constant, is_varied},
                                                {is_varied, is_constant}}) {
      const std::int64_t weight = weight_at(row_kind == column_kind ? 0 : 1);
      for_each_cell_with_pairs(
          whole, row_kind, column_kind,
          [&](std::int64_t row, std::int64_t column) { raise(row, column, weight); });
    }
  }

  void write(Tallied& tallied) override {
    for (std::int64_t row = 0; join_.is_self() && row < width_; ++row) {
      for (std::int64_t column = row + 1; column < width_; ++column)
        raise(column, row, kept_[row * width_ + column]);
    }
    tallied.kept = std::move(kept_);
  }

 private:
  using Kind = bool (*)(std::uint8_t);

  /// A cell that no pair can reach would keep its whole line from being ruled out.
  static constexpr std::int64_t unreachable = std::int64_t{1} << 60;

  void raise(std::int64_t row, std::int64_t column, std::int64_t weight) {
    kept_[row * width_ + column] = std::max(kept_[row * width_ + column], weight);
  }

  /// For each bin that has windows of a kind among these slots: the bin, and the first and last.
  [[nodiscard]] std::vector<std::array<std::int64_t, 3>> extents(int side, Range slots,
                                                                 Kind kind) const {
    std::vector<std::array<std::int64_t, 3>> found;
    const Windows& windows = join_.direction(side).rows;
    for (std::int64_t i = slots.begin; i < slots.end; ++i) {
      if (!kind(windows.grade[i])) continue;
      const std::int64_t bin = rule_.bins.at(side).of(i);
      if (found.empty() || found.back()[0] != bin) found.push_back({bin, i, i});
      found.back()[2] = i;
    }
    return found;
  }

  template <class Visit>
  void for_each_cell_with_pairs(const Tile& tile, Kind row_kind, Kind column_kind,
                                Visit visit) const {
    const Zone zone{tile.is_triangle ? -Zone::endless : join_.excluded.from, join_.excluded.to};
    const auto columns = extents(1, tile.columns, column_kind);
    for (const auto& [row, first_row, last_row] : extents(0, tile.rows, row_kind)) {
      for (const auto& [column, first_column, last_column] : columns) {
        if (!zone.holds(first_column - last_row) || !zone.holds(last_column - first_row))
          visit(row, column);
      }
    }
  }

  /// The bins that a side of a tile reaches into.
  [[nodiscard]] Range bins_of(int side, Range slots) const {
    return {rule_.bins.at(side).of(slots.begin), rule_.bins.at(side).of(slots.end - 1) + 1};
  }

  void prepare(const Tile& tile, Draft& draft) const override {
    const Range rows = bins_of(0, tile.rows);
    const Range columns = bins_of(1, tile.columns);
    draft.cells.assign(rows.size() * columns.size(), unreachable);
    for_each_cell_with_pairs(
        tile, is_varied, is_varied, [&](std::int64_t row, std::int64_t column) {
          draft.cells[(row - rows.begin) * columns.size() + column - columns.begin] =
              kept_[row * width_ + column];
        });
    const auto height = static_cast<std::int32_t>(rows.size());
    const auto width = static_cast<std::int32_t>(columns.size());
    for (const int s : {0, 1}) {
      TileSide& side = draft.sides.at(s);
      side.cells = draft.cells;
      side.line = s == 0 ? kernels::Line{width, 1} : kernels::Line{height, width};
      for (std::int64_t i = LEAD_WINDOWS; i < side.side.size; ++i) {
        const std::int64_t bin = rule_.bins.at(s).of(tile.first_slots().at(s) + i);
        side.ranks[i] = s == 0 ? (bin - rows.begin) * width : bin - columns.begin;
      }
    }
  }

  void commit(const Tile& tile, const Draft& draft) override {
    const Range rows = bins_of(0, tile.rows);
    const Range columns = bins_of(1, tile.columns);
    for (std::int64_t at = 0; at < std::ssize(draft.cells); ++at) {
      if (draft.cells[at] != unreachable)
        raise(rows.begin + at / columns.size(), columns.begin + at % columns.size(),
              draft.cells[at]);
    }
  }

  std::int64_t width_;
};

}  // namespace

Tallied take_tally(const Request& request, const TallyRule& rule, const Execution& execution,
                   const Tuning& tuning) {
  request.validate();
  runtime::Monitor monitor(request.operation, execution, 1);
  Tallied tallied;
  runtime::run_in_arena(execution.device, execution.threads, [&] {
    Join join = prepare_join(request);
    std::unique_ptr<TallyReduction> reduction;
    if (rule.tally.keeps == kernels::KEEP_TOTALS) {
      reduction = std::make_unique<Totals>(join, rule);
    } else {
      reduction = std::make_unique<GreatestInCells>(join, rule);
    }
    tallied.report = run(request, join, *reduction, execution, tuning, monitor);
    reduction->write(tallied);
  });
  monitor.finish();
  return tallied;
}

}  // namespace kalta::join
