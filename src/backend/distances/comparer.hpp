#pragma once

// Compares rows with panels of columns on one device. kernels/distances/job.h has the layout.

#include <hwy/aligned_allocator.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "backend/choose.hpp"
#include "kalta/batch.hpp"
#include "kernels/distances/job.h"
#include "runtime/monitor.hpp"

namespace kalta::distances {

using kernels::PairLaunch;
using kernels::Unit;

/// Series in panels of `width`.
struct Layout {
  std::int64_t width = 1;
  std::int64_t longest = 0;
  std::vector<kernels::Extent> extents;
  hwy::AlignedFreeUniquePtr<double[]> values;
  std::int64_t size = 0;
};

/// There is at least one series, and none is empty. It uses the current arena. Lengths in
/// the layout count points, each of which is `channels` values.
Layout lay_out(const BatchView& series, std::int64_t width, std::int64_t channels = 1);

struct Comparison {
  /// Wider than any series is long.
  static constexpr std::int64_t no_band = std::int64_t{1} << 48;

  /// One of the compare_ constants.
  int kernel = 0;
  std::int64_t band = no_band;
  /// 1 for a comparison that goes point by point, to which they make no difference.
  std::int64_t channels = 1;

  static Comparison warping(bool is_absolute, std::optional<std::int64_t> band,
                            std::int64_t channels);

  [[nodiscard]] bool is_dtw() const { return kernel <= kernels::compare_dtw_channels_absolute; }
  [[nodiscard]] bool is_absolute_dtw() const {
    return kernel == kernels::compare_dtw_absolute ||
           kernel == kernels::compare_dtw_channels_absolute;
  }
  [[nodiscard]] bool is_correlation() const { return kernel == kernels::compare_correlation_peak; }
  [[nodiscard]] bool is_pointwise() const { return !is_dtw() && !is_correlation(); }
  [[nodiscard]] std::int64_t rows_per_unit() const {
    return is_pointwise() ? kernels::pointwise_rows : 1;
  }
  /// The time for a pair, in cells of DTW, given their lengths as laid out.
  [[nodiscard]] double cells(std::int64_t row_length, std::int64_t column_length) const;
};

/// What automatic choice expects of `cells` in all, `deepest` in one pair, and `copied` values that
/// cross to or from a GPU.
backend::JobCost estimate(double cells, double deepest, double copied, const Execution& execution);

class Comparer {
 public:
  /// Takes a unit's outputs, each `width` lanes long. Several threads call it at once.
  using Deliver = std::function<void(Unit unit, const double* out)>;

  virtual ~Comparer() = default;

  /// How many series of that length a layout may have; at least 1.
  [[nodiscard]] std::int64_t most_series(std::int64_t length) const;
  /// The width of panel that suits that many columns.
  [[nodiscard]] virtual std::int64_t width_for(std::int64_t columns) const = 0;

  /// The columns of the calls to compare that follow, which `panels` must outlive.
  virtual void set_panels(const Layout& panels);
  /// Runs the units, and advances the monitor by `work` in all.
  virtual void compare(const Layout& rows, std::span<const Unit> units, double work,
                       const Deliver& deliver) = 0;

 protected:
  Comparer(const Device& device, Comparison comparison, runtime::Monitor& monitor);

  [[nodiscard]] PairLaunch launch_for(const Layout& rows) const;
  /// Calls `run(share of the whole)` with `launch` set for each pass of about `cells` a pair.
  void for_each_pass(PairLaunch& launch, const Layout& rows, double cells,
                     const std::function<void(double share)>& run) const;

  Comparison comparison_;
  runtime::Monitor& monitor_;
  /// A quarter is for the panels, a quarter for the rows, and the rest for a launch.
  std::int64_t most_bytes_;
  const Layout* panels_ = nullptr;
  std::vector<double> twiddles_;
};

}  // namespace kalta::distances
