#include "clustering/assigner.hpp"

#include <algorithm>

#include "backend/driver.hpp"
#include "distances/spectra.hpp"
#include "runtime/parallel.hpp"

namespace kalta::clustering {

using distances::Unit;

namespace {

std::int64_t laid_out_length(const distances::Comparison& comparison, std::int64_t values) {
  const std::int64_t points = values / comparison.channels;
  return comparison.is_correlation()
             ? distances::spectrum_length(distances::transform_points(points, points))
             : points;
}

}  // namespace

backend::JobCost Assigner::estimate(const distances::Comparison& comparison,
                                    const BatchView& series, double comparisons,
                                    const Execution& execution) {
  const std::int64_t length = laid_out_length(comparison, series.longest());
  const double cells = comparison.cells(length, length);
  const double pairs = comparisons * static_cast<double>(series.size());
  return distances::estimate(pairs * cells, cells,
                             2 * pairs + static_cast<double>(series.size() * length), execution);
}

Assigner::Assigner(std::string_view operation, const distances::Comparison& comparison,
                   const Matrix& series, const Device& device, runtime::Monitor& monitor)
    : comparison_(comparison),
      count_(series.rows),
      points_(distances::transform_points(series.columns / comparison.channels,
                                          series.columns / comparison.channels)),
      monitor_(monitor),
      comparer_(backend::driver_of(device).make_comparer(device, comparison_, operation, monitor)) {
  step_ = comparer_->most_series(laid_out_length(comparison, series.columns));
  const BatchView all = series;
  for (std::int64_t first = 0; first < count_; first += step_) {
    const BatchView block = all.slice(first, std::min(first + step_, count_));
    blocks_.push_back(prepare(block, comparer_->width_for(block.size())));
  }
  if (blocks_.size() == 1) comparer_->set_panels(blocks_.front());
}

distances::Layout Assigner::prepare(const BatchView& series, std::int64_t width) {
  const std::int64_t channels = comparison_.channels;
  if (!comparison_.is_correlation()) return distances::lay_out(series, width, channels);
  return distances::lay_out(distances::shape_spectra(series, points_, channels, monitor_), width,
                            channels);
}

double Assigner::cost_of(double output) const {
  if (!comparison_.is_correlation()) return output;
  const double distance = std::max(1 - output, 0.0);
  return distance * distance;
}

void Assigner::compare(const BatchView& centroids) {
  outputs_.resize(centroids.size() * count_);
  places_.resize(comparison_.is_correlation() ? outputs_.size() : 0);
  for (std::int64_t first_row = 0; first_row < centroids.size(); first_row += step_) {
    const std::int64_t row_count = std::min(step_, centroids.size() - first_row);
    const distances::Layout rows = prepare(centroids.slice(first_row, first_row + row_count), 1);
    for (std::int64_t block = 0; block < std::ssize(blocks_); ++block) {
      const distances::Layout& panels = blocks_[block];
      if (blocks_.size() > 1) comparer_->set_panels(panels);
      std::vector<Unit> units;
      for (std::int32_t panel = 0; panel < std::ssize(panels.extents); ++panel) {
        for (std::int64_t row = 0; row < row_count; row += comparison_.rows_per_unit()) {
          units.push_back({static_cast<std::int32_t>(row), panel});
        }
      }
      const std::int64_t end = std::min((block + 1) * step_, count_);
      comparer_->compare(rows, units, 0, [&](Unit unit, const double* out) {
        const std::int64_t first = block * step_ + unit.panel * panels.width;
        const std::int64_t lanes = std::min(panels.width, end - first);
        const std::int64_t at = (first_row + unit.row) * count_ + first;
        for (std::int64_t r = 0; r < std::min(comparison_.rows_per_unit(), row_count - unit.row);
             ++r) {
          std::copy_n(out + r * panels.width, lanes, &outputs_[at + r * count_]);
        }
        if (!places_.empty()) std::copy_n(out + panels.width, lanes, &places_[at]);
      });
    }
  }
}

Matrix Assigner::costs(const BatchView& centroids) {
  compare(centroids);
  Matrix costs{centroids.size(), count_, outputs_};
  for (double& value : costs.values) value = cost_of(value);
  return costs;
}

Assignment Assigner::assign(const Matrix& centroids, std::span<const std::int64_t> labels) {
  // So many at a time that memory does not grow with the series times the centroids.
  constexpr std::int64_t centroids_at_once = 32;
  constexpr std::int64_t series_per_piece = 2048;
  Assignment best{std::vector<std::int64_t>(count_), std::vector<double>(count_),
                  std::vector<std::int64_t>(count_)};
  const BatchView all = centroids;
  for (std::int64_t first = 0; first < all.size(); first += centroids_at_once) {
    const std::int64_t last = std::min(first + centroids_at_once, all.size());
    compare(all.slice(first, last));
    runtime::for_each_piece(count_, series_per_piece, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t label = first; label < last; ++label) {
        for (std::int64_t i = begin; i < end; ++i) {
          const std::int64_t at = (label - first) * count_ + i;
          const double cost = cost_of(outputs_[at]);
          if (labels.empty() ? label > 0 && cost >= best.costs[i] : label != labels[i]) continue;
          best.costs[i] = cost;
          best.labels[i] = label;
          if (!places_.empty()) best.delays[i] = distances::delay_at(places_[at], points_);
        }
      }
    });
  }
  return best;
}

}  // namespace kalta::clustering
