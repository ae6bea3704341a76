#include "distances/nearest.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "backend/distances/comparer.hpp"
#include "backend/driver.hpp"
#include "core/float64.hpp"
#include "distances/pairs.hpp"
#include "runtime/arena.hpp"
#include "runtime/parallel.hpp"

namespace kalta::distances {
namespace {

/// A distance, or a bound on it, and whose it is.
using Candidate = std::pair<double, std::int64_t>;

void write_row(std::vector<Candidate>& found, std::int64_t row, Neighbors& neighbors) {
  const std::int64_t k = neighbors.distances.columns;
  const std::int64_t count = std::min(k, std::ssize(found));
  std::ranges::partial_sort(found, found.begin() + count);
  for (std::int64_t i = 0; i < count; ++i)
    std::tie(neighbors.distances.values[row * k + i], neighbors.indices[row * k + i]) = found[i];
}

void compare_with_all(const BatchView& rows, const BatchView& others, const Options& options,
                      const Execution& execution, runtime::Monitor& monitor, Neighbors& neighbors) {
  const std::int64_t step = 1 + (1 << 24) / others.size();
  for (std::int64_t first = 0; first < rows.size(); first += step) {
    const BatchView some = rows.slice(first, std::min(first + step, rows.size()));
    const Matrix all = measure_pairs("nearest", some, &others, options,
                                     runtime::as_step(execution, monitor, some.size()));
    runtime::for_each_piece(all.rows, 1 + (1 << 16) / all.columns, [&](auto begin, auto end) {
      for (std::int64_t row = begin; row < end; ++row) {
        std::vector<Candidate> found;
        for (std::int64_t j = 0; j < all.columns; ++j) {
          if (!std::isnan(all(row, j))) found.emplace_back(all(row, j), j);
        }
        write_row(found, first + row, neighbors);
      }
    });
  }
}

/// The least and the greatest value that each point of another series could be paired with.
class Envelope {
 public:
  Envelope(std::span<const double> values, const Comparison& comparison)
      : low_(values.begin(), values.end()),
        high_(low_),
        is_absolute_(comparison.is_absolute_dtw()) {
    const std::int64_t size = std::ssize(values);
    const std::int64_t band = std::min(comparison.band, size / comparison.channels);
    // Each round joins a reach with its copies to either side.
    for (std::int64_t reach = 0, shift = 0; reach < band; reach += shift) {
      shift = std::min(reach + 1, band - reach);
      const std::int64_t apart = shift * comparison.channels;
      const std::vector<double> low = low_;
      const std::vector<double> high = high_;
      for (std::int64_t i = 0; i < size; ++i) {
        const std::int64_t before = i >= apart ? i - apart : i;
        const std::int64_t after = i + apart < size ? i + apart : i;
        low_[i] = std::min({low[before], low[i], low[after]});
        high_[i] = std::max({high[before], high[i], high[after]});
      }
    }
  }

  /// A bound on the distance to a series, with room for rounding; 0 for one of another length.
  [[nodiscard]] double bound(std::span<const double> other) const {
    if (other.size() != low_.size()) return 0;
    constexpr std::size_t lanes = 8;
    std::array<double, lanes> sums{};
    for (std::size_t first = 0; first + lanes <= other.size(); first += lanes) {
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const std::size_t i = first + lane;
        const double gap = other[i] - std::min(std::max(other[i], low_[i]), high_[i]);
        sums[lane] += is_absolute_ ? std::abs(gap) : gap * gap;
      }
    }
    double sum = 0;
    for (const double each : sums) sum += each * (1 - 0x1p-24);
    return is_absolute_ ? sum : std::sqrt(sum);
  }

 private:
  std::vector<double> low_;
  std::vector<double> high_;
  bool is_absolute_;
};

/// Measures candidates from the lowest bound up, a panel at a time, until none could be nearer.
std::vector<Candidate> search_by_bounds(std::span<const double> query, const Batch& others,
                                        std::span<const std::int64_t> usable, std::int64_t k,
                                        const Comparison& comparison, Comparer& comparer) {
  const Envelope envelope(query, comparison);
  std::vector<Candidate> waiting;
  waiting.reserve(usable.size());
  for (const std::int64_t j : usable) waiting.emplace_back(envelope.bound(others[j]), j);
  std::ranges::make_heap(waiting, std::greater());

  const Layout row = lay_out(query, 1, comparison.channels);
  const std::int64_t width = comparer.width_for(std::ssize(usable));
  std::vector<Candidate> best;
  while (true) {
    std::vector<std::int64_t> indices;
    std::vector<SeriesView> series;
    while (std::ssize(series) < width && !waiting.empty() &&
           (std::ssize(best) < k || waiting.front().first <= best.front().first)) {
      std::ranges::pop_heap(waiting, std::greater());
      series.emplace_back(others[indices.emplace_back(waiting.back().second)]);
      waiting.pop_back();
    }
    if (series.empty()) return best;
    const Layout panel = lay_out(series, width, comparison.channels);
    comparer.set_panels(panel);
    comparer.compare(row, std::array{Unit{0, 0}}, 0, [&](Unit, const double* costs) {
      for (const std::int64_t j : indices) {
        const double cost = *costs++;
        best.emplace_back(comparison.is_absolute_dtw() ? cost : std::sqrt(cost), j);
        std::ranges::push_heap(best);
        if (std::ssize(best) <= k) continue;
        std::ranges::pop_heap(best);
        best.pop_back();
      }
    });
  }
}

void compare_by_bounds(const BatchView& rows, const BatchView& others, const Comparison& comparison,
                       const Device& device, runtime::Monitor& monitor, Neighbors& neighbors) {
  const auto is_usable = [](std::span<const double> values) {
    return !values.empty() && detail::all_finite(values);
  };
  const Batch copies = others.to_float64();
  std::vector<std::int64_t> usable;
  for (std::int64_t j = 0; j < copies.size(); ++j) {
    if (is_usable(copies[j])) usable.push_back(j);
  }
  runtime::for_each_piece(rows.size(), 1, [&](std::int64_t row, std::int64_t) {
    if (const std::vector<double> query = rows[row].to_float64(); is_usable(query)) {
      const auto comparer =
          backend::driver_of(device).make_comparer(device, comparison, "nearest", monitor);
      std::vector<Candidate> found = search_by_bounds(
          query, copies, usable, neighbors.distances.columns, comparison, *comparer);
      write_row(found, row, neighbors);
    }
    monitor.advance(1);
  });
}

}  // namespace

Neighbors nearest_series(const BatchView& rows, const BatchView& others, std::int64_t k,
                         const Options& options, const Execution& execution) {
  Neighbors neighbors{{rows.size(), k, std::vector<double>(rows.size() * k, HUGE_VAL)},
                      std::vector<std::int64_t>(rows.size() * k, -1)};
  const Comparison warping =
      Comparison::warping(options.step_cost == StepCost::absolute, options.band, options.channels);
  const double cells =
      warping.cells(rows.longest() / options.channels, others.longest() / options.channels);
  const double pairs = static_cast<double>(rows.size()) * static_cast<double>(others.size());
  backend::require_single_device("nearest", execution.device);
  // Bounds mostly spare the CPU three pairs in four.
  const Device device = backend::choose_device(
      execution.device, estimate(pairs * cells / 4, cells, pairs, execution));
  runtime::Monitor monitor("nearest", execution, static_cast<double>(rows.size()));
  runtime::run_in_arena(execution.device, execution.threads, [&] {
    if (others.size() == 0) return;
    if (options.metric == Metric::dtw && device.backend() == Backend::cpu)
      return compare_by_bounds(rows, others, warping, device, monitor, neighbors);
    compare_with_all(rows, others, options, execution, monitor, neighbors);
  });
  monitor.finish();
  return neighbors;
}

}  // namespace kalta::distances
