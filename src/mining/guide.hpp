#pragma once

#include <functional>
#include <span>
#include <vector>

#include "kalta/matrix_profile.hpp"
#include "mining/occurrences.hpp"

namespace kalta::mining {

/// Throws InvalidArgument unless there are none, or one from 0 to 1 for each window.
void check_weights(std::string_view operation, std::span<const double> weights,
                   const MatrixProfile& profile);

/// A profile in which each window has its best partner by weight. A partner that is not the nearest
/// neighbor is only sought once it could matter.
class Guide {
 public:
  /// Both must outlive it.
  Guide(const MatrixProfile& profile, std::span<const double> weights);

  using Measure = std::function<std::span<const double>(std::int64_t window)>;
  /// The next motif, of those windows that are free. `measure` gives a window's distances to all.
  std::optional<Motif> next(Occurrences& occurrences, std::optional<double> radius,
                            const Measure& measure);

 private:
  void find_partner(std::int64_t window, std::span<const double> distances);

  const MatrixProfile& profile_;
  std::span<const double> weights_;
  MatrixProfile weighted_;
  /// The windows whose partner is unknown, each after its least weighted distance, the greatest
  /// first.
  std::vector<std::pair<double, std::int64_t>> doubts_;
};

}  // namespace kalta::mining
