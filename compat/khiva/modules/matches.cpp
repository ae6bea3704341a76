// The distance profiles of queries, and the best entries of those and of matrix profiles.

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "kalta/search.hpp"
#include "series.hpp"

using namespace khiva;

namespace {

using Positions = std::vector<std::int64_t>;

enum class Order { nearest_first, nearest_and_latest_first, farthest_first };

/// Ties keep the order of their positions unless `order` says otherwise, and NaN comes last.
Positions ranked(std::span<const double> distances, Order order) {
  Positions positions(distances.size());
  std::iota(positions.begin(), positions.end(), 0);
  if (order == Order::nearest_and_latest_first) std::ranges::reverse(positions);
  std::ranges::stable_sort(positions, {}, [&](std::int64_t position) {
    const double distance = distances[position];
    return std::isnan(distance) ? infinity : order == Order::farthest_first ? -distance : distance;
  });
  return positions;
}

/// Windows that are equally near can differ by the rounding of a Fourier transform.
void order_ties_by_position(Positions& order, const Values& distance) {
  constexpr double rounding = 1e-9;
  for (auto first = order.begin(); first != order.end();) {
    const double limit = distance[*first] + rounding;
    const auto end =
        std::find_if(first, order.end(), [&](std::int64_t i) { return distance[i] > limit; });
    std::sort(first, end);
    first = end;
  }
}

/// Pairs of windows, which block others that are near in both.
class TakenPairs {
 public:
  explicit TakenPairs(std::int64_t reach) : reach_(reach) {}

  void add(double position, double neighbor) { pairs_.emplace(position, neighbor); }

  [[nodiscard]] bool blocks(double position, double neighbor) const {
    const auto reach = static_cast<double>(reach_);
    return std::any_of(pairs_.lower_bound(position - reach), pairs_.upper_bound(position + reach),
                       [&](const auto& pair) { return std::abs(pair.second - neighbor) <= reach; });
  }

 private:
  std::int64_t reach_;
  std::map<double, double> pairs_;
};

std::array<Array, 3> best_entries(const khiva_array* profile, const khiva_array* index,
                                  std::int64_t m, std::int64_t n, bool self_join, Order order) {
  const Series distances(profile, "profile");
  const Series neighbors(index, "index");
  if (distances.dims() != neighbors.dims()) {
    fail(KHIVA_ERROR_SIZE, "profile is {} and index is {}; they must have equal extents",
         distances.dims().text(), neighbors.dims().text());
  }
  if (!is_integer(neighbors.type())) {
    fail(KHIVA_ERROR_TYPE, "index is {}; use an integer type", name_of(neighbors.type()));
  }
  const std::int64_t spacing = (within(m, "m", 1) + 1) / 2;
  within(n, "n", 1, (distances.length() + spacing - 1) / spacing);

  std::array<Values, 3> best;
  for (std::int64_t column = 0; column < distances.count(); ++column) {
    const Values distance = distances[column].to_float64();
    const Values neighbor = neighbors[column].to_float64();
    TakenPairs taken(m / 2);
    std::int64_t found = 0;
    for (const std::int64_t i : ranked(distance, order)) {
      const auto position = static_cast<double>(i);
      if (taken.blocks(position, neighbor[i])) continue;
      if (self_join && taken.blocks(neighbor[i], position)) continue;
      taken.add(position, neighbor[i]);
      best[0].push_back(distance[i]);
      best[1].push_back(neighbor[i]);
      best[2].push_back(position);
      if (++found == n) break;
    }
    if (found < n) {
      fail(KHIVA_ERROR_ARGUMENT, "n is {} but only {} pairs do not overlap; use at most that", n,
           found);
    }
  }
  const Dims dims = distances.rows_each(n);
  return {Array(distances.type(), dims, best[0]), Array(KHIVA_U32, dims, best[1]),
          Array(KHIVA_U32, dims, best[2])};
}

/// Every query against every series.
class Search {
 public:
  Search(const khiva_array* q, const khiva_array* t) : queries_(q, "q", 2), series_(t, "t", 2) {
    series_.require_length(queries_.length());
  }

  [[nodiscard]] std::int64_t windows() const { return series_.length() - queries_.length() + 1; }
  [[nodiscard]] Dims dims(std::int64_t rows) const {
    return {rows, queries_.count(), series_.count()};
  }
  [[nodiscard]] Type type() const { return promoted(queries_.real_type(), series_.real_type()); }

  /// One column of the result.
  [[nodiscard]] Values distances(std::int64_t column) const {
    return kalta::distance_profile(queries_[column % queries_.count()],
                                   series_[column / queries_.count()]);
  }

 private:
  Series queries_;
  Series series_;
};

}  // namespace

void find_best_n_discords(const khiva_array* profile, const khiva_array* index, long m, long n,
                          khiva_array* distances, khiva_array* indices,
                          khiva_array* subsequence_indices, bool self_join, KHIVA_STATUS) {
  KHIVA_CALL.give({distances, indices, subsequence_indices}, [&] {
    return best_entries(profile, index, m, n, self_join, Order::farthest_first);
  });
}

void find_best_n_motifs(const khiva_array* profile, const khiva_array* index, long m, long n,
                        khiva_array* distances, khiva_array* indices,
                        khiva_array* subsequence_indices, bool self_join, KHIVA_STATUS) {
  // In Khiva rounding error decides ties, and its clients' tests expect the later position.
  KHIVA_CALL.give({distances, indices, subsequence_indices}, [&] {
    return best_entries(profile, index, m, n, self_join, Order::nearest_and_latest_first);
  });
}

void find_best_n_occurrences(const khiva_array* q, const khiva_array* t, long n,
                             khiva_array* distances, khiva_array* indices, KHIVA_STATUS) {
  KHIVA_CALL.give({distances, indices}, [&] {
    const Search search(q, t);
    const Dims dims = search.dims(within(n, "n", 1, search.windows()));
    Values nearest;
    Positions positions;
    for (std::int64_t column = 0; column < dims.columns(); ++column) {
      const Values distance = search.distances(column);
      Positions order = ranked(distance, Order::nearest_first);
      for (std::int64_t rank = 0; rank < n; ++rank) nearest.push_back(distance[order[rank]]);
      order_ties_by_position(order, distance);
      positions.insert(positions.end(), order.begin(), order.begin() + n);
    }
    return std::array{Array(search.type(), dims, nearest), Array(KHIVA_U32, dims, positions)};
  });
}

void mass(const khiva_array* q, const khiva_array* t, khiva_array* distances, KHIVA_STATUS) {
  KHIVA_CALL.give(distances, [&] {
    const Search search(q, t);
    const Dims dims = search.dims(search.windows());
    Values all;
    for (std::int64_t column = 0; column < dims.columns(); ++column) {
      const Values distance = search.distances(column);
      all.insert(all.end(), distance.begin(), distance.end());
    }
    return Array(search.type(), dims, all);
  });
}
