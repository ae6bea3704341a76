#include "join/indexed_search.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "backend/join/costs.hpp"
#include "core/numbers.hpp"
#include "join/moments.hpp"
#include "runtime/machine.hpp"
#include "runtime/parallel.hpp"

namespace kalta::join {
namespace {

using kernels::GRADE_CONSTANT;
using kernels::LEAD_WINDOWS;

/// The least norm of a core, beside that of a window which it serves.
constexpr double least_core_share = 0.77;
/// A row that could lose more would match nearly any core.
constexpr double greatest_loss = 0.85;
/// The rounding of features is bounded up to here.
constexpr std::int64_t longest_indexed_window = 1 << 16;

cpu::Cores cores_of(const Windows& windows, std::int64_t length) {
  const std::int64_t count = std::ssize(windows.value) - length + 1;
  cpu::Cores cores{length, windows.value.data(), runtime::Array<double>(count),
                   runtime::Array<double>(count)};
  summarise(windows.value, length, cores.mean, cores.norm);
  return cores;
}

/// The cores that vary, and lie in a column that is searched.
std::vector<std::int32_t> column_starts(const Windows& columns, const cpu::Cores& cores,
                                        CoreSpacing spacing) {
  std::vector<std::int32_t> starts;
  std::int64_t last_searched = -spacing.span;
  for (std::int64_t start = 0; start < std::ssize(cores.norm); ++start) {
    if (start < columns.size() && columns.grade[start] < GRADE_CONSTANT) last_searched = start;
    if (start % spacing.stride == 0 && start - last_searched < spacing.span &&
        cores.norm[start] > 0)
      starts.push_back(static_cast<std::int32_t>(start));
  }
  return starts;
}

std::int64_t queries_a_batch(std::int64_t window) {
  return std::clamp<std::int64_t>((1 << 19) / window, 128, 8192);
}

}  // namespace

CoreSpacing CoreSpacing::for_profile(std::int64_t window) {
  const std::int64_t span = std::max<std::int64_t>(window / 12, 1);
  return {span, 1 + span / 128};
}

CoreSpacing CoreSpacing::for_close_pairs(std::int64_t window) {
  const std::int64_t span = std::max<std::int64_t>(window / 6, 1);
  return {span, std::clamp<std::int64_t>(span / 32, std::min<std::int64_t>(span, 2), 64)};
}

double CoreSpacing::setup_cost(const Direction& direction) const {
  const auto rows = static_cast<double>(direction.rows.size());
  const auto columns = static_cast<double>(direction.columns.size());
  const double cores = columns / static_cast<double>(stride);
  // The job's own arrays, the cores' moments, and a scan of rows.
  const double needed = 80 * rows + 60 * columns + cpu::CoreIndex::bytes_a_core * cores;
  const std::int64_t window = direction.join.metric.window;
  if (needed > static_cast<double>(runtime::memory_bytes()) / 2 || columns > 0x1p30 ||
      window > longest_indexed_window)
    return infinity;
  return 5e6 + 100 * rows + (600 + static_cast<double>(window) / 2) * cores;
}

bool has_near_neighbors(PrunedSearch& search) {
  constexpr std::int64_t samples = 24;
  const Windows& rows = search.direction.rows;
  std::vector<std::int64_t> sample;
  for (std::int64_t s = 0; s < samples; ++s) {
    const std::int64_t row =
        LEAD_WINDOWS + (rows.size() - LEAD_WINDOWS) * (2 * s + 1) / (2 * samples);
    if (search.limit(row) >= 0 && (sample.empty() || sample.back() != row)) sample.push_back(row);
  }
  search.finish_rows(sample, infinity);
  const auto is_far = [&](std::int64_t row) {
    return search.limit(row) > 0.7 * (search.direction.join.metric.normalize ? 1 : rows.norm[row]);
  };
  // A sweep passes over settled rows sooner than an index is built.
  return !sample.empty() && std::ranges::count_if(sample, is_far) < samples / 4;
}

IndexedSearch::IndexedSearch(PrunedSearch& search, CoreSpacing spacing)
    : search_(search), spacing_(spacing) {
  const Direction& direction = search.direction;
  const std::int64_t length = direction.join.metric.window - spacing.span + 1;
  cores_.push_back(cores_of(direction.rows, length));
  if (&direction.columns != &direction.rows) cores_.push_back(cores_of(direction.columns, length));
  const std::vector<std::int32_t> starts = column_starts(direction.columns, cores_.back(), spacing);
  if (starts.empty()) return;
  index_.emplace(cores_.back(), starts, direction.join.metric.centre);
  std::vector<RowCore> cores = place_cores({LEAD_WINDOWS, direction.rows.size()}, 1);
  locate(cores, true);
}

cpu::CoreJoin IndexedSearch::core_join() const {
  const Direction& direction = search_.direction;
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the callers have looked.
  return {direction.join.metric, direction.rows.side(), direction.columns.side(),
          direction.excluded,    cores_.front(),        *index_};
}

std::int64_t IndexedSearch::rows_at_once() const {
  return 16 * queries_a_batch(search_.direction.join.metric.window) * spacing_.span /
         spacing_.stride * runtime::thread_count();
}

// A core follows the energy. So a spike that enters a window lies inside its core, where a fixed
// grid would leave it outside.
IndexedSearch::RowCore IndexedSearch::core_from(std::int64_t row, std::int64_t end,
                                                std::int64_t remainder) const {
  const runtime::Array<double>& core_norm = cores_.front().norm;
  const runtime::Array<double>& norm = search_.direction.rows.norm;
  const std::int64_t latest = row + spacing_.span - 1;
  std::int64_t start = latest - (latest + spacing_.stride - remainder) % spacing_.stride;
  for (std::int64_t other = start; other >= row && core_norm[start] < least_core_share * norm[row];
       other -= spacing_.stride) {
    if (core_norm[other] > 1.1 * core_norm[start]) start = other;
  }
  const double most = std::max(core_norm[start] / least_core_share, 1.1 * norm[row]);
  std::int64_t after = row + 1;
  while (after < std::min(start + 1, end) && norm[after] <= most) ++after;
  return {start, {row, after}};
}

std::vector<IndexedSearch::RowCore> IndexedSearch::place_cores(Range rows,
                                                               std::int64_t remainders) const {
  constexpr std::int64_t piece = 1 << 17;
  std::vector<std::vector<RowCore>> pieces(divide_up(rows.size(), piece));
  runtime::for_each_piece(rows.size(), piece, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t remainder = 0; remainder < remainders; ++remainder) {
      for (std::int64_t row = rows.begin + begin; row < rows.begin + end;) {
        row = search_.limit(row) < 0
                  ? row + 1
                  : pieces[begin / piece]
                        .emplace_back(core_from(row, rows.begin + end, remainder))
                        .rows.end;
      }
    }
  });
  std::vector<RowCore> cores;
  for (const std::vector<RowCore>& some : pieces)
    cores.insert(cores.end(), some.begin(), some.end());
  return cores;
}

void IndexedSearch::locate(std::vector<RowCore>& cores, bool guesses) {
  if (!index_) return;
  const cpu::CoreJoin join = core_join();
  runtime::for_each_piece(std::ssize(cores), 256, [&](std::int64_t begin, std::int64_t end) {
    std::vector<float> shape(join.row_cores.shape_size());
    for (RowCore& core : std::span(cores).subspan(begin, end - begin)) {
      if (join.row_cores.norm[core.start] == 0) continue;
      join.row_cores.write_shape(core.start, shape.data());
      const cpu::CorePoint point = join.index.basis.describe(shape.data());
      core.home_leaf = join.index.home_leaf(point);
      const std::int64_t match =
          guesses ? likeliest_core(join, core.start, point, core.home_leaf) : -1;
      const std::int64_t middle = (core.rows.begin + core.rows.end) / 2;
      if (match >= 0) search_.follow(middle, middle + match - core.start);
    }
  });
}

IndexedSearch::Findings IndexedSearch::query(std::span<const RowCore> cores,
                                             double furthest) const {
  Findings findings;
  std::vector<cpu::CoreQuery> queries;
  queries.reserve(cores.size());
  const double row_cost = search_.row_cost();
  std::vector<double> cutoffs;
  for (const RowCore& core : cores) {
    cutoffs.assign(core.rows.size(), -1);
    double served = 0;
    for (std::int64_t i = core.rows.begin; i < core.rows.end; ++i) {
      if (search_.limit(i) < 0) continue;
      const double cutoff = square(std::min(search_.limit(i), furthest)) + 0x1p-900;
      if (index_ && core_join().loss(i, core.start, cutoff) < greatest_loss) {
        cutoffs[i - core.rows.begin] = cutoff;
        ++served;
      } else {
        findings.rows_left.push_back(i);
      }
    }
    if (served > 0)
      queries.emplace_back(core_join(), core.start, core.rows, cutoffs).budget =
          served * row_cost / static_cast<double>(spacing_.stride);
  }
  if (queries.empty()) return findings;

  const cpu::CoreJoin join = core_join();
  search_cores(join, queries);
  for (cpu::CoreQuery& query : queries) {
    findings.cost += query.cost + 4 * measuring_cost(join.metric.window) + 600;
    for (std::int64_t place = query.places.begin; place < query.places.end; ++place) {
      query.measure_pending(join, place);
      const cpu::CoreQuery::Row& row = query.rows[place];
      if (row.column >= 0)
        findings.neighbors.push_back({query.first_row + place, {row.key, row.column}});
      if (row.cutoff >= 0 && query.reach_square < 0)
        findings.rows_left.push_back(query.first_row + place);
    }
  }
  return findings;
}

IndexedSearch::Findings IndexedSearch::query_all(std::vector<RowCore> cores, double furthest,
                                                 const std::function<void(double)>& advance) {
  locate(cores, false);
  std::ranges::stable_sort(cores, {}, &RowCore::home_leaf);
  const std::int64_t batch =
      std::clamp<std::int64_t>(std::ssize(cores) / 8 / runtime::thread_count(), 16,
                               queries_a_batch(search_.direction.join.metric.window));
  std::vector<Findings> batches(divide_up(std::ssize(cores), batch));
  runtime::for_each_piece(std::ssize(cores), batch, [&](std::int64_t begin, std::int64_t end) {
    batches[begin / batch] = query(std::span(cores).subspan(begin, end - begin), furthest);
    advance(static_cast<double>(end - begin) / static_cast<double>(cores.size()));
  });
  Findings all;
  for (const Findings& findings : batches) {
    for (const auto& [row, neighbor] : findings.neighbors) search_.nearest.offer(row, neighbor);
    all.rows_left.insert(all.rows_left.end(), findings.rows_left.begin(), findings.rows_left.end());
    all.cost += findings.cost;
  }
  std::ranges::sort(all.rows_left);
  all.rows_left.erase(std::unique(all.rows_left.begin(), all.rows_left.end()), all.rows_left.end());
  search_.spent += all.cost;
  return all;
}

double IndexedSearch::predict(Range rows, double furthest) {
  const std::vector<RowCore> cores = place_cores(rows, spacing_.stride);
  if (cores.empty()) return 0;
  const std::int64_t count =
      std::min(std::ssize(cores), std::clamp<std::int64_t>(std::ssize(cores) / 200, 64, 512));
  const std::int64_t stride = spreading_stride(std::ssize(cores));
  std::vector<RowCore> sample;
  for (std::int64_t s = 0; s < count; ++s) sample.push_back(cores[s * stride % std::ssize(cores)]);
  const Findings findings = query_all(sample, furthest, [](double) {});
  // Such rows are often those whose scans leave many pairs in doubt.
  const std::int64_t tried = std::min<std::int64_t>(std::ssize(findings.rows_left), 32);
  std::vector<std::int64_t> some(tried);
  for (std::int64_t i = 0; i < tried; ++i)
    some[i] = findings.rows_left[i * std::ssize(findings.rows_left) / tried];
  const double before = search_.spent;
  search_.finish_rows(some, furthest);
  const double row_cost =
      std::max(search_.row_cost(), (search_.spent - before) / std::max<double>(tried, 1));
  // A row that one of its cores cannot serve is mostly left by all of them.
  const double scans =
      static_cast<double>(findings.rows_left.size()) * row_cost / std::sqrt(spacing_.stride);
  return (findings.cost + scans) * static_cast<double>(cores.size()) / static_cast<double>(count);
}

void IndexedSearch::finish(Range rows, double furthest,
                           const std::function<void(double)>& advance) {
  const Findings findings = query_all(place_cores(rows, spacing_.stride), furthest, advance);
  search_.finish_rows(findings.rows_left, furthest);
}

}  // namespace kalta::join
