#include "kalta/streaming.hpp"

#include <algorithm>
#include <cmath>

#include "backend/cpu/arena.hpp"
#include "backend/cpu/parallel.hpp"
#include "core/host_memory.hpp"
#include "kalta/join.hpp"
#include "mining/operation.hpp"
#include "mining/stream_join.hpp"

namespace kalta {
namespace {

using mining::NeighborLists;
using mining::slice;
using mining::Tape;

constexpr mining::Operation streaming_call{"StreamingProfile"};
/// Longer than any stream, and safe to add to.
constexpr std::int64_t endless = std::int64_t{1} << 60;
constexpr std::int64_t most_neighbors = 1024;
/// From so many new windows on, the engine repays its start. Chosen on Zen 5.
constexpr std::int64_t fewest_for_engine = 4096;
/// What a thread does between looks at the stop token: about a tenth of a second.
constexpr std::int64_t pairs_a_batch = 1 << 29;

StreamingOptions checked(std::int64_t window, StreamingOptions options) {
  streaming_call.require_window(window);
  options.exclusion =
      std::min(options.exclusion.value_or(mining::default_exclusion(window)), endless);
  streaming_call.require_at_least("exclusion", *options.exclusion, 0);
  if (options.k < 1 || options.k > most_neighbors) {
    streaming_call.refuse("k is {}; use from 1 to {} neighbours", options.k, most_neighbors);
  }
  if (const std::int64_t least = window + *options.exclusion + 1;
      options.history && *options.history < least) {
    streaming_call.refuse("history is {}, too short for two windows to be compared; use {} or more",
                          *options.history, least);
  }
  return options;
}

}  // namespace

/// Left neighbours are always found on arrival. The other lists are kept up too while somebody
/// reads them; once a whole history has passed unread they go stale, and a read starts them anew.
class StreamingProfile::Stream {
 public:
  Stream(std::int64_t window, const StreamingOptions& options)
      : window(window),
        options(checked(window, options)),
        history_(std::min(options.history.value_or(endless), endless)),
        join_(Tape(window, options.normalize, options.skip_constant), options.k,
              *this->options.exclusion + 1, history_ - window) {}

  explicit Stream(const StreamState& state) : Stream(state.window, state.options) {
    const std::int64_t points = std::ssize(state.values);
    const std::int64_t windows = std::max<std::int64_t>(points - window + 1, 0);
    const auto& [first, distance, index] = state.left;
    if (first < 0 || first > endless || points > history_ || (first > 0 && points < history_) ||
        std::ssize(distance) != windows || std::ssize(index) != windows ||
        !std::isfinite(state.origin)) {
      streaming_call.refuse("the state's fields do not fit together; pass a result of state()");
    }
    Tape::check_sizes(streaming_call, state.values);
    origin = state.origin;
    size = first;
    join_.begin_at(first);
    take(state.values);
    join_.left.offer_all(join_.slot_of(first), distance, index, 1, 0, unit());
    is_stale_ = true;
  }

  StreamNeighbors append(const SeriesView& values, const Execution& execution) {
    streaming_call.require_cpu(execution);
    Tape::check_sizes(streaming_call, values);
    if (size == 0 && values.size() > 0) origin = Tape::origin_of(values);
    StreamNeighbors arrivals{.start = std::max<std::int64_t>(size - window + 1, 0)};
    const std::int64_t arriving = size + values.size() - window + 1 - arrivals.start;
    if (arriving >= fewest_for_engine) require_memory(values.size());

    unread_ += values.size();
    is_stale_ |= unread_ > history_;
    if (arriving >= fewest_for_engine && values.size() <= history_ - size) {
      append_by_engine(values, arrivals, execution);
    } else if (is_stale_ && arriving >= 2 * shortest_part()) {
      cpu::run_in_arena(execution.device, execution.threads,
                        [&] { append_by_walks(values, arrivals, cpu::thread_count(), execution); });
    } else {
      append_by_walks(values, arrivals, 1, execution);
    }
    return arrivals;
  }

  [[nodiscard]] std::int64_t start() const { return std::max<std::int64_t>(size - history_, 0); }
  /// Less the origin.
  [[nodiscard]] std::span<const double> kept() const {
    return std::span(values_).last(size - start());
  }

  [[nodiscard]] StreamNeighbors left() const { return copy_of(join_.left); }

  StreamNeighbors right(const Execution& execution) {
    begin_read(execution);
    return copy_of(join_.right);
  }

  StreamNeighbors nearest(const Execution& execution) {
    return copy_of(updated_nearest(execution));
  }

  std::vector<double> distance(const Execution& execution) {
    std::vector<double> copy;
    updated_nearest(execution).copy_distances(copy, join_.slot_of(start()), unit());
    return copy;
  }

  std::vector<std::int64_t> index(const Execution& execution) {
    std::vector<std::int64_t> copy;
    updated_nearest(execution).copy_indices(copy, join_.slot_of(start()));
    return copy;
  }

  const std::int64_t window;
  const StreamingOptions options;
  std::int64_t size = 0;
  double origin = 0;

 private:
  [[nodiscard]] double unit() const { return join_.tape().unit(); }
  [[nodiscard]] std::int64_t slots() const { return join_.tape().slots(); }
  /// A thread starts its walks by measuring, which costs as much as about `window` rows.
  [[nodiscard]] std::int64_t shortest_part() const { return 4 * window + 512; }

  [[nodiscard]] StreamNeighbors copy_of(const NeighborLists& lists) const {
    StreamNeighbors copy{.start = start()};
    lists.copy_to(copy, join_.slot_of(start()), unit());
    return copy;
  }

  void require_memory(std::int64_t more) const {
    const auto points = static_cast<double>(std::min(more, history_));
    detail::require_host_memory(streaming_call.name,
                                points * (120 + 32 * static_cast<double>(options.k)) + 16.0 * more,
                                "use a shorter history or fewer points at once");
  }

  /// Adds points without comparing their windows.
  void take(std::span<const double> values) {
    values_.insert(values_.end(), values.begin(), values.end());
    join_.extend(values);
    size += std::ssize(values);
  }

  void append_by_walks(const SeriesView& values, StreamNeighbors& arrivals, std::int64_t threads,
                       const Execution& execution) {
    detail::Monitor monitor(streaming_call.name, execution, static_cast<double>(values.size()));
    std::vector<double> batch;
    for (std::int64_t done = 0; done < values.size(); done += std::ssize(batch)) {
      monitor.poll();
      const std::int64_t columns = std::min(size + (1 << 14), history_);
      const std::int64_t rows = std::clamp<std::int64_t>(pairs_a_batch / columns, 1, 1 << 15);
      const std::int64_t count =
          std::min(rows * (rows < shortest_part() ? 1 : threads), values.size() - done);
      batch.clear();
      Tape::convert(slice(values, done, count), origin, batch);
      const std::int64_t first = slots();
      take(batch);
      join_.compare_from(first, !is_stale_,
                         std::clamp<std::int64_t>(count / shortest_part(), 1, threads));
      join_.left.copy_to(arrivals, first, unit());
      join_.forget_before(start());
      if (std::ssize(values_) / 2 > history_)
        values_.erase(values_.begin(), values_.end() - history_);
      monitor.advance(static_cast<double>(count));
    }
    monitor.finish();
  }

  /// The new windows are joined with one another and with the old. None leaves the history.
  void append_by_engine(const SeriesView& values, StreamNeighbors& arrivals,
                        const Execution& execution) {
    const std::int64_t overlap = size - arrivals.start;
    std::vector<double> fresh(values_.end() - overlap, values_.end());
    Tape::convert(values, origin, fresh);
    const auto own_pairs = static_cast<double>(values.size()) / 2;
    const auto old_pairs = static_cast<double>(arrivals.start);
    detail::Monitor monitor(streaming_call.name, execution, own_pairs + old_pairs);
    const MatrixProfile own = self_join(fresh, mining::as_step(execution, monitor, own_pairs));
    MutualProfiles across;
    if (can_join(values_) && can_join(fresh)) {
      streaming_call.delegate([&] {
        across = mutual_profiles(values_, window, fresh, arrivals.start, engine_options(false),
                                 mining::as_step(execution, monitor, old_pairs));
      });
    }
    monitor.finish();

    const std::int64_t oldest = join_.slot_of(0);
    const std::int64_t first = slots();
    take(std::span(fresh).subspan(overlap));
    adopt(own, arrivals.start);
    join_.left.offer_all(first, own.left_distance, own.left_index, options.k, arrivals.start,
                         unit());
    for (NeighborLists* lists : {&join_.right, &join_.nearest}) {
      lists->offer_all(oldest, across.a.distance, across.a.index, options.k, arrivals.start,
                       unit());
    }
    for (NeighborLists* lists : {&join_.left, &join_.nearest}) {
      lists->offer_all(first, across.b.distance, across.b.index, options.k, 0, unit());
    }
    join_.reset_ceilings(oldest, slots());
    join_.break_walks();
    join_.left.copy_to(arrivals, first, unit());
  }

  [[nodiscard]] bool can_join(const SeriesView& values) const {
    return mining::has_whole_window(values, window, options.skip_constant);
  }

  [[nodiscard]] MatrixProfileOptions engine_options(bool left_right) const {
    return {.normalize = options.normalize,
            .exclusion = options.exclusion,
            .k = options.k,
            .left_right = left_right,
            .skip_constant = options.skip_constant};
  }

  /// Empty if there is no pair of windows.
  [[nodiscard]] MatrixProfile self_join(const SeriesView& values,
                                        const Execution& execution) const {
    MatrixProfile profile;
    if (values.size() - window > *options.exclusion && can_join(values)) {
      streaming_call.delegate(
          [&] { profile = matrix_profile(values, window, engine_options(true), execution); });
    }
    return profile;
  }

  /// Takes the nearest and right neighbours from the self-join of the points from `position` on.
  void adopt(const MatrixProfile& profile, std::int64_t position) {
    const std::int64_t first = join_.slot_of(position);
    for (std::int64_t slot = first; slot < slots(); ++slot) {
      join_.nearest.clear(slot);
      join_.right.clear(slot);
    }
    join_.nearest.offer_all(first, profile.distance, profile.index, options.k, position, unit());
    join_.right.offer_all(first, profile.right_distance, profile.right_index, options.k, position,
                          unit());
    join_.reset_ceilings(first, slots());
  }

  void start_anew(const Execution& execution) {
    adopt(self_join(kept(), execution), start());
    is_stale_ = false;
    repaired_from_ = start();
  }

  void begin_read(const Execution& execution) {
    streaming_call.require_cpu(execution);
    if (is_stale_) start_anew(execution);
    unread_ = 0;
  }

  const NeighborLists& updated_nearest(const Execution& execution) {
    begin_read(execution);
    if (start() > repaired_from_) repair(execution);
    return join_.nearest;
  }

  /// Searches again for the windows that have lost a neighbour.
  void repair(const Execution& execution) {
    if (start() - repaired_from_ > std::max(history_ / 8, fewest_for_engine / 8)) {
      return start_anew(execution);
    }
    const std::int64_t first = join_.slot_of(start());
    const std::vector<std::int64_t> bereft = join_.nearest.naming_before(first, start());
    detail::Monitor monitor(streaming_call.name, execution, static_cast<double>(bereft.size()));
    for (const std::int64_t slot : bereft) {
      join_.replace_lost(slot, first, monitor);
      monitor.advance(1);
    }
    repaired_from_ = start();
    monitor.finish();
  }

  std::int64_t history_;
  mining::StreamJoin join_;
  /// The history, less the origin, and perhaps some points before it.
  std::vector<double> values_;
  /// The points since the last read.
  std::int64_t unread_ = 0;
  bool is_stale_ = false;
  /// No nearest neighbour lies before this position.
  std::int64_t repaired_from_ = 0;
};

StreamingProfile::StreamingProfile(std::int64_t window, const StreamingOptions& options)
    : stream_(std::make_unique<Stream>(window, options)) {}
StreamingProfile::StreamingProfile(const StreamState& state)
    : stream_(std::make_unique<Stream>(state)) {}
StreamingProfile::StreamingProfile(StreamingProfile&&) noexcept = default;
StreamingProfile& StreamingProfile::operator=(StreamingProfile&&) noexcept = default;
StreamingProfile::~StreamingProfile() = default;

StreamNeighbors StreamingProfile::append(SeriesView values, const Execution& execution) {
  return stream_->append(values, execution);
}

std::int64_t StreamingProfile::window() const noexcept { return stream_->window; }
const StreamingOptions& StreamingProfile::options() const noexcept { return stream_->options; }
std::int64_t StreamingProfile::size() const noexcept { return stream_->size; }
std::int64_t StreamingProfile::start() const noexcept { return stream_->start(); }

std::vector<double> StreamingProfile::values() const {
  std::vector<double> values(stream_->kept().begin(), stream_->kept().end());
  for (double& value : values) value += stream_->origin;
  return values;
}

StreamState StreamingProfile::state() const {
  const std::span<const double> kept = stream_->kept();
  return {window(), options(), stream_->origin, {kept.begin(), kept.end()}, left()};
}

StreamNeighbors StreamingProfile::left() const { return stream_->left(); }

StreamNeighbors StreamingProfile::right(const Execution& execution) {
  return stream_->right(execution);
}

StreamNeighbors StreamingProfile::nearest(const Execution& execution) {
  return stream_->nearest(execution);
}

std::vector<double> StreamingProfile::distance(const Execution& execution) {
  return stream_->distance(execution);
}

std::vector<std::int64_t> StreamingProfile::index(const Execution& execution) {
  return stream_->index(execution);
}

MatrixProfile StreamingProfile::profile(const Execution& execution) {
  StreamNeighbors found = nearest(execution);
  for (std::int64_t& index : found.index) index = index < 0 ? -1 : index - found.start;
  return {.distance = std::move(found.distance),
          .index = std::move(found.index),
          .window = window(),
          .k = options().k,
          .normalize = options().normalize,
          .exclusion = options().exclusion,
          .device = "cpu"};
}

}  // namespace kalta
