#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "kalta/execution.hpp"
#include "mining/ranking.hpp"
#include "repeats/plan.hpp"
#include "repeats/signal.hpp"

namespace kalta::repeats {

/// The starts of two windows.
struct Pair {
  std::int64_t first = 0;
  std::int64_t second = 0;
};

/// The self-join of a signal's means, from which motifs start. Positions are in samples.
class ClosePairs {
 public:
  ClosePairs(const Signal& signal, const JoinPlan& plan, const Execution& execution);

  [[nodiscard]] std::span<const double> means() const { return means_; }

  /// Of the windows and their nearest neighbors, where both are free.
  [[nodiscard]] std::optional<Pair> closest() const;
  [[nodiscard]] bool is_free(std::int64_t start) const {
    return vacancies_.is_free(start / plan_.grain.step);
  }
  /// Takes the windows that overlap this one by over a quarter.
  void take(std::int64_t start);

 private:
  JoinPlan plan_;
  std::vector<double> means_;
  /// Rounded, so that devices, which differ in the last digits, break ties alike.
  std::vector<float> distances_;
  std::vector<std::int64_t> neighbors_;
  mining::Vacancies vacancies_;
};

}  // namespace kalta::repeats
