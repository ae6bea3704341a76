#include "mining/warped_search.hpp"

#include <algorithm>
#include <cmath>

#include "backend/join/rolling.hpp"
#include "core/numbers.hpp"
#include "kernels/join/rows.h"

namespace kalta::mining {
namespace {

/// The share of the progress that the lower bounds stand for.
constexpr double bounding_work = 0.1;

class WarpedSearch {
 public:
  WarpedSearch(const join::RowJob& job, join::RowMeasurer& measurer, const join::Side& query,
               const Wanted& wanted, join::Checkpoint& checkpoint, runtime::Monitor& monitor)
      : job_(job),
        measurer_(measurer),
        wanted_(wanted),
        checkpoint_(checkpoint),
        monitor_(monitor),
        shape_(shape_of(job.metric, query)),
        envelope_(shape_, job.band),
        bounds_(job.series.size),
        distances_(job.series.size, infinity),
        is_measured_(job.series.size),
        block_distances_((job.series.size - 1) / wanted.block_size() + 1, infinity),
        farthest_(wanted.radius) {
    // Every path pairs the first values, and the last.
    envelope_.lower[0] = envelope_.upper[0] = shape_.front();
    envelope_.lower[job.metric.window - 1] = envelope_.upper[job.metric.window - 1] = shape_.back();
  }

  // The most promising window of each block goes first, which soon shows how near a match must be.
  std::vector<double> run() {
    const std::optional<join::CheckpointFile> file = checkpoint_.resume();
    measurer_.bound_warps(shape(), bounds_);
    monitor_.advance(bounding_work);
    if (file) restore(join::as_numbers(file->words));
    checkpoint_.save_after(
        [&] {
          measure_in_order(block_minima(bounds_, wanted_.block_size()), 0);
          std::vector<std::int64_t> others;
          for (std::int64_t i = 0; i < job_.series.size; ++i) {
            if (may_match(i)) others.push_back(i);
          }
          const auto count = static_cast<double>(others.size());
          measure_in_order(std::move(others), (1 - bounding_work) / std::max(count, 1.0));
        },
        [&](join::CheckpointFile& saved) { snapshot(saved); });
    return std::move(distances_);
  }

 private:
  static std::vector<double> shape_of(const join::Metric& metric, const join::Side& query) {
    const kernels::Frame frame = frame_of(metric, query, 0);
    std::vector<double> shape(query.value, query.value + metric.window);
    for (double& value : shape) value = in_frame(frame, value);
    return shape;
  }

  [[nodiscard]] join::Enveloped shape() const {
    return {shape_.data(), envelope_.lower.data(), envelope_.upper.data()};
  }

  /// Each window's distance, or NaN for one that has not been measured.
  void snapshot(join::CheckpointFile& file) const {
    std::vector<double> known = distances_;
    for (std::size_t i = 0; i < known.size(); ++i) known[i] = is_measured_[i] ? known[i] : NAN;
    file.words = join::as_words({}, known);
  }

  void restore(const std::vector<double>& known) {
    if (known.size() != distances_.size()) checkpoint_.refuse_as_impossible();
    std::vector<std::int64_t> starts;
    for (std::int64_t i = 0; i < std::ssize(known); ++i) {
      if (std::isnan(known[i])) continue;
      distances_[i] = known[i];
      starts.push_back(i);
    }
    record(starts);
  }

  [[nodiscard]] bool may_match(std::int64_t i) const {
    return bounds_[i] <= farthest_ && bounds_[i] < infinity;
  }

  /// In batches that double, the lowest bounds first. Each window advances the monitor by `work`.
  void measure_in_order(std::vector<std::int64_t> pending, double work) {
    // Some seconds of a core at most, so that progress and checkpoints keep up.
    const std::int64_t cells = job_.metric.window * (2 * job_.band + 1);
    const std::int64_t largest = std::max((std::int64_t{1} << 34) / cells,
                                          std::int64_t{measurer_.is_shared() ? 1024 : 1 << 16});
    for (std::int64_t batch = 128; !pending.empty(); batch = std::min(2 * batch, largest)) {
      const auto ruled_out = std::erase_if(pending, [&](std::int64_t i) { return !may_match(i); });
      monitor_.advance(work * static_cast<double>(ruled_out));
      const auto first = pending.end() - std::min(batch, std::ssize(pending));
      std::ranges::nth_element(pending, first, std::greater{},
                               [&](std::int64_t i) { return bounds_[i]; });
      std::sort(first, pending.end());
      const std::span<const std::int64_t> starts(first, pending.end());
      measurer_.measure_warps(shape(), starts, farthest_, distances_.data());
      record(starts);
      monitor_.advance(work * static_cast<double>(starts.size()));
      checkpoint_.save_if_due([&](join::CheckpointFile& file) { snapshot(file); });
      pending.erase(first, pending.end());
    }
  }

  void record(std::span<const std::int64_t> starts) {
    for (const std::int64_t i : starts) {
      double& least = block_distances_[i / wanted_.block_size()];
      least = std::min(least, distances_[i]);
      bounds_[i] = infinity;
      is_measured_[i] = true;
    }
    farthest_ = wanted_.farthest(block_distances_);
  }

  const join::RowJob& job_;
  join::RowMeasurer& measurer_;
  Wanted wanted_;
  join::Checkpoint& checkpoint_;
  runtime::Monitor& monitor_;
  std::vector<double> shape_;
  join::Envelope envelope_;
  /// Infinite for a window that holds a gap or has been measured.
  std::vector<double> bounds_;
  std::vector<double> distances_;
  std::vector<bool> is_measured_;
  std::vector<double> block_distances_;
  double farthest_;
};

}  // namespace

std::vector<double> warped_distances(const join::RowJob& job, join::RowMeasurer& measurer,
                                     const join::Side& query, const Wanted& wanted,
                                     join::Checkpoint& checkpoint, runtime::Monitor& monitor) {
  return WarpedSearch(job, measurer, query, wanted, checkpoint, monitor).run();
}

}  // namespace kalta::mining
