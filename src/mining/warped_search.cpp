#include "mining/warped_search.hpp"

#include <algorithm>
#include <cmath>

#include "backend/cpu/mining/warp.hpp"
#include "backend/cpu/parallel.hpp"
#include "core/numbers.hpp"
#include "mining/rolling.hpp"

namespace kalta::mining {
namespace {

/// The share of the progress that the lower bounds stand for.
constexpr double bounding_work = 0.1;

/// The least and greatest of the values within `band` of each.
struct Envelope {
  Envelope(std::span<const double> values, std::int64_t band)
      : lower(values.size() + 2 * band), upper(lower.size()) {
    const auto fill = [&](std::vector<double>& edge, auto choose) {
      std::ranges::fill(edge, values.back());
      std::fill_n(edge.begin(), band, values.front());
      std::ranges::copy(values, edge.begin() + band);
      roll(edge, 2 * band + 1, choose);
    };
    fill(lower, std::ranges::min);
    fill(upper, std::ranges::max);
  }

  std::vector<double> lower;
  std::vector<double> upper;
};

class WarpedSearch {
 public:
  WarpedSearch(const Metric& metric, const Side& query, const Side& series, std::int64_t band,
               const Wanted& wanted, detail::Monitor& monitor)
      : series_(series),
        wanted_(wanted),
        monitor_(monitor),
        shape_(shape_of(metric, query)),
        envelope_(shape_, band),
        query_{metric, band, {shape_.data(), envelope_.lower.data(), envelope_.upper.data()}},
        bounds_(series.size),
        distances_(series.size, infinity),
        block_distances_((series.size - 1) / wanted.block_size() + 1, infinity),
        farthest_(wanted.radius) {
    // Every path pairs the first values, and the last.
    envelope_.lower[0] = envelope_.upper[0] = shape_.front();
    envelope_.lower[metric.window - 1] = envelope_.upper[metric.window - 1] = shape_.back();
  }

  // The most promising window of each block goes first, which soon shows how near a match must be.
  std::vector<double> run() {
    bound_all();
    measure_in_order(block_minima(bounds_, wanted_.block_size()), 0);
    std::vector<std::int64_t> others;
    for (std::int64_t i = 0; i < series_.size; ++i) {
      if (may_match(i)) others.push_back(i);
    }
    const auto count = static_cast<double>(others.size());
    measure_in_order(std::move(others), (1 - bounding_work) / std::max(count, 1.0));
    return std::move(distances_);
  }

 private:
  static std::vector<double> shape_of(const Metric& metric, const Side& query) {
    const cpu::Frame frame = cpu::frame_of(metric, query, 0);
    std::vector<double> shape(query.value, query.value + metric.window);
    for (double& value : shape) value = (value - frame.origin) * frame.scale - frame.shift;
    return shape;
  }

  void bound_all() {
    const std::int64_t window = query_.metric.window;
    const std::int64_t piece = std::clamp<std::int64_t>((1 << 26) / window, 64, 8192);
    cpu::for_each_piece(series_.size, piece, [&](std::int64_t begin, std::int64_t end) {
      std::vector<double> values(series_.value + begin, series_.value + end + window - 1);
      values.resize(values.size() + cpu::warp_lanes, values.back());
      const Envelope envelope(values, query_.band);
      cpu::bound_warps(query_, series_, begin,
                       {values.data(), envelope.lower.data(), envelope.upper.data()},
                       std::span(bounds_).subspan(begin, end - begin));
      monitor_.advance(bounding_work * static_cast<double>(end - begin) /
                       static_cast<double>(series_.size));
    });
  }

  [[nodiscard]] bool may_match(std::int64_t i) const {
    return bounds_[i] <= farthest_ && bounds_[i] < infinity;
  }

  /// In batches that double, the lowest bounds first. Each window advances the monitor by `work`.
  void measure_in_order(std::vector<std::int64_t> pending, double work) {
    for (std::int64_t batch = 4 * cpu::warp_lanes; !pending.empty(); batch *= 2) {
      const auto ruled_out = std::erase_if(pending, [&](std::int64_t i) { return !may_match(i); });
      monitor_.advance(work * static_cast<double>(ruled_out));
      const auto first = pending.end() - std::min(batch, std::ssize(pending));
      std::ranges::nth_element(pending, first, std::greater{},
                               [&](std::int64_t i) { return bounds_[i]; });
      std::sort(first, pending.end());
      measure({first, pending.end()}, work);
      pending.erase(first, pending.end());
    }
  }

  void measure(std::span<const std::int64_t> starts, double work) {
    const std::int64_t cells = query_.metric.window * (2 * query_.band + 1);
    const std::int64_t piece = cpu::warp_lanes * (1 + (1 << 15) / cells);
    cpu::for_each_piece(std::ssize(starts), piece, [&](std::int64_t begin, std::int64_t end) {
      cpu::measure_warps(query_, series_, starts.subspan(begin, end - begin), farthest_,
                         distances_.data(), monitor_);
      monitor_.advance(work * static_cast<double>(end - begin));
    });
    for (const std::int64_t i : starts) {
      double& least = block_distances_[i / wanted_.block_size()];
      least = std::min(least, distances_[i]);
      bounds_[i] = infinity;
    }
    farthest_ = wanted_.farthest(block_distances_);
  }

  Side series_;
  Wanted wanted_;
  detail::Monitor& monitor_;
  std::vector<double> shape_;
  Envelope envelope_;
  cpu::WarpQuery query_;
  /// Infinite for a window that holds a gap or has been measured.
  std::vector<double> bounds_;
  std::vector<double> distances_;
  std::vector<double> block_distances_;
  double farthest_;
};

}  // namespace

std::vector<double> warped_distances(const Metric& metric, const Side& query, const Side& series,
                                     std::int64_t band, const Wanted& wanted,
                                     detail::Monitor& monitor) {
  return WarpedSearch(metric, query, series, band, wanted, monitor).run();
}

}  // namespace kalta::mining
