#pragma once

#include <vector>

#include "detect/curve.hpp"
#include "detect/tails.hpp"

namespace kalta::detect {

/// Turns the values of one curve into evidence, by how far they top the peaks of normal data.
class Calibration {
 public:
  /// `curve` is the measure of `series`, which is a baseline or else `may_hold_faults`.
  Calibration(const Curve& curve, const Series& series, bool may_hold_faults);

  /// 0 for an ordinary value, 1 for a lead of about four, and from there on rising ever more
  /// slowly. It needs no other value, so a stream can use it.
  [[nodiscard]] double evidence(double value) const;

 private:
  [[nodiscard]] double height(double value) const;

  Curve::Odd odd_;
  double resolution_;
  double median_ = 0;
  std::vector<Tail> tails_;
  /// No lower height gives evidence worth computing.
  double negligible_;
};

}  // namespace kalta::detect
