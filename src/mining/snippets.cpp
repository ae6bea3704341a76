#include "kalta/snippets.hpp"

#include <algorithm>
#include <cmath>

#include "backend/cpu/arena.hpp"
#include "backend/cpu/mining/select.hpp"
#include "backend/cpu/parallel.hpp"
#include "core/host_memory.hpp"
#include "core/numbers.hpp"
#include "mining/distance_row.hpp"
#include "mining/mpdist.hpp"

namespace kalta {
namespace {

constexpr mining::Operation snippets_call{"snippets"};
constexpr std::int64_t most_cached_distances = 1 << 26;

/// The MPdist from stretches of a series to all others of their length.
class Stretches {
 public:
  Stretches(const mining::Prepared& series, std::int64_t length, std::int64_t rank,
            detail::Monitor& monitor)
      : series_(series),
        side_(series.side()),
        parts_(length - series.metric().window + 1),
        rank_(std::min(rank, 2 * parts_ - 1)),
        monitor_(monitor) {}

  [[nodiscard]] std::int64_t size() const { return side_.size - parts_ + 1; }

  /// In the engine's units.
  [[nodiscard]] std::vector<double> distances_from(std::int64_t start) const {
    std::vector<mining::Query> parts;
    for (std::int64_t i = 0; i < parts_; ++i)
      parts.emplace_back(series_.metric(), side_, start + i);
    std::vector<double> distances(size());
    if (parts_ == 1) {
      parts.front().measure_all(side_, distances, monitor_);
      return distances;
    }
    const std::int64_t block = std::min(size(), block_size(parts_));
    const std::int64_t stride = block + parts_ - 1;
    detail::Array<double> table(parts_ * stride);
    for (std::int64_t first = 0; first < size(); first += block) {
      const std::int64_t count = std::min(block, size() - first);
      for (std::int64_t i = 0; i < parts_; ++i) {
        monitor_.poll();
        parts[i].measure(side_, first, std::span(&table[i * stride], count + parts_ - 1));
      }
      cpu::select_mpdists(table.data(), parts_, stride, rank_,
                          std::span(distances).subspan(first, count));
    }
    return distances;
  }

  /// Successive blocks of stretches measure `parts - 1` columns twice.
  static std::int64_t block_size(std::int64_t parts) { return 4 * parts + 256; }

 private:
  const mining::Prepared& series_;
  kernels::Side side_;
  /// The subwindows in a stretch.
  std::int64_t parts_;
  std::int64_t rank_;
  detail::Monitor& monitor_;
};

double area_under(std::span<const double> distances, std::span<const double> nearest) {
  double area = 0;
  for (std::size_t i = 0; i < distances.size(); ++i) {
    const double least = std::min(distances[i], nearest[i]);
    area += least < infinity ? least : 0;
  }
  return area;
}

struct SnippetCandidate {
  std::int64_t start = 0;
  double area = 0;
  /// Empty if they did not fit in the cache.
  std::vector<double> distances;
};

/// Each round advances the monitor by 1 for each candidate that it measures.
Snippets choose(const Stretches& stretches, std::vector<SnippetCandidate> candidates,
                std::int64_t top, std::int64_t cached, detail::Monitor& monitor) {
  Snippets found{.nearest = std::vector<std::int64_t>(stretches.size(), -1)};
  std::vector<double> nearest(stretches.size(), infinity);
  while (std::ssize(found.snippets) < top) {
    cpu::for_each_piece(std::ssize(candidates), 1, [&](std::int64_t c, std::int64_t) {
      SnippetCandidate& candidate = candidates[c];
      const bool is_new = candidate.distances.empty();
      if (is_new) candidate.distances = stretches.distances_from(candidate.start);
      candidate.area = area_under(candidate.distances, nearest);
      if (c >= cached) candidate.distances = std::vector<double>();
      monitor.advance(is_new ? 1 : 0);
    });
    const auto best = std::ranges::min_element(candidates, {}, &SnippetCandidate::area);
    if (best->distances.empty()) best->distances = stretches.distances_from(best->start);
    for (std::int64_t i = 0; i < stretches.size(); ++i) {
      if (best->distances[i] < nearest[i]) found.nearest[i] = std::ssize(found.snippets);
      nearest[i] = std::min(nearest[i], best->distances[i]);
    }
    found.snippets.push_back({best->start, 0, best->area, std::move(best->distances)});
    candidates.erase(best);
  }
  return found;
}

}  // namespace

Snippets snippets(SeriesView series, std::int64_t window, const SnippetOptions& options,
                  const Execution& execution) {
  snippets_call.require_window(window);
  if (window > series.size() / 2) {
    snippets_call.refuse("window is {} but the series has {} points; use at most half as many",
                         window, series.size());
  }
  const std::int64_t subwindow = options.subwindow.value_or(window);
  if (subwindow < 3 || subwindow > window) {
    snippets_call.refuse("subwindow is {}; use from 3 to the window, {}", subwindow, window);
  }
  snippets_call.require_at_least("top", options.top, 0);
  const std::int64_t rank = mining::mpdist_rank(snippets_call, options.mpdist, 2 * window);
  snippets_call.require_cpu(execution);

  std::vector<SnippetCandidate> candidates;
  for (std::int64_t start = 0; start + window <= series.size(); start += window) {
    if (mining::has_whole_window(mining::slice(series, start, window), window)) {
      candidates.push_back({start});
    }
  }
  if (candidates.empty()) {
    snippets_call.refuse(
        "every candidate holds NaN or infinity; fill the gaps or use a shorter window");
  }
  const std::int64_t count = std::ssize(candidates);
  const std::int64_t top = std::min(options.top, count);
  const std::int64_t cached = std::min(most_cached_distances / series.size(), count);
  detail::Monitor monitor(snippets_call.name, execution, count + (top - 1.0) * (count - cached));

  Snippets found;
  cpu::run_in_arena(execution.device, execution.threads, [&] {
    const std::int64_t parts = window - subwindow + 1;
    const double table = static_cast<double>(parts) * (Stretches::block_size(parts) + window);
    detail::require_host_memory(snippets_call.name,
                                8 * (table * cpu::thread_count() + (top + 6.0) * series.size()),
                                "use a subwindow nearer the window, or fewer snippets");
    const mining::Prepared prepared(snippets_call, {series}, subwindow, options.mpdist.normalize,
                                    monitor);
    found = choose({prepared, window, rank, monitor}, std::move(candidates), top, cached, monitor);
    for (Snippet& snippet : found.snippets) {
      snippet.area = prepared.to_public(snippet.area);
      for (double& distance : snippet.distance) distance = prepared.to_public(distance);
    }
  });
  for (const std::int64_t nearest : found.nearest) {
    if (nearest >= 0) ++found.snippets[nearest].fraction;
  }
  for (Snippet& snippet : found.snippets) snippet.fraction /= found.nearest.size();
  monitor.finish();
  return found;
}

}  // namespace kalta
