// The filters of the index, from the cheapest: a node's box, a product of features, a product of
// whole cores in float32, the edges of the windows, and a walk along the span.

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include "backend/cpu/join/core_query.hpp"
#include "backend/join/costs.hpp"
#include "runtime/stop.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/join/core_search.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/join/direct-inl.hpp"
#include "backend/cpu/join/masks-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kalta::cpu::HWY_NAMESPACE {
namespace {

/// Adds the products of adjacent pairs of int16 to the lanes of `sum`.
template <class Tag>
HWY_INLINE auto add_pair_products(Tag tag, const std::int16_t* a, hn::Vec<Tag> b,
                                  hn::Vec<Tag> sum) {
#if HWY_TARGET == HWY_SCALAR
  const std::int32_t pair = hn::GetLane(b);
  return hn::Add(sum, hn::Set(tag, a[0] * static_cast<std::int16_t>(pair) + a[1] * (pair >> 16)));
#else
  const hn::Repartition<std::int16_t, Tag> halves;
  auto others = hn::Zero(tag);
  const auto some = hn::ReorderWidenMulAccumulate(tag, hn::LoadU(halves, a), hn::BitCast(halves, b),
                                                  hn::Zero(tag), others);
  return hn::Add(sum, hn::RearrangeToOddPlusEven(some, others));
#endif
}

/// The products of a point with the cores of a leaf that fit in the registers, plus their offsets.
struct Products {
  static constexpr hn::CappedTag<std::int32_t, 16> tag{};
  static constexpr int lanes = hn::MaxLanes(tag);
  static constexpr int vectors = std::min(leaf_cores / lanes, 8);

  HWY_INLINE explicit Products(int first) : first(first) {
    KALTA_UNROLL for (auto& sum : sums) sum = hn::Zero(tag);
  }

  HWY_INLINE void add(const CoreLeaf& leaf, const CorePoint& point, std::size_t stage) {
    KALTA_UNROLL for (int v = 0; v < vectors; ++v) {
      sums[v] = hn::Add(sums[v], hn::Load(tag, leaf.offsets[stage] + first + v * lanes));
    }
    _Pragma("GCC unroll 1") for (std::size_t k = stage * stage_features;
                                 k < (stage + 1) * stage_features; k += 2) {
      std::int32_t pair = 0;
      std::memcpy(&pair, &point.feature[k], sizeof pair);
      KALTA_UNROLL for (int v = 0; v < vectors; ++v) {
        sums[v] = add_pair_products(tag, leaf.pairs[k / 2][first + v * lanes], hn::Set(tag, pair),
                                    sums[v]);
      }
    }
  }

  [[nodiscard]] HWY_INLINE bool any_exceeds(std::int32_t least) const {
    auto most = sums[0];
    KALTA_UNROLL for (int v = 1; v < vectors; ++v) most = hn::Max(most, sums[v]);
    return !hn::AllFalse(tag, hn::Gt(most, hn::Set(tag, least)));
  }

  int first;
  decltype(hn::Zero(tag)) sums[vectors];
};

/// A bit for each core of the leaf that is within the query's reach.
HWY_INLINE std::uint64_t hits_in(const CoreLeaf& leaf, CoreQuery& query) {
  constexpr double stage_cost = 17;
  constexpr auto tag = Products::tag;
  std::uint64_t bits = 0;
  for (int first = 0; first < leaf_cores; first += Products::vectors * Products::lanes) {
    Products products(first);
    int stage = 0;
    _Pragma("GCC unroll 1") for (; stage < stages; ++stage) {
      products.add(leaf, query.point, stage);
      if (!products.any_exceeds(query.least_products[stage])) break;
    }
    query.cost += stage_cost * (stage + 2);
    if (stage < stages) continue;
    KALTA_UNROLL for (int v = 0; v < Products::vectors; ++v) {
      bits |= bits_of(tag, hn::Gt(products.sums[v], hn::Set(tag, query.least_products.back())))
              << (first + v * Products::lanes);
    }
  }
  return bits;
}

HWY_INLINE std::int32_t square_to_box(const CoreNode& node, const std::int16_t* feature) {
  std::int32_t square = 0;
  _Pragma("GCC unroll 1") for (int f = 0; f < box_features; ++f) {
    const auto gap = static_cast<std::int16_t>(
        feature[f] - std::min(std::max(feature[f], node.low[f]), node.high[f]));
    square += gap * gap;
  }
  return square;
}

/// An upper bound on the product of a shape with a column's centred core.
HWY_INLINE double core_product(std::span<const float> shape, const float* values,
                               const CoreLeaf::Column& column) {
  const hn::CappedTag<float, 16> tag;
  constexpr std::size_t lanes = hn::MaxLanes(tag);
  const auto level = hn::Set(tag, column.level);
  decltype(hn::Zero(tag)) sums[4] = {hn::Zero(tag), hn::Zero(tag), hn::Zero(tag), hn::Zero(tag)};
  for (std::size_t k = 0; k < shape.size(); k += 4 * lanes) {
    KALTA_UNROLL for (std::size_t v = 0; v < 4; ++v) {
      const auto centred = hn::Sub(hn::LoadU(tag, values + column.start + k + v * lanes), level);
      sums[v] = hn::MulAdd(hn::LoadU(tag, &shape[k + v * lanes]), centred, sums[v]);
    }
  }
  const auto sum = hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3]));
  const std::size_t roundings = shape.size() / (4 * lanes) + 16;
  return double{hn::GetLane(hn::SumOfLanes(tag, sum))} + column.error +
         0x1p-24 * static_cast<double>(roundings) * column.norm;
}

template <bool Normalize>
class Descent {
 public:
  Descent(const CoreJoin& join, std::span<CoreQuery> queries)
      : join_(join), queries_(queries), span_(join.span()), sums_(span_ + 1), later_(span_) {
    for (const CoreQuery& query : queries) {
      reaches_.push_back({.square = query.reach_square});
      std::copy_n(query.point.feature.begin(), box_features, reaches_.back().feature.begin());
    }
    live_.resize(queries.size() * (std::bit_width(join.index.nodes.size()) + 2));
    std::iota(live_.begin(), live_.begin() + std::ssize(queries), 0);
  }

  void run() { visit(0, std::span(live_).first(queries_.size())); }

 private:
  /// What the boxes need of a query, packed to stay in the cache.
  struct Reach {
    std::array<std::int16_t, box_features> feature;
    std::int32_t square;
  };

  // NOLINTNEXTLINE(misc-no-recursion): as deep as the tree.
  void visit(std::int64_t at, std::span<std::int32_t> arriving) {
    const CoreNode node = join_.index.nodes[at];
    std::int32_t* const first = arriving.data() + arriving.size();
    std::int32_t* end = first;
    for (const std::int32_t q : arriving) {
      *end = q;
      end += square_to_box(node, reaches_[q].feature.data()) <= reaches_[q].square ? 1 : 0;
    }
    if (end == first) return;
    const std::span live(first, end);
    if (node.leaves == 1) return meet(join_.index.leaves[node.first_leaf], live);
    const std::int64_t nearer = join_.index.nearer_child(at, queries_[live[live.size() / 2]].point);
    visit(nearer, live);
    visit(4 * at + 3 - nearer, live);
  }

  HWY_NOINLINE void meet(const CoreLeaf& leaf, std::span<const std::int32_t> live) {
    if ((met_ += std::ssize(live)) > 1024) {
      met_ = 0;
      runtime::poll();
    }
    for (const std::int32_t q : live) {
      CoreQuery& query = queries_[q];
      if (const std::uint64_t hits = hits_in(leaf, query); hits != 0) {
        follow_up(query, leaf, hits);
        if (query.cost > query.budget) query.reach_square = -1;
        reaches_[q].square = query.reach_square;
      }
    }
  }

  HWY_NOINLINE void follow_up(CoreQuery& query, const CoreLeaf& leaf, std::uint64_t hits) {
    std::pair<const CoreLeaf::Column*, double> passed[leaf_cores];
    int count = 0;
    query.cost += std::popcount(hits) * (6 + static_cast<double>(query.shape.size()) / 20);
    for (; hits != 0; hits &= hits - 1) {
      const CoreLeaf::Column& column = leaf.columns[std::countr_zero(hits)];
      const double product = core_product(query.shape, join_.index.values.data(), column);
      passed[count] = {&column, product};
      count += product < query.least_correlation * column.norm ? 0 : 1;
    }
    query.cost += count * (15 + 1.5 * static_cast<double>(span_));
    bool has_gained = false;
    for (const auto& [column, product] : std::span(passed, count)) {
      const std::int64_t diagonal = column->start - query.start;
      if (join_.excluded.holds(diagonal)) continue;
      const join::Range places = doubtful_places(query, diagonal, product);
      if (places.size() > 0) has_gained |= walk_span(query, diagonal, places);
    }
    if (has_gained) query.tighten(join_);
  }

  /// Adds the products of each pair's edges to that of the cores. The two ends are summed apart, so
  /// that no sum holds a value from outside its window. A test that overflows rules nothing out.
  HWY_INLINE join::Range doubtful_places(const CoreQuery& query, std::int64_t diagonal,
                                         double product) {
    const std::int64_t first_column = query.first_row + diagonal;
    const std::int64_t begin = std::max(query.places.begin, -first_column);
    const std::int64_t end = std::min(query.places.end, join_.columns.size - first_column);
    const double* value = join_.columns.value;
    const double level = value[query.start + diagonal];
    const std::int64_t last = first_column + join_.metric.window - 1;
    double* HWY_RESTRICT sums = sums_.data();
    double* HWY_RESTRICT later = later_.data();
    for (std::int64_t t = span_ - 1; t >= begin; --t)
      sums[t] = product += query.firsts[t] * (value[first_column + t] - level);
    later[0] = product = 0;
    for (std::int64_t t = 1; t < end; ++t)
      later[t] = product += query.lasts[t] * (value[last + t] - level);

    const double* totals = query.totals.data();
    const double* needs = query.needs.data();
    const double half_scale = Normalize ? 0 : (1 - 1e-9) / (2 * join_.row_cores.norm[query.start]);
    std::int64_t doubts = 0;
    KALTA_INDEPENDENT_TURNS
    for (std::int64_t t = begin; t < end; ++t) {
      const std::int64_t j = first_column + t;
      const double mean = join_.columns.mean[j];
      const double norm = join_.columns.norm[j];
      double need = needs[t] * norm;
      if (!Normalize) {
        const std::int64_t i = query.first_row + t;
        const double apart = (join_.rows.value[i] - value[j]) + (join_.rows.mean[i] - mean);
        need = needs[t] + (norm * norm + join_.metric.window * apart * apart) * half_scale;
      }
      sums[t] = (sums[t] + later[t] - totals[t] * ((value[j] - level) + mean)) - need;
      doubts += sums[t] < 0 ? 0 : 1;
    }
    if (doubts == 0) return {};
    join::Range places{begin, end};
    while (sums[places.begin] < 0) ++places.begin;
    while (sums[places.end - 1] < 0) --places.end;
    return places;
  }

  HWY_NOINLINE bool walk_span(CoreQuery& query, std::int64_t diagonal, join::Range places) {
    const double measuring = join::measuring_cost(join_.metric.window);
    query.cost += measuring + join::walked_pair_cost * (places.size() + span_ / 2.0);
    if (join_.metric.window > 4096) runtime::poll();
    bool has_gained = false;
    walk_diagonal<Normalize>(
        join_.metric.window, join_.rows, join_.columns, diagonal,
        {query.first_row + places.begin, query.first_row + places.end},
        [&](std::int64_t i, kernels::Walk walk) {
          CoreQuery::Row& row = query.rows[i - query.first_row];
          const kernels::Interval square = walk_interval(walk, {join_.metric.window, Normalize, 0});
          const double low = square.low / walk.scale / walk.scale;
          if (low > row.cutoff || row.cutoff < 0) return;
          // It takes in all that share the pair's key.
          const double high =
              Normalize ? square.high + 0x1p-38
                        : square.high / walk.scale / walk.scale * (1 + 0x1p-29) + 0x1p-900;
          if (row.pending >= 0 && row.pending_low <= high) {
            query.measure_pending(join_, i - query.first_row);
            query.cost += measuring;
          }
          row.pending = i + diagonal;
          row.pending_low = low;
          row.cutoff = std::min(row.cutoff, high);
          has_gained = true;
        });
    return has_gained;
  }

  const CoreJoin& join_;
  std::span<CoreQuery> queries_;
  std::int64_t span_;
  std::vector<Reach> reaches_;
  /// The queries that reach each node from the root down, one list after another.
  std::vector<std::int32_t> live_;
  std::vector<double> sums_;
  std::vector<double> later_;
  std::int64_t met_ = 0;
};

}  // namespace

void search_cores(const CoreJoin& join, std::span<CoreQuery> queries) {
  join.metric.normalize ? Descent<true>(join, queries).run() : Descent<false>(join, queries).run();
}

std::int64_t likeliest_core(const CoreJoin& join, std::int64_t start, const CorePoint& point,
                            std::int64_t leaf) {
  const CoreLeaf& home = join.index.leaves[leaf];
  std::int32_t products[leaf_cores];
  for (int first = 0; first < leaf_cores; first += Products::vectors * Products::lanes) {
    Products some(first);
    for (int stage = 0; stage < stages; ++stage) some.add(home, point, stage);
    for (int v = 0; v < Products::vectors; ++v)
      hn::StoreU(some.sums[v], Products::tag, products + first + v * Products::lanes);
  }
  std::pair<std::int32_t, std::int64_t> best{INT32_MIN, -1};
  for (int at = 0; at < leaf_cores; ++at) {
    if (products[at] > best.first && !join.excluded.holds(home.columns[at].start - start))
      best = {products[at], home.columns[at].start};
  }
  return best.second;
}

}  // namespace kalta::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kalta::cpu {

HWY_EXPORT(search_cores);
HWY_EXPORT(likeliest_core);

void search_cores(const CoreJoin& join, std::span<CoreQuery> queries) {
  HWY_DYNAMIC_DISPATCH(search_cores)(join, queries);
}

std::int64_t likeliest_core(const CoreJoin& join, std::int64_t start, const CorePoint& point,
                            std::int64_t leaf) {
  return HWY_DYNAMIC_DISPATCH(likeliest_core)(join, start, point, leaf);
}

}  // namespace kalta::cpu
#endif
