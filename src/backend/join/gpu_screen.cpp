#include "backend/join/gpu_screen.hpp"

#include <algorithm>

namespace kalta::join {
namespace {

/// Enough to fill any GPU. They share the hits, whose number the host does not know yet.
constexpr std::int64_t following_groups = 4096;

/// A smaller tile would not repay trying the plans.
constexpr double least_tried_pairs = 1e11;

// Costs are in cells of a float32 sweep, on an H100.
double product_cost(const ScreenPlan& plan) { return (plan.features + 140) / 120.0 / plan.span(); }
double hit_cost(std::int32_t span) { return 64.0 * std::max(span, 16); }

/// The same windows as ranges that are in order and apart.
std::vector<Range> united(std::vector<Range> ranges) {
  std::ranges::sort(ranges, {}, &Range::begin);
  std::vector<Range> apart;
  for (const Range& range : ranges) {
    if (apart.empty() || range.begin > apart.back().end) apart.push_back(range);
    apart.back().end = std::max(apart.back().end, range.end);
  }
  return apart;
}

}  // namespace

std::optional<Leftovers> GpuScreen::run(const Sweep& sweep, Effort& effort,
                                        runtime::Monitor& monitor) {
  if (settings_.screens.empty() || tiles_to_sweep_-- > 0) return std::nullopt;
  begin(sweep, cheapest_plan(sweep));
  const bool is_done = pass_.run(
      sweep, monitor, [&] { run_batch(); }, [&] { return !never_gives_up_ && is_flooded(sweep); });
  effort += pass_.effort();
  // The next tiles are likely to flood it too.
  floods_ = is_done || never_gives_up_ ? 0 : floods_ + 1;
  tiles_to_sweep_ = 4 * floods_ * floods_;
  if (!is_done) return std::nullopt;

  const kernels::Launch& launch = pass_.launch;
  Leftovers left;
  left.at(sweep.row_side) = windows_left(launch.screen.rows, launch.rows.size);
  std::ranges::copy(windows_left(launch.screen.columns, launch.columns.size),
                    std::back_inserter(left.at(sweep.column_side)));
  for (std::vector<Range>& ranges : left) ranges = united(std::move(ranges));
  return left;
}

const ScreenPlan& GpuScreen::cheapest_plan(const Sweep& sweep) {
  const ScreenPlan* cheapest = &settings_.screens.front();
  if (settings_.screens.size() == 1 || (sweep.pairs < least_tried_pairs && !never_gives_up_))
    return *cheapest;
  double least = sample_cost(sweep, *cheapest);
  // The others save at most half of the products, and have several times the hits.
  if (least > 1.1 * product_cost(*cheapest)) return *cheapest;
  for (const ScreenPlan& plan : std::span(settings_.screens).subspan(1)) {
    const double cost = sample_cost(sweep, plan);
    if (cost >= least) continue;
    least = cost;
    cheapest = &plan;
  }
  return *cheapest;
}

/// What a pair would cost at the present thresholds, by the hits of one block of each band.
double GpuScreen::sample_cost(const Sweep& sweep, const ScreenPlan& plan) {
  begin(sweep, plan);
  kernels::Launch& launch = pass_.launch;
  launch.end_item = launch.bands;
  list_hits();
  pass_.collect(true);
  // A window that is left is swept in float64.
  const double left = static_cast<double>(pass_.counted().left) / static_cast<double>(cores());
  return product_cost(plan) + 6 * left +
         pass_.hits() * launch.layout.blocks * hit_cost(plan.span()) / sweep.pairs;
}

void GpuScreen::begin(const Sweep& sweep, const ScreenPlan& plan) {
  // Its sums are those of a float64 sweep in another order, which the dearer precision covers.
  pass_.begin(sweep, Arithmetic::float64_tensor);
  kernels::Launch& launch = pass_.launch;
  launch.screen.span = plan.span();
  launch.screen.features = plan.features;
  launch.screen.rows.stride = plan.row_stride;
  launch.screen.columns.stride = plan.column_stride;
  launch.screen.rows.count = plan.row_cores(launch.rows.size);
  launch.screen.columns.count = plan.column_cores(launch.columns.size);
  launch.bands = launch.screen.columns.count / screen_band_columns(plan.features);
  launch.screen.band_stride = spreading_stride(launch.bands);
  launch.layout.blocks = launch.screen.rows.count / screen_block_rows(plan.features);
  launch.layout.stride = static_cast<std::int32_t>(spreading_stride(launch.layout.blocks));
  pass_.launch_lanes(GpuKernel::cores, cores() * kernels::CORE_LANES);
}

void GpuScreen::list_hits() {
  const kernels::Launch& launch = pass_.launch;
  const std::int64_t items = launch.end_item - launch.first_item;
  const std::int64_t groups_a_band = (items - 1) / (launch.bands * kernels::SCREEN_TURNS) + 1;
  pass_.prepare_operands();
  pass_.launch_lanes(GpuKernel::thresholds, cores());
  pass_.launch_groups(GpuKernel::screen, std::min(items, launch.bands) * groups_a_band);
}

void GpuScreen::run_batch() {
  list_hits();
  pass_.launch_groups(GpuKernel::follow, following_groups);
  pass_.collect(true);
}

/// Whether following up hits costs so much that sweeps would be faster. The allowance is for the
/// first batches, when any pair is better than a seed.
bool GpuScreen::is_flooded(const Sweep& sweep) const {
  const double window = settings_.metric.window;
  const double cost = pass_.hits() * hit_cost(pass_.launch.screen.span) +
                      static_cast<double>(pass_.counted().summed) * 6 * window;
  const double allowance =
      sweep.pairs / 4 + 128 * window * static_cast<double>(pass_.windows() * settings_.k);
  return cost > pass_.effort().cells + allowance ||
         6 * static_cast<std::int64_t>(pass_.counted().left) > cores() ||
         join::is_flooded(pass_.effort(), kernels::GRADE_FLOAT64, settings_, pass_.windows());
}

std::vector<Range> GpuScreen::windows_left(const kernels::Cores& cores,
                                           std::int64_t windows) const {
  if (pass_.counted().left == 0) return {};
  const kernels::Screen& screen = pass_.launch.screen;
  std::vector<std::uint32_t> tallies(cores.count);
  pass_.kernels().read(cores.tallies, std::as_writable_bytes(std::span(tallies)));
  std::vector<Range> left;
  for (std::int32_t core = 0; core < cores.count; ++core) {
    if (tallies[core] < kernels::CORE_IS_LEFT) continue;
    const std::int64_t first = kernels::first_window(&screen, cores.stride, core);
    const Range range{std::max<std::int64_t>(first, kernels::LEAD_WINDOWS),
                      std::min(first + screen.span, windows)};
    if (range.size() > 0) left.push_back(range);
  }
  return left;
}

}  // namespace kalta::join
