#include "backend/join/screen_plan.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "backend/join/precision.hpp"
#include "kernels/join/launch.h"

namespace kalta::join {
namespace {

/// Below this, a core is too small a part of its windows.
constexpr std::int32_t shortest_screened = 32;
/// Above this, a core's own rounding would outgrow the margins of screen.h.
constexpr std::int32_t longest_screened = 1 << 16;

std::int32_t cores(const ScreenPlan& plan, std::int64_t windows, std::int64_t stride,
                   std::int64_t multiple) {
  const std::int64_t firsts = windows - kernels::LEAD_WINDOWS + plan.span() - 1;
  return static_cast<std::int32_t>(((firsts - 1) / (stride * multiple) + 1) * multiple);
}

std::int32_t at_least(std::int32_t features) {
  const auto* enough = std::ranges::lower_bound(screen_feature_counts, features);
  return enough == screen_feature_counts.end() ? screen_feature_counts.back() : *enough;
}

ScreenPlan plan_with(std::int32_t window, std::int32_t longest_span) {
  ScreenPlan plan;
  // Strides of about equal size take the fewest cores.
  for (std::int32_t columns = 2; columns * columns < longest_span; ++columns) {
    for (std::int32_t rows = columns + 1; rows <= 3 * columns; ++rows) {
      if (rows * columns > longest_span || std::gcd(rows, columns) > 1) continue;
      if (rows * columns >= plan.span()) plan = {rows, columns};
    }
  }
  plan.features = at_least(window - plan.span() + 1 + kernels::SPARE_FEATURES);
  return plan;
}

}  // namespace

std::int32_t ScreenPlan::row_cores(std::int64_t windows) const {
  return cores(*this, windows, row_stride, screen_block_rows(features));
}

std::int32_t ScreenPlan::column_cores(std::int64_t windows) const {
  return cores(*this, windows, column_stride, screen_band_columns(features));
}

std::vector<ScreenPlan> plan_screens(const kernels::Metric& metric) {
  const std::int32_t window = metric.window;
  if (window < shortest_screened || window > longest_screened) return {};

  // On noise, a span of the window's root loosens the bound by one standard deviation of a
  // correlation. Only smooth series can be screened with long windows, and they bear more.
  const auto root = static_cast<std::int32_t>(std::sqrt(window));
  const std::int32_t span = std::clamp(std::max(root, window / 16), 6, shortest_height);
  const ScreenPlan tightest = plan_with(window, span);
  std::vector<ScreenPlan> plans{tightest};
  if (2 * span <= shortest_height) plans.push_back(plan_with(window, 2 * span));
  if (tightest.features > screen_feature_counts.front()) {
    plans.push_back({tightest.row_stride, tightest.column_stride, at_least(tightest.features / 2)});
  }
  return plans;
}

}  // namespace kalta::join
