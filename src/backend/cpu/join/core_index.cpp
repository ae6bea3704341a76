#include "backend/cpu/join/core_index.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "runtime/parallel.hpp"

namespace kalta::cpu {
namespace {

/// A point's number, with the feature by which its node is cut.
struct Entry {
  std::int32_t key;
  std::int32_t point;
};

std::int16_t widest_axis(std::span<const Entry> entries, std::span<const CorePoint> points) {
  constexpr std::size_t samples = 64;
  std::array<float, box_features> sums{};
  std::array<float, box_features> spreads{};
  for (std::size_t s = 0; s < samples; ++s) {
    const CorePoint& point = points[entries[s * entries.size() / samples].point];
    for (int f = 0; f < box_features; ++f) {
      sums[f] += static_cast<float>(point.feature[f]);
      spreads[f] += static_cast<float>(point.feature[f] * point.feature[f]);
    }
  }
  for (int f = 0; f < box_features; ++f) spreads[f] -= sums[f] * sums[f] / samples;
  return static_cast<std::int16_t>(std::ranges::max_element(spreads) - spreads.begin());
}

std::span<Entry> entries_of(const CoreNode& node, std::span<Entry> all) {
  const std::span<Entry> rest = all.subspan(std::size_t{leaf_cores} * node.first_leaf);
  return rest.first(std::min(rest.size(), std::size_t{leaf_cores} * node.leaves));
}

void cut_node(std::vector<CoreNode>& nodes, std::int64_t at, std::span<Entry> all,
              std::span<const CorePoint> points) {
  CoreNode& node = nodes[at];
  const std::span<Entry> entries = entries_of(node, all);
  node.axis = widest_axis(entries, points);
  for (Entry& entry : entries) entry.key = points[entry.point].feature[node.axis];
  const std::int32_t left = node.leaves / 2;
  const auto middle = entries.begin() + std::int64_t{left} * leaf_cores;
  std::ranges::nth_element(entries, middle, {}, &Entry::key);
  node.cut = static_cast<std::int16_t>(middle->key);
  nodes[2 * at + 1] = {.first_leaf = node.first_leaf, .leaves = left};
  nodes[2 * at + 2] = {.first_leaf = node.first_leaf + left, .leaves = node.leaves - left};
}

CoreLeaf::Column column_of(const Cores& cores, std::int32_t start, double centre) {
  const double level = (cores.value[start] - centre) + cores.mean[start];
  const double size = std::sqrt(cores.length) * std::fabs(level) + cores.norm[start];
  if (!(size < 1e28)) return {cores.norm[start], 0, HUGE_VALF, start};
  return {cores.norm[start], static_cast<float>(level), static_cast<float>(0x1p-23 * size + 1e-36),
          start};
}

void widen(CoreNode& node, const std::int16_t* low, const std::int16_t* high) {
  for (int f = 0; f < box_features; ++f) {
    node.low[f] = std::min(node.low[f], low[f]);
    node.high[f] = std::max(node.high[f], high[f]);
  }
}

void put_point(const CorePoint& point, std::size_t place, CoreLeaf& leaf, CoreNode& node) {
  for (int f = 0; f < core_features; ++f) leaf.pairs[f / 2][place][f % 2] = point.feature[f];
  for (int stage = 0; const std::int32_t square : point.squares())
    leaf.offsets[stage++][place] = -square / 2;
  widen(node, point.feature.data(), point.feature.data());
}

}  // namespace

CoreIndex::CoreIndex(const Cores& cores, std::span<const std::int32_t> starts, double centre)
    : basis(cores, starts),
      values(cores.norm.size() + cores.shape_size()),
      leaves(join::divide_up(std::ssize(starts), leaf_cores)) {
  const std::int64_t count = std::ssize(cores.norm) + cores.length - 1;
  for (std::int64_t k = 0; k < std::ssize(values); ++k)
    values[k] =
        k < count ? static_cast<float>(std::clamp(cores.value[k] - centre, -1e30, 1e30)) : 0;

  runtime::Array<CorePoint> points(starts.size());
  runtime::Array<Entry> entries(starts.size());
  runtime::for_each_piece(std::ssize(starts), 4096, [&](std::int64_t begin, std::int64_t end) {
    std::vector<float> shape(cores.shape_size());
    for (std::int64_t at = begin; at < end; ++at) {
      cores.write_shape(starts[at], shape.data());
      points[at] = basis.describe(shape.data());
      entries[at].point = static_cast<std::int32_t>(at);
    }
  });

  nodes.resize(2 * std::bit_ceil(leaves.size()) - 1);
  nodes.front().leaves = static_cast<std::int32_t>(leaves.size());
  for (std::int64_t width = 1; width < std::ssize(leaves); width *= 2) {
    runtime::for_each_piece(width, 1 + width / 256, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t at = width - 1 + begin; at < width - 1 + end; ++at) {
        if (nodes[at].leaves > 1) cut_node(nodes, at, entries, points);
      }
    });
  }

  runtime::for_each_piece(std::ssize(nodes), 128, [&](std::int64_t begin, std::int64_t end) {
    for (CoreNode& node : std::span(nodes).subspan(begin, end - begin)) {
      node.low.fill(INT16_MAX);
      node.high.fill(INT16_MIN);
      if (node.leaves != 1) continue;
      CoreLeaf& leaf = leaves[node.first_leaf] = {};
      std::ranges::fill(leaf.offsets[0], INT32_MIN);
      for (std::size_t place = 0; const Entry& entry : entries_of(node, entries)) {
        leaf.columns[place] = column_of(cores, starts[entry.point], centre);
        put_point(points[entry.point], place++, leaf, node);
      }
    }
  });
  for (std::size_t at = nodes.size() - 1; at > 0; --at)
    widen(nodes[(at - 1) / 2], nodes[at].low.data(), nodes[at].high.data());
}

std::int32_t CoreIndex::home_leaf(const CorePoint& point) const {
  std::int64_t node = 0;
  while (nodes[node].leaves > 1) node = nearer_child(node, point);
  return nodes[node].first_leaf;
}

}  // namespace kalta::cpu
