#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace kalta::detect {

/// Compares the latest samples with every earlier stretch, as a matrix profile does, in one pass
/// over the history for each sample. Differences fade with age in place of leaving a window, so no
/// sum has to be undone, and a wild value leaves no rounding behind.
class Matcher {
 public:
  static constexpr int scales = 3;
  using Distances = std::array<double, scales>;

  Matcher() = default;
  /// The scales are three samples, a quarter of the `window`, and all of it.
  Matcher(std::int64_t history, std::int64_t window) : history_(history), window_(window) {}

  [[nodiscard]] std::int64_t size() const { return std::ssize(squares_[0]); }
  [[nodiscard]] std::int64_t length_of(int scale) const;
  /// The remembered sample so many back, from 1 to size().
  [[nodiscard]] float at_lag(std::int64_t lag) const { return samples_[newest_ + lag - 1]; }
  /// What followed the stretch that is most like the latest samples.
  [[nodiscard]] float forecast() const { return at_lag(best_lag_); }

  /// For each scale, the root mean square difference from the nearest earlier stretch, or NaN if
  /// there is none yet. No single difference counts for more than `largest`.
  Distances compare(float sample, float largest);
  /// Each comparison is followed by this, with the same sample or one that stands in for it.
  void remember(float sample);
  /// Forgets what came just before, which after a break says nothing of what follows.
  void break_off();

  /// From now on, each sample that is remembered displaces the oldest.
  void stop_growing() { history_ = size(); }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(history_, window_, samples_, newest_, squares_, best_lag_);
  }

 private:
  std::int64_t history_ = 0;
  std::int64_t window_ = 0;
  /// The newest first, from `newest_` on, with room in front.
  std::vector<float> samples_;
  std::int64_t newest_ = 0;
  /// For each scale and lag, the fading mean of squared differences.
  std::array<std::vector<float>, scales> squares_;
  std::int64_t best_lag_ = 1;
};

}  // namespace kalta::detect
