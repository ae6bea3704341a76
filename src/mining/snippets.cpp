#include "kalta/snippets.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "backend/choose.hpp"
#include "backend/driver.hpp"
#include "core/numbers.hpp"
#include "join/checkpoint.hpp"
#include "mining/mpdist.hpp"
#include "runtime/arena.hpp"
#include "runtime/memory.hpp"
#include "runtime/parallel.hpp"

namespace kalta {
namespace {

constexpr detail::Operation snippets_call{"snippets"};
constexpr std::int64_t most_cached_distances = 1 << 26;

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
  /// In this round; NaN until it is known.
  double area = NAN;
  /// Empty if they did not fit in the cache.
  std::vector<double> distances;
};

/// Chooses a snippet in each round. A checkpoint holds how many there are, their starts, and the
/// areas of the other candidates.
class SnippetChoice {
 public:
  SnippetChoice(const join::RowJob& job, join::RowMeasurer& measurer, std::int64_t rank,
                std::vector<SnippetCandidate> candidates, join::Checkpoint& checkpoint,
                runtime::Monitor& monitor)
      : job_(job),
        measurer_(measurer),
        rank_(std::min(rank, 2 * job.parts - 1)),
        candidates_(std::move(candidates)),
        checkpoint_(checkpoint),
        monitor_(monitor),
        nearest_(job.series.size - job.parts + 1, infinity),
        found_{.nearest = std::vector<std::int64_t>(nearest_.size(), -1)} {}

  /// It advances the monitor by 1 for each candidate that it measures.
  Snippets run(std::int64_t top, std::int64_t cached) {
    if (const std::optional<join::CheckpointFile> file = checkpoint_.resume())
      restore(file->words, top);
    checkpoint_.save_after(
        [&] {
          while (std::ssize(found_.snippets) < top) {
            runtime::for_each_piece(std::ssize(candidates_),
                                    measurer_.is_shared() ? 1 : std::ssize(candidates_),
                                    [&](std::int64_t begin, std::int64_t end) {
                                      for (std::int64_t c = begin; c < end; ++c)
                                        weigh(candidates_[c], c < cached);
                                    });
            choose(std::ranges::min_element(candidates_, {}, &SnippetCandidate::area));
          }
        },
        [&](join::CheckpointFile& file) { snapshot(file); });
    return std::move(found_);
  }

 private:
  /// The MPdist to each stretch, in the engine's units.
  [[nodiscard]] std::vector<double> distances_from(std::int64_t start) const {
    std::vector<double> distances(nearest_.size());
    job_.parts == 1 ? measurer_.measure(job_.series, start, distances)
                    : measurer_.measure_stretches(start, rank_, distances);
    return distances;
  }

  void weigh(SnippetCandidate& candidate, bool is_cached) {
    if (!std::isnan(candidate.area)) return;
    const bool is_new = candidate.distances.empty();
    if (is_new) candidate.distances = distances_from(candidate.start);
    const double area = area_under(candidate.distances, nearest_);
    if (!is_cached) candidate.distances = std::vector<double>();
    {
      const std::scoped_lock lock(mutex_);
      candidate.area = area;
    }
    monitor_.advance(is_new ? 1 : 0);
    checkpoint_.save_if_due([&](join::CheckpointFile& file) { snapshot(file); });
  }

  void choose(std::vector<SnippetCandidate>::iterator best) {
    if (best->distances.empty()) best->distances = distances_from(best->start);
    const double area = area_under(best->distances, nearest_);
    for (std::size_t i = 0; i < nearest_.size(); ++i) {
      if (best->distances[i] < nearest_[i]) found_.nearest[i] = std::ssize(found_.snippets);
      nearest_[i] = std::min(nearest_[i], best->distances[i]);
    }
    found_.snippets.push_back({best->start, 0, area, std::move(best->distances)});
    candidates_.erase(best);
    for (SnippetCandidate& candidate : candidates_) candidate.area = NAN;
  }

  void snapshot(join::CheckpointFile& file) {
    std::vector<std::int64_t> head{std::ssize(found_.snippets)};
    for (const Snippet& snippet : found_.snippets) head.push_back(snippet.start);
    std::vector<double> areas;
    const std::scoped_lock lock(mutex_);
    for (const SnippetCandidate& candidate : candidates_) areas.push_back(candidate.area);
    file.words = join::as_words(std::move(head), areas);
  }

  void restore(std::span<const std::int64_t> words, std::int64_t top) {
    const std::int64_t chosen = words.front();
    if (words.size() != candidates_.size() + 1 || chosen < 0 || chosen > top)
      checkpoint_.refuse_as_impossible();
    for (const std::int64_t start : words.subspan(1, chosen)) {
      const auto candidate = std::ranges::find(candidates_, start, &SnippetCandidate::start);
      if (candidate == candidates_.end()) checkpoint_.refuse_as_impossible();
      choose(candidate);
    }
    const std::vector<double> areas = join::as_numbers(words.subspan(1 + chosen));
    for (std::size_t c = 0; c < areas.size(); ++c) candidates_[c].area = areas[c];
  }

  const join::RowJob& job_;
  join::RowMeasurer& measurer_;
  std::int64_t rank_;
  std::vector<SnippetCandidate> candidates_;
  join::Checkpoint& checkpoint_;
  runtime::Monitor& monitor_;
  /// Each stretch's distance to the nearest snippet so far.
  std::vector<double> nearest_;
  Snippets found_;
  /// Guards the candidates' areas.
  std::mutex mutex_;
};

/// From the mining benchmark. The host adds up each area, whatever measures.
backend::JobCost snippet_cost(const join::RowJob& job, double candidates) {
  const double rows = candidates * static_cast<double>(job.series.size);
  const double distances = rows * static_cast<double>(job.parts);
  return {distances * (5e-9 + 3e-11 * std::min(job.metric.window, 1536)) / runtime::thread_count(),
          0.03 + 4e-9 * rows + 3e-12 * distances * (job.metric.window + 100)};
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
  backend::require_single_device(snippets_call.name, execution.device);

  std::vector<SnippetCandidate> candidates;
  for (std::int64_t start = 0; start + window <= series.size(); start += window) {
    if (detail::has_whole_window(detail::slice(series, start, window), window)) {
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
  const join::Request request{
      .series = {series},
      .window = subwindow,
      .options = {.normalize = options.mpdist.normalize, .checkpoint = options.checkpoint},
      .operation = snippets_call.name};
  join::Checkpoint checkpoint(request, std::array{window, rank, top});
  runtime::Monitor monitor(snippets_call.name, execution, count + (top - 1.0) * (count - cached));
  Snippets found;
  runtime::run_in_arena(execution.device, execution.threads, [&] {
    join::RowJob job{.operation = snippets_call.name, .parts = window - subwindow + 1};
    const double table = static_cast<double>(job.parts) * (job.stretches_a_block() + window);
    runtime::require_host_memory(
        snippets_call.name, 8 * (table * runtime::thread_count() + (top + 6.0) * series.size()),
        "use a subwindow nearer the window, or fewer snippets");
    const join::Join prepared = join::prepare_join(request);
    job.metric = prepared.metric;
    job.series = prepared.a().by_position();
    backend::run_on_chosen(execution, snippet_cost(job, count), [&](const Execution& placed) {
      const auto measurer = backend::driver_of(placed.device).make_row_measurer(placed.device, job);
      found = SnippetChoice(job, *measurer, rank, candidates, checkpoint, monitor).run(top, cached);
    });
    for (Snippet& snippet : found.snippets) {
      snippet.area = prepared.to_public(snippet.area);
      prepared.make_public(snippet.distance);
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
