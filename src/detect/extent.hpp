#pragma once

#include "detect/event.hpp"
#include "detect/evidence.hpp"

namespace kalta::detect {

/// Finds the samples of an event and says what it is.
class Locator {
 public:
  /// The arguments must outlive it.
  Locator(const Subject& subject, double threshold);

  /// The event whose evidence peaks at `sample`.
  [[nodiscard]] Event locate(const Evidence& evidence, std::int64_t sample, double score) const;
  /// Tightens its edges, and sets the kind and what was expected and observed.
  void describe(Event& event) const;

 private:
  [[nodiscard]] Run clipped(std::int64_t start, std::int64_t end) const;
  [[nodiscard]] Run trimmed(Run run) const;
  [[nodiscard]] double mean_residual(Run run) const;
  [[nodiscard]] std::optional<Run> beyond_all_usual(Run within) const;
  [[nodiscard]] std::optional<Run> beyond_its_surroundings(Run within) const;
  [[nodiscard]] std::optional<Run> shifted(Run core, Run within) const;

  const Signals& signals_;
  double threshold_;
  /// The standard deviations of the normal residuals and of their changes from sample to sample.
  double deviation_;
  double change_deviation_;
};

}  // namespace kalta::detect
