#pragma once

// A k-d tree of the cores of a join's columns; see docs/engine.md. A core is a point of int16
// features, and two points are no further apart than the cores are as centred unit vectors.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/join/geometry.hpp"
#include "runtime/array.hpp"

namespace kalta::cpu {

inline constexpr int core_features = 64;
/// The leading features, by which the tree is cut.
inline constexpr int box_features = 16;
/// A distance is summed in stages, after each of which most leaves can be left.
inline constexpr int stage_features = 16;
inline constexpr int stages = core_features / stage_features;
inline constexpr int leaf_cores = 64;
/// A feature of 1. Differences of features, and squared distances, stay in range.
inline constexpr double feature_unit = 16000;
/// The most that rounding adds to the distance of two points.
inline constexpr double feature_rounding = 40;

/// The cores of a series: one at each slot.
struct Cores {
  std::int64_t length = 0;
  const double* value = nullptr;
  /// As in a Side.
  runtime::Array<double> mean;
  runtime::Array<double> norm;

  /// The room that a shape takes: it is padded with zeros.
  [[nodiscard]] std::int64_t shape_size() const { return join::divide_up(length, 64) * 64; }
  /// Writes a core that is not constant as a centred unit vector.
  void write_shape(std::int64_t start, float* shape) const;
};

struct CorePoint {
  std::array<std::int16_t, core_features> feature;

  /// Of the features of each stage.
  [[nodiscard]] std::array<std::int32_t, stages> squares() const;
};

/// The principal components of a sample of cores, which are first reduced to sums of equal parts.
/// Any orthonormal basis would be right.
struct CoreBasis {
  static constexpr int most_parts = 128;

  CoreBasis(const Cores& cores, std::span<const std::int32_t> starts);

  /// The last feature stands for the norm of what the others miss.
  [[nodiscard]] CorePoint describe(const float* shape) const;

  std::int64_t part_width;
  std::int64_t parts;
  /// For each part, its weight in each feature.
  std::vector<float> weights;
};

struct alignas(64) CoreLeaf {
  struct Column {
    double norm;
    /// Its mean among CoreIndex::values, and what their rounding can add to a dot product.
    float level;
    float error;
    std::int32_t start;
  };

  /// Two features of each core side by side, then the next two.
  std::int16_t pairs[core_features / 2][leaf_cores][2];
  /// Minus half of each point's squares, and far less where there is none.
  std::int32_t offsets[stages][leaf_cores];
  Column columns[leaf_cores];
};

struct CoreNode {
  /// The box that holds its points.
  std::array<std::int16_t, box_features> low;
  std::array<std::int16_t, box_features> high;
  /// A node of several leaves has children: node n has 2n + 1 and 2n + 2.
  std::int32_t first_leaf = 0;
  std::int32_t leaves = 0;
  std::int16_t axis = 0;
  std::int16_t cut = 0;
};

struct CoreIndex {
  /// While it is built.
  static constexpr double bytes_a_core =
      sizeof(CorePoint) + 16.0 + sizeof(CoreLeaf) / double{leaf_cores};

  /// Of the cores at `starts`, of which there is at least one. It uses the threads of the arena.
  CoreIndex(const Cores& cores, std::span<const std::int32_t> starts, double centre);

  /// The child of a node on whose side a point lies.
  [[nodiscard]] std::int64_t nearer_child(std::int64_t node, const CorePoint& point) const {
    return 2 * node + (point.feature[nodes[node].axis] < nodes[node].cut ? 1 : 2);
  }
  [[nodiscard]] std::int32_t home_leaf(const CorePoint& point) const;

  CoreBasis basis;
  /// The series less its centre, padded for a shape.
  runtime::Array<float> values;
  std::vector<CoreNode> nodes;
  runtime::Array<CoreLeaf> leaves;
};

}  // namespace kalta::cpu
