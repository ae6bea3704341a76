#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "backend/distances/comparer.hpp"

namespace kalta::clustering {

/// Each series' centroid, and how it fits.
struct Assignment {
  std::vector<std::int64_t> labels;
  /// The squared distances.
  std::vector<double> costs;
  /// For k-Shape, how far to delay each series to fit best; else zeros.
  std::vector<std::int64_t> delays;
};

/// Compares fixed series with changing centroids. The series stay on the device if they fit there.
/// Use it inside an arena.
class Assigner {
 public:
  /// What `comparisons` of every series with a centroid would take.
  static backend::JobCost estimate(const distances::Comparison& comparison, const BatchView& series,
                                   double comparisons, const Execution& execution);

  Assigner(std::string_view operation, const distances::Comparison& comparison,
           const Matrix& series, const Device& device, runtime::Monitor& monitor);

  /// A row for each of a few centroids, with each series' squared distance to it.
  Matrix costs(const BatchView& centroids);

  /// Each series with its nearest centroid or, if there are `labels`, with the one that they name.
  Assignment assign(const Matrix& centroids, std::span<const std::int64_t> labels = {});

 private:
  /// Fills outputs_ and places_ with a row for each centroid.
  void compare(const BatchView& centroids);
  distances::Layout prepare(const BatchView& series, std::int64_t width);
  [[nodiscard]] double cost_of(double output) const;

  distances::Comparison comparison_;
  std::int64_t count_;
  std::int64_t points_;
  runtime::Monitor& monitor_;
  std::unique_ptr<distances::Comparer> comparer_;
  /// The series in each block, and the most centroids that are on the device at once.
  std::int64_t step_ = 0;
  std::vector<distances::Layout> blocks_;
  std::vector<double> outputs_;
  std::vector<double> places_;
};

}  // namespace kalta::clustering
