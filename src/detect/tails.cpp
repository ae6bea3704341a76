// The constants of this file were chosen with benchmarks/scan_labelled.py and scan_quality.py.

#include "detect/tails.hpp"

#include <algorithm>
#include <cmath>

#include "detect/habit.hpp"
#include "detect/peaks.hpp"
#include "detect/robust.hpp"

namespace kalta::detect {
namespace {

// The most peaks that can be told from a tail that is not known to be normal.
constexpr std::size_t most_faults = 32;
constexpr std::size_t fewest_peaks = 4;
constexpr std::size_t peaks_in_tail = 6;
// Longer windows have too few peaks to tell many faults from a second kind of normal.
constexpr std::int64_t longest_window_for_many = 32;
// For a height that has no measured tail to go by.
constexpr double default_width = 0.15;
constexpr double coarse_width = 0.25;

class TailFitter {
 public:
  TailFitter(const Curve& curve, std::span<const float> heights, double least_height,
             bool may_hold_faults)
      : curve_(curve),
        may_hold_faults_(may_hold_faults),
        is_open_ended_(curve.odd == Curve::Odd::high && !curve.is_bounded),
        least_height_(least_height),
        bulk_(std::max(Sample(heights).quantile(0.9), least_height)),
        count_(std::ranges::count_if(heights, [](float each) { return !std::isnan(each); }) /
               (curve.scale.window == 1 ? 1.0 : 3.0)),
        peaks_(find_peaks(
            heights, curve.scale,
            std::max(3 * deepest_rank() + 1, curve.is_normal ? peaks_to_test(count_) : 16))) {}

  std::vector<Tail> fit(const Series& series) const {
    std::vector<Tail> tails;
    const auto add_unless_habit = [&](std::optional<Tail> tail) {
      if (!tail) return;
      const auto above = std::ranges::count_if(
          peaks_.heights, [&](double each) { return each > std::exp(tail->start + tail->width); });
      if (!may_hold_faults_ || !is_habit(std::span(peaks_.episodes).first(above), series))
        tails.push_back(*tail);
    };
    const std::size_t first = may_hold_faults_ ? 1 : 0;
    if (peak_count() >= first + fewest_peaks) tails.push_back(power_tail(first));
    for (std::size_t rank = 2;
         rank <= deepest_rank() && peak_count() >= rank + std::max(rank, peaks_in_tail);
         rank *= 2) {
      Tail tail = power_tail(rank);
      // The highest of the peaks left out leads by log(rank) even if all are normal.
      tail.start += tail.width * (std::log(rank) + (curve_.scale.window == 1 ? 2 : 5));
      add_unless_habit(tail);
    }
    add_unless_habit(gross_tail());
    add_unless_habit(normal_tail());
    return tails;
  }

 private:
  [[nodiscard]] std::size_t peak_count() const { return peaks_.heights.size(); }
  [[nodiscard]] double peak(std::size_t rank) const {
    return std::max(peaks_.heights[rank], least_height_);
  }
  [[nodiscard]] std::size_t deepest_rank() const {
    if (!may_hold_faults_) return 0;
    return curve_.scale.window <= longest_window_for_many || curve_.is_bounded ? most_faults : 2;
  }

  // A power law through the peaks from that rank on.
  [[nodiscard]] Tail power_tail(std::size_t rank) const {
    const std::size_t last = std::min(rank + std::max(peaks_in_tail, 2 * rank), peak_count() - 1);
    // The peak of rank r lies about log(r) widths under the highest.
    const double widths =
        rank <= 1 ? std::log(last - rank + 1.0) : std::log((last + 1.0) / (rank + 1.0));
    const double measured = std::log(std::min(peak(rank) / peak(last), 20.0)) / widths;
    // Peaks that are all alike, or too small to count, do not show that no higher one can come.
    const double least = curve_.is_coarse              ? coarse_width
                         : peak(last) <= least_height_ ? default_width
                         : is_open_ended_              ? 0.08
                                                       : 0.03;
    // Nor do peaks that are themselves far out of the bulk, as in most real data.
    const std::size_t third = std::min(rank + 2, last);
    const double wildness =
        std::log(peak(third) / (bulk_ * normal_peak(third + 1.0, count_))) - 0.15;
    const double doubt = std::clamp(wildness * (is_open_ended_ ? 1 : 0.15), 0.0, 0.5);
    return {std::log(peak(rank)), measured + least + doubt};
  }

  // However heavy the tail, several times its height is worth a look.
  [[nodiscard]] std::optional<Tail> gross_tail() const {
    if (!is_open_ended_ || peak_count() < fewest_peaks ||
        curve_.scale.window > longest_window_for_many)
      return std::nullopt;
    const double cutoff =
        may_hold_faults_ ? 4 * peak(std::min<std::size_t>(8, peak_count() / 3)) : 3 * peak(0);
    return Tail{std::log(cutoff), default_width};
  }

  // The highest value of normal noise can be foretold far better.
  [[nodiscard]] std::optional<Tail> normal_tail() const {
    if (!curve_.is_normal) return std::nullopt;
    const double against_normal = tail_against_normal(peaks_, bulk_, count_);
    if (!(against_normal < 1 + normal_tolerance(count_))) return std::nullopt;
    const double foretold = std::max(against_normal, 1.0) * bulk_ * normal_peak(1, count_);
    return Tail{std::log(1.05 * std::max(foretold, may_hold_faults_ ? 0 : peak(0))),
                curve_.scale.window == 1 ? 0.06 : 0.09};
  }

  const Curve& curve_;
  bool may_hold_faults_;
  /// Whether nothing limits how high a value can be.
  bool is_open_ended_;
  double least_height_;
  /// The 90th percentile of the heights, and about how many of them are independent.
  double bulk_;
  double count_;
  Peaks peaks_;
};

}  // namespace

std::vector<Tail> fit_tails(const Curve& curve, std::span<const float> heights, double least_height,
                            const Series& series, bool may_hold_faults) {
  return TailFitter(curve, heights, least_height, may_hold_faults).fit(series);
}

}  // namespace kalta::detect
