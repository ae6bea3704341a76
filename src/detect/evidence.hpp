#pragma once

#include <cstdint>
#include <vector>

#include "detect/measure.hpp"

namespace kalta::detect {

/// What all measures together say of each cell, at each scale.
class Evidence {
 public:
  struct Layer {
    Scale scale;
    std::vector<float> cells;

    /// The strongest cell within half a window of the sample.
    [[nodiscard]] std::int64_t strongest_near(std::int64_t sample) const;
  };

  /// Applies every measure. `reference` is the baseline, or else the series.
  Evidence(const Series& reference, const Context& context);

  /// Single samples first, then the windows from the shortest on.
  [[nodiscard]] const std::vector<Layer>& layers() const { return layers_; }
  /// The layers together, at one sample and at all.
  [[nodiscard]] double score(std::int64_t sample) const;
  [[nodiscard]] std::vector<float> scores() const;

  /// Forgets each cell that draws on these samples, once an event has explained them.
  void clear(Run samples);

 private:
  std::vector<Layer> layers_;
};

}  // namespace kalta::detect
