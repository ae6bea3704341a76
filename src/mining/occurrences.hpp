#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "kalta/motifs.hpp"
#include "mining/ranking.hpp"

namespace kalta::mining {

/// `distances` are those from the first of the pair to all windows.
double default_radius(double pair_distance, std::span<const double> distances);

/// Gives the windows of a self-join to motifs, each to one at most, and keeps them apart.
class Occurrences {
 public:
  explicit Occurrences(const MatrixProfile& profile);

  /// Makes these windows no motif's.
  void withhold(std::int64_t first, std::int64_t last) { vacancies_.take(first, last); }

  [[nodiscard]] bool is_free(std::int64_t position) const { return vacancies_.is_free(position); }

  /// The window with the nearest neighbor, of those where both are free, or -1.
  [[nodiscard]] std::int64_t closest_free_pair(const MatrixProfile& profile) const;

  /// That pair, and the free windows within the radius. `distances` are those from `first`.
  Motif gather(const MatrixProfile& profile, std::int64_t first, std::span<const double> distances,
               std::optional<double> radius);

 private:
  std::int64_t spacing_;
  Vacancies vacancies_;
};

}  // namespace kalta::mining
