#include "join/furthest_rows.hpp"

#include <algorithm>
#include <atomic>
#include <queue>
#include <set>
#include <unordered_map>

#include "backend/join/costs.hpp"
#include "runtime/parallel.hpp"

namespace kalta::join {
namespace {

/// A row with its bound or its final distance. The greater is the further, and then the earlier.
struct Contender {
  double distance;
  std::int64_t row;

  bool operator<(const Contender& other) const {
    return distance != other.distance ? distance < other.distance : row > other.row;
  }
};

class FurthestRows {
 public:
  explicit FurthestRows(PrunedSearch& search)
      : search_(search),
        join_(search.direction.join),
        scan_(search.row_scan()),
        block_size_(std::clamp(join_.metric.window / 2, 64, 4096)),
        rows_a_piece_(std::max<std::int64_t>(scan_.lanes - 1, 1)) {
    for (std::int64_t row = 0; row < std::ssize(search.bounds); row += block_size_)
      enter_block(row);
  }

  std::optional<std::vector<Discord>> find(std::int64_t top, runtime::Monitor& monitor,
                                           double share) {
    std::vector<Discord> found;
    while (std::ssize(found) < top) {
      while (!finished_.empty() && is_taken(finished_.top().row)) finished_.pop();
      const bool has_leader = refresh_leader();
      if (!finished_.empty() && (!has_leader || is_ahead(finished_.top(), leaders_.top()))) {
        found.push_back(take(finished_.top().row));
      } else if (!has_leader) {
        break;
      } else if (search_.can_afford(0)) {
        const double before = search_.spent;
        refine();
        monitor.advance(share * (search_.spent - before) / search_.budget);
      } else {
        return std::nullopt;
      }
    }
    return found;
  }

 private:
  /// The turns of a scan that a row has had.
  struct Turns {
    std::int64_t first;
    std::int64_t count;
  };

  [[nodiscard]] std::span<float> block_of(std::int64_t row) const {
    const std::span<float> rest =
        std::span(search_.bounds).subspan(row / block_size_ * block_size_);
    return rest.first(std::min<std::size_t>(rest.size(), block_size_));
  }

  void enter_block(std::int64_t row) {
    const float& highest = *std::ranges::max_element(block_of(row));
    if (highest != PrunedSearch::retired)
      leaders_.push({highest, &highest - search_.bounds.data()});
  }

  /// Bounds only fall, so an entry that is still true is the highest of all.
  bool refresh_leader() {
    while (!leaders_.empty() && leaders_.top().distance != search_.bounds[leaders_.top().row]) {
      const std::int64_t row = leaders_.top().row;
      leaders_.pop();
      enter_block(row);
    }
    return !leaders_.empty();
  }

  /// A bound that a distance equals is exact, or has room to spare.
  [[nodiscard]] bool is_ahead(Contender finished, Contender leader) const {
    return Contender{join_.to_public(leader.distance), leader.row} < finished;
  }

  [[nodiscard]] bool is_taken(std::int64_t row) const {
    const auto next = taken_.upper_bound(row - join_.metric.window);
    return next != taken_.end() && *next < row + join_.metric.window;
  }

  Discord take(std::int64_t row) {
    taken_.insert(row);
    std::fill(
        search_.bounds.begin() + std::max<std::int64_t>(row - join_.metric.window + 1, 0),
        search_.bounds.begin() + std::min(row + join_.metric.window, std::ssize(search_.bounds)),
        PrunedSearch::retired);
    const auto [distance, slot] = search_.nearest.winner(row);
    return {position_of(row), join_.to_public(distance), position_of(slot)};
  }

  /// The leaders of some blocks each meet more columns. The first doubles those it has met.
  void refine() {
    std::vector<std::int64_t> leaders;
    std::vector<std::int64_t> done;
    std::vector<cpu::RowVisit> visits;
    for (; std::ssize(leaders) < rows_a_piece_ * runtime::thread_count() && refresh_leader();
         leaders_.pop()) {
      const std::int64_t row = leaders.emplace_back(leaders_.top().row);
      if (search_.limit(row) < 0) {
        add_settled_rows(row, done);
        continue;
      }
      Turns& turns = turns_.try_emplace(row, Turns{round_, 0}).first->second;
      const std::int64_t more = std::clamp<std::int64_t>(
          leaders.size() == 1 ? turns.count : turns.count / 8, 1, scan_.groups - turns.count);
      visits.push_back({row, turns.first + turns.count, more, search_.limit(row)});
      turns.count += more;
      if (turns.count == scan_.groups) done.push_back(row);
    }
    ++round_;
    run(visits);
    finish(done);
    for (const std::int64_t row : leaders) enter_block(row);
  }

  void add_settled_rows(std::int64_t leader, std::vector<std::int64_t>& done) const {
    for (const float& bound : block_of(leader)) {
      const std::int64_t row = &bound - search_.bounds.data();
      if (bound == search_.bounds[leader] && search_.limit(row) < 0) done.push_back(row);
    }
  }

  void run(std::vector<cpu::RowVisit>& visits) {
    if (visits.empty()) return;
    // A long first visit is shared among the pieces.
    const std::int64_t pieces = divide_up(std::ssize(visits), rows_a_piece_);
    const cpu::RowVisit first = visits.front();
    std::vector<std::vector<cpu::RowVisit>> work(pieces);
    for (std::int64_t p = 0; p < pieces; ++p) {
      const Range turns{first.turns * p / pieces, first.turns * (p + 1) / pieces};
      if (turns.size() > 0)
        work[p].push_back({first.row, first.first_turn + turns.begin, turns.size(), first.limit});
    }
    for (std::size_t v = 1; v < visits.size(); ++v) work[v % pieces].push_back(visits[v]);

    std::atomic<double> cost = 0;
    runtime::for_each_piece(pieces, 1, [&](std::int64_t p, std::int64_t) {
      double own = scan_.scan(search_.direction.rows.side(), search_.direction.excluded, work[p]);
      for (const cpu::RowVisit& visit : work[p]) {
        if (visit.column >= 0) own += search_.follow(visit.row, visit.column);
      }
      cost += own;
    });
    search_.spent += cost;
    for (const std::vector<cpu::RowVisit>& piece : work) {
      for (const cpu::RowVisit& visit : piece)
        search_.nearest.offer(visit.row, {visit.key, visit.column});
    }
  }

  void finish(const std::vector<std::int64_t>& rows) {
    std::vector<double> distances(rows.size());
    runtime::for_each_piece(std::ssize(rows), 128, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t r = begin; r < end; ++r)
        distances[r] = join_.to_public(search_.nearest.winner(rows[r]).first);
    });
    for (std::size_t r = 0; r < rows.size(); ++r) {
      search_.bounds[rows[r]] = PrunedSearch::retired;
      if (std::isfinite(distances[r])) finished_.push({distances[r], rows[r]});
    }
    search_.spent += measuring_cost(join_.metric.window) * static_cast<double>(rows.size());
  }

  PrunedSearch& search_;
  const Join& join_;
  const cpu::RowScan& scan_;
  std::int64_t block_size_;
  /// A lane is left for a share of the first visit.
  std::int64_t rows_a_piece_;
  std::int64_t round_ = 0;
  /// For each block of rows, the one whose bound was the highest when it was last looked at.
  std::priority_queue<Contender> leaders_;
  /// With their public distances.
  std::priority_queue<Contender> finished_;
  std::unordered_map<std::int64_t, Turns> turns_;
  std::set<std::int64_t> taken_;
};

}  // namespace

std::optional<std::vector<Discord>> furthest_rows(PrunedSearch& search, std::int64_t top,
                                                  runtime::Monitor& monitor, double share) {
  return FurthestRows(search).find(top, monitor, share);
}

}  // namespace kalta::join
