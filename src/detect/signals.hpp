#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "detect/expectation.hpp"
#include "detect/predictor.hpp"
#include "detect/series.hpp"

namespace kalta::detect {

/// What the measures read of a series. Each has a value for each sample, and NaN in the gaps.
struct Signals {
  Expectation expectation;
  /// The values less their drift.
  std::vector<float> detrended;
  /// The values less their drift and their season.
  std::vector<float> residual;
  Predictor::Errors errors;

  [[nodiscard]] std::int64_t size() const { return std::ssize(residual); }
  /// The residual with any lasting shift taken out.
  [[nodiscard]] std::vector<float> undisplaced_residual() const;
};

/// A series made ready for the measures.
struct Subject {
  Signals series;
  std::optional<Signals> baseline;
  /// Differences below this count for nothing, even where the series is clean enough to show them.
  double resolution = 0;
  /// Whether nearly all readings take one of a few neighboring values, as rare counts do.
  bool is_coarse = false;
  /// For a coarse sensor, or one that mostly rests, a range of values that is too narrow to have a
  /// shape.
  double flicker = 0;
  /// Whether the reference's errors of prediction, and its residuals too, have the tails of normal
  /// noise, but for a few faults.
  bool has_normal_errors = false;
  bool has_normal_residuals = false;

  Subject(const Series& data, const Series* good);

  /// Where the normal is learnt.
  [[nodiscard]] const Signals& reference() const { return baseline ? *baseline : series; }
};

}  // namespace kalta::detect
