#include "join/pruned_search.hpp"

#include <algorithm>
#include <atomic>

#include "backend/join/costs.hpp"
#include "runtime/parallel.hpp"
#include "runtime/stop.hpp"

namespace kalta::join {
namespace {

// A constant window is at 1 from any other, exactly. Many rows can tie there, and with their exact
// distance for a bound the first of them is known to come first.
float first_bound(const Direction& direction, const Nearest& nearest, std::int64_t i) {
  const std::int64_t seed = nearest.seeds(i).front();
  if (direction.rows.grade[i] >= kernels::GRADE_CONSTANT)
    return seed < 0 ? PrunedSearch::retired : static_cast<float>(direction.distance(i, seed));
  const Metric& metric = direction.join.metric;
  const std::int64_t key = nearest.key_to_beat(i);
  if (key == Nearest::settled && !metric.normalize) return 0;
  const float bound = cpu::final_bound(
      metric, key == Nearest::settled ? 0 : distance_of(metric, key), close_enough(direction.join));
  return seed >= 0 && direction.columns.grade[seed] == kernels::GRADE_CONSTANT
             ? std::min(bound, 1.0F)
             : bound;
}

}  // namespace

PrunedSearch::PrunedSearch(const Direction& direction, Nearest& nearest, double budget)
    : direction(direction), nearest(nearest), bounds(direction.rows.size()), budget(budget) {
  runtime::for_each_piece(std::ssize(bounds), 1 << 16, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) bounds[i] = first_bound(direction, nearest, i);
  });
}

double PrunedSearch::limit(std::int64_t i) const {
  const std::int64_t key = nearest.key_to_beat(i);
  if (key == Nearest::settled) return -1;
  return std::min<double>(bounds[i], distance_of(direction.join.metric, key));
}

cpu::BoundedDiagonal PrunedSearch::along(std::int64_t diagonal) {
  const Join& join = direction.join;
  return {join.metric,
          direction.rows.side(),
          direction.columns.side(),
          diagonal,
          close_enough(join),
          bounds.data(),
          join.is_self() ? bounds.data() : nullptr};
}

void PrunedSearch::bound_by(std::span<const std::int64_t> guesses) {
  runtime::for_each_piece(std::ssize(guesses), 2048, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t last = begin; begin < end; begin = ++last) {
      const std::int64_t diagonal = guesses[begin] - begin;
      while (last + 1 < end && guesses[last + 1] - (last + 1) == diagonal) ++last;
      if (guesses[begin] < 0 || direction.excluded.holds(diagonal)) continue;
      cpu::lower_bounds(along(diagonal),
                        {begin + kernels::LEAD_WINDOWS, last + 1 + kernels::LEAD_WINDOWS});
    }
  });
}

double PrunedSearch::follow(std::int64_t i, std::int64_t j) {
  const Join& join = direction.join;
  // A walk only goes forwards, so it is started afresh for each stretch.
  const std::int64_t first_stretch = std::max(16, join.metric.window / 8);
  const cpu::BoundedDiagonal diagonal = along(j - i);
  double cost = 0;
  for (const bool is_ahead : {true, false}) {
    Range rows{i, i};
    for (std::int64_t stretch = first_stretch;;
         stretch = std::min(stretch * 3 / 2, 32 * first_stretch)) {
      rows =
          is_ahead ? Range{rows.end, rows.end + stretch} : Range{rows.begin - stretch, rows.begin};
      cost += measuring_cost(join.metric.window) + walked_pair_cost * static_cast<double>(stretch);
      const Range lowered = cpu::lower_bounds(diagonal, rows);
      const std::int64_t idle = is_ahead ? rows.end - lowered.end : lowered.begin - rows.begin;
      if (lowered.size() <= 0 || idle >= first_stretch) break;
      if (stretch > 1024) runtime::poll();
    }
  }
  return cost;
}

const cpu::RowScan& PrunedSearch::row_scan() {
  if (!row_scan_) row_scan_.emplace(direction.join.metric, direction.columns.side());
  return *row_scan_;
}

double PrunedSearch::row_cost() const {
  const std::int64_t columns = direction.columns.size();
  return cpu::RowScan::column_cost(direction.join.metric.window, columns) *
         static_cast<double>(columns);
}

void PrunedSearch::finish_rows(std::span<const std::int64_t> rows, double furthest) {
  if (rows.empty()) return;
  const cpu::RowScan& scan = row_scan();
  std::atomic<double> cost = 0;
  runtime::for_each_piece(std::ssize(rows), scan.lanes, [&](std::int64_t begin, std::int64_t end) {
    std::vector<cpu::RowVisit> visits;
    for (const std::int64_t i : rows.subspan(begin, end - begin))
      visits.push_back({i, 0, scan.groups, std::min(limit(i), furthest)});
    cost += scan.scan(direction.rows.side(), direction.excluded, visits);
    for (const cpu::RowVisit& visit : visits) nearest.offer(visit.row, {visit.key, visit.column});
  });
  spent += cost;
}

}  // namespace kalta::join
