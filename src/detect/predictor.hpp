#pragma once

#include <span>
#include <vector>

namespace kalta::detect {

/// Predicts a sample as a weighted sum of those on one side of it.
class Predictor {
 public:
  /// By least squares, leaving out gaps and wild values.
  explicit Predictor(std::span<const float> values);

  /// For each sample, or NaN where a gap or an end is in the way.
  struct Errors {
    /// Predicted from the samples before it, and from those after it. Either stands in for the
    /// other.
    std::vector<float> forward;
    std::vector<float> backward;
    /// Predicted from both sides at once. It is large at a spike, and not beside one.
    std::vector<float> between;
  };
  [[nodiscard]] Errors errors(std::span<const float> values) const;

  /// The mean squared error on the values that it was fitted to.
  [[nodiscard]] double variance() const { return variance_; }

 private:
  /// For the nearest sample first.
  std::vector<double> weights_;
  double variance_ = 0;
};

}  // namespace kalta::detect
