#include "join/sweeps.hpp"

#include <algorithm>
#include <limits>

namespace kalta::join {
namespace {

using kernels::GRADE_FLOAT32;
using kernels::GRADE_FLOAT64;
using kernels::GRADE_RESTART;
using kernels::LEAD_WINDOWS;
using kernels::STEP_GROUP;

std::int64_t total_size(const std::vector<Range>& ranges) {
  std::int64_t total = 0;
  for (const Range& range : ranges) total += range.size();
  return total;
}

/// A side's windows as runs of one grade.
class Runs {
 public:
  explicit Runs(const Side& side) {
    const std::uint8_t* end = side.grade + side.size;
    for (const std::uint8_t* at = side.grade + LEAD_WINDOWS; at < end;) {
      const std::uint8_t* next = std::find_if(at, end, [&](auto grade) { return grade != *at; });
      runs_.push_back({{at - side.grade, next - side.grade}, *at});
      at = next;
    }
  }

  [[nodiscard]] std::vector<Range> select(kernels::Selection selection) const {
    std::vector<Range> selected;
    for (const auto& [range, grade] : runs_) {
      if (grade >= selection.least_grade && grade <= selection.greatest_grade) {
        selected.push_back(range);
      }
    }
    return selected;
  }

  [[nodiscard]] std::int64_t count(kernels::Selection selection) const {
    return total_size(select(selection));
  }

 private:
  std::vector<std::pair<Range, std::uint8_t>> runs_;
};

/// The fewest strips of this height that cover `rows`. The last is repeated to fill its band.
std::vector<std::int32_t> cover(const std::vector<Range>& rows, std::int64_t height, Shape shape) {
  std::vector<std::int32_t> strips;
  std::int64_t covered = 0;
  for (const Range& range : rows) {
    for (covered = std::max(covered, range.begin); covered < range.end; covered += height) {
      strips.push_back(static_cast<std::int32_t>(covered));
    }
  }
  strips.resize(divide_up(std::ssize(strips), shape.strips) * shape.strips, strips.back());
  return strips;
}

/// Tall strips spread the cost of starting each diagonal. Short ones waste less on scattered rows,
/// on the last band, and below the diagonal of a triangle.
void lay_strips(Sweep& sweep, const std::vector<Range>& rows, std::int64_t columns,
                bool is_triangle, const Settings& settings, Shape shape) {
  const std::int64_t span = rows.back().end - rows.front().begin;
  double least_cost = std::numeric_limits<double>::infinity();
  // A walk bounds its own error, however long it is.
  const std::int64_t tallest =
      settings.reach.height * (sweep.grade == GRADE_RESTART ? shape.walk_stretch : 1);
  for (std::int64_t limit = tallest; limit >= STEP_GROUP;
       limit = limit * 3 / 4 / STEP_GROUP * STEP_GROUP) {
    const std::int64_t strips_wanted = divide_up(span, limit * shape.strips) * shape.strips;
    const std::int64_t height = divide_up(span, strips_wanted * STEP_GROUP) * STEP_GROUP;
    std::vector<std::int32_t> strips = cover(rows, height, shape);
    const std::int64_t met = is_triangle ? (columns + height * shape.strips) / 2 : columns;
    const double starts = static_cast<double>(std::ssize(strips) * (met + height + shape.width)) *
                          start_cost(settings.metric);
    const double cost =
        starts + static_cast<double>(std::ssize(strips) * height * (met + shape.width));
    // Shorter strips can only cost more once their starts alone outweigh the best so far.
    if (starts > least_cost) break;
    if (cost < least_cost) {
      least_cost = cost;
      sweep.layout.height = static_cast<std::int32_t>(height);
      sweep.strips = std::move(strips);
    }
  }
}

class TileSearch {
 public:
  TileSearch(const TileTask& task, const Settings& settings, Searcher& searcher,
             runtime::Monitor& monitor)
      : task_(task), settings_(settings), searcher_(searcher), monitor_(monitor) {
    for (const TileSide& side : task.sides) runs_.emplace_back(side.side);
  }

  Efforts run() {
    const auto last = static_cast<std::int32_t>(task_.sides.size() - 1);
    std::int32_t bulk = bulk_grade();
    if (bulk < GRADE_RESTART && screen(last)) {
      bulk = GRADE_FLOAT64;
    } else {
      sweep({bulk, task_.sparse_side, last - task_.sparse_side, {0, bulk}, {0, bulk}},
            task_.is_triangle);
    }
    // The few windows of a dearer grade serve as rows, whichever side they are on.
    for (std::int32_t grade = bulk + 1; grade <= GRADE_RESTART; ++grade) {
      sweep({grade, 0, last, {grade, grade}, {0, grade}}, false);
      if (last > 0) sweep({grade, last, 0, {grade, grade}, {0, grade - 1}}, false);
    }
    return efforts_;
  }

 private:
  /// A cheap sweep is not worth running if dear ones must go over most of the tile again.
  [[nodiscard]] std::int32_t bulk_grade() const {
    const auto share_from = [&](std::int32_t grade) {
      const auto share = [&](const Runs& runs) {
        return static_cast<double>(runs.count({grade, GRADE_RESTART})) /
               static_cast<double>(runs.count({0, kernels::GRADE_GAP}));
      };
      return share(runs_.front()) + share(runs_.back());
    };
    const std::int32_t grade = share_from(GRADE_RESTART) > 0.9    ? GRADE_RESTART
                               : share_from(GRADE_FLOAT64) > 0.45 ? GRADE_FLOAT64
                                                                  : GRADE_FLOAT32;
    return std::max(grade, task_.least_grade);
  }

  [[nodiscard]] std::int64_t columns_of(const Sweep& sweep) const {
    return task_.sides[sweep.column_side].side.size - LEAD_WINDOWS;
  }

  void exclude(Sweep& sweep, bool is_triangle) const {
    const Zone zone = sweep.row_side == 0 ? task_.excluded : task_.excluded.transposed();
    join::exclude(sweep.layout, {is_triangle ? -Zone::endless : zone.from, zone.to});
  }

  /// Covers all pairs but those of a walk. Returns false if there is no screen, or it gave up.
  bool screen(std::int32_t last) {
    const kernels::Selection swept{0, GRADE_FLOAT64};
    Sweep all{GRADE_FLOAT64, task_.sparse_side, last - task_.sparse_side, swept, swept};
    exclude(all, task_.is_triangle);
    all.pairs = static_cast<double>(runs_[all.row_side].count(swept) * columns_of(all)) /
                (task_.is_triangle ? 2 : 1);
    if (all.pairs == 0) return true;
    const std::optional<Leftovers> left = searcher_.screen(all, efforts_.back(), monitor_);
    if (!left) return false;
    for (std::int32_t side = 0; side <= last; ++side) {
      Sweep rest{GRADE_FLOAT64, side, last - side, swept, swept};
      rest.serves_rows_alone = true;
      sweep(rest, left->at(side), false);
    }
    return true;
  }

  void sweep(const Sweep& all, bool is_triangle) {
    sweep(all, runs_[all.row_side].select(all.rows), is_triangle);
  }

  void sweep(Sweep sweep, const std::vector<Range>& rows, bool is_triangle) {
    if (rows.empty() || runs_[sweep.column_side].count(sweep.columns) == 0) return;
    const std::int64_t columns = columns_of(sweep);
    exclude(sweep, is_triangle);
    sweep.pairs = static_cast<double>(total_size(rows) * columns) / (is_triangle ? 2 : 1);
    for (bool done = false; !done; ++sweep.grade) {
      const Shape shape = searcher_.shape(sweep.grade);
      lay_strips(sweep, rows, columns, is_triangle, settings_, shape);
      lay_blocks(sweep.layout, columns, shape.width);
      if (settings_.tallies()) {
        // A tally must meet each pair once, so the repeats become strips past the last row.
        const auto beyond = static_cast<std::int32_t>(task_.sides[sweep.row_side].side.size);
        std::fill(std::ranges::find(sweep.strips, sweep.strips.back()) + 1, sweep.strips.end(),
                  beyond);
      }
      Effort effort;
      done = searcher_.sweep(sweep, effort, monitor_);
      efforts_[sweep.grade] += effort;
    }
  }

  const TileTask& task_;
  const Settings& settings_;
  Searcher& searcher_;
  runtime::Monitor& monitor_;
  std::vector<Runs> runs_;
  Efforts efforts_;
};

}  // namespace

Efforts search_tile(const TileTask& task, const DeviceShare& share, Searcher& searcher,
                    runtime::Monitor& monitor) {
  TileSearch search(task, share.settings, searcher, monitor);
  searcher.start(task.sides);
  const Efforts efforts = [&] {
    const auto turn = share.turn ? std::unique_lock(*share.turn) : std::unique_lock<std::mutex>();
    return search.run();
  }();
  searcher.finish();
  return efforts;
}

}  // namespace kalta::join
