#include "kalta/streaming.hpp"

#include <algorithm>
#include <cmath>

#include "core/operation.hpp"
#include "join/channel_reduction.hpp"
#include "join/nearest_reduction.hpp"
#include "join/stream_join.hpp"
#include "join/values.hpp"
#include "runtime/memory.hpp"

namespace kalta {
namespace {

using detail::slice;
using join::NeighborLists;

constexpr detail::Operation streaming_call{"StreamingProfile"};
/// Longer than any stream, and safe to add to.
constexpr std::int64_t endless = std::int64_t{1} << 60;
constexpr std::int64_t most_neighbors = 1024;
/// From so many new windows on, the engine repays its start. Chosen on Zen 5.
constexpr std::int64_t fewest_for_engine = 4096;
/// What a thread does between looks at the stop token: about a tenth of a second.
constexpr std::int64_t pairs_a_batch = 1 << 27;

StreamingOptions checked(std::int64_t window, StreamingOptions options) {
  streaming_call.require_window(window);
  options.exclusion =
      std::min(options.exclusion.value_or(detail::default_exclusion(window)), endless);
  streaming_call.require_at_least("exclusion", *options.exclusion, 0);
  if (options.k < 1 || options.k > most_neighbors) {
    streaming_call.refuse("k is {}; use from 1 to {} neighbors", options.k, most_neighbors);
  }
  if (const std::int64_t least = window + *options.exclusion + 1;
      options.history && *options.history < least) {
    streaming_call.refuse("history is {}, too short for two windows to be compared; use {} or more",
                          *options.history, least);
  }
  return options;
}

}  // namespace

/// Left neighbors are always found on arrival. The other lists are kept up too while somebody
/// reads them; once a whole history has passed unread they go stale, and a read starts them anew.
class StreamingProfile::Stream {
 public:
  Stream(std::int64_t window, const StreamingOptions& options)
      : window(window),
        options(checked(window, options)),
        history_(std::min(options.history.value_or(endless), endless)),
        join_(join::GrowingWindows(window, options.normalize, options.skip_constant), options.k,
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
    make_room_for(state.values);
    origin = state.origin;
    size = first;
    join_.begin_at(first);
    take(state.values);
    offer_all(join_.left, join_.slot_of(first), distance, index, 1, 0);
    is_stale_ = true;
  }

  StreamNeighbors append(const SeriesView& values, const Execution& execution) {
    require_threads(execution);
    StreamNeighbors arrivals{.start = std::max<std::int64_t>(size - window + 1, 0)};
    const bool is_large = size + values.size() - window + 1 - arrivals.start >= fewest_for_engine;
    if (is_large) require_memory(values.size());
    // As a float64, since a state holds it as one.
    const double own_origin =
        size == 0 && values.size() > 0 ? static_cast<double>(join::origin_of(values)) : origin;
    std::vector<double> fresh(values.size());
    join::convert(values, own_origin, fresh.data());
    make_room_for(fresh);
    origin = own_origin;
    unread_ += values.size();
    is_stale_ |= unread_ > history_;
    if (!is_large) {
      append_by_walks(fresh, arrivals, execution);
    } else if (values.size() <= std::max(history_ - size, history_ / 2)) {
      append_by_sweeps(fresh, arrivals, execution);
    } else {
      append_in_bands(fresh, arrivals, execution);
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
    copy_distances(updated_nearest(execution), join_.slot_of(start()), copy);
    return copy;
  }

  std::vector<std::int64_t> index(const Execution& execution) {
    const std::span<const std::int64_t> indices =
        updated_nearest(execution).indices(join_.slot_of(start()));
    return {indices.begin(), indices.end()};
  }

  const std::int64_t window;
  const StreamingOptions options;
  std::int64_t size = 0;
  double origin = 0;

 private:
  [[nodiscard]] double unit() const { return join_.windows().unit(); }
  [[nodiscard]] std::int64_t slots() const { return join_.windows().slots(); }

  static void require_threads(const Execution& execution) {
    streaming_call.require_at_least("threads", execution.threads, 0);
  }

  /// These append the lists from slot `first` on.
  void copy_distances(const NeighborLists& lists, std::int64_t first,
                      std::vector<double>& out) const {
    const std::span<const double> own = lists.distances(first);
    out.insert(out.end(), own.begin(), own.end());
    for (const double factor = unit(); double& distance : std::span(out).last(own.size()))
      distance *= factor;
  }

  void copy_lists(const NeighborLists& lists, std::int64_t first, StreamNeighbors& out) const {
    copy_distances(lists, first, out.distance);
    out.index.insert(out.index.end(), lists.indices(first).begin(), lists.indices(first).end());
  }

  [[nodiscard]] StreamNeighbors copy_of(const NeighborLists& lists) const {
    StreamNeighbors copy{.start = start()};
    copy_lists(lists, join_.slot_of(start()), copy);
    return copy;
  }

  /// Offers a profile's neighbors to the slots from `first` on. `position` is that in the stream of
  /// the series that its indices point into.
  void offer_all(NeighborLists& lists, std::int64_t first, std::span<const double> distance,
                 std::span<const std::int64_t> index, std::int64_t per_window,
                 std::int64_t position) const {
    for (std::int64_t i = 0; i < std::ssize(index); ++i) {
      if (index[i] >= 0)
        lists.offer(first + i / per_window, distance[i] / unit(), position + index[i]);
    }
  }

  /// Rescales the windows if these values need that. Throws, and changes nothing, if no scale will
  /// do.
  void make_room_for(std::span<const double> values) {
    join::Extremes all = extremes_;
    all.add(values);
    if (all.largest > all.smallest * 1e300) {
      // Those that have left the history need no room.
      all = {};
      all.add(kept());
      all.add(values);
    }
    join_.set_exponent(all.exponent_near(join_.windows().exponent(), streaming_call.name));
    extremes_ = all;
  }

  void require_memory(std::int64_t more) const {
    const auto points = static_cast<double>(std::min(more, history_));
    runtime::require_host_memory(streaming_call.name,
                                 points * (120 + 32 * static_cast<double>(options.k)) + 16.0 * more,
                                 "use a shorter history or fewer points at once");
  }

  /// Adds points without comparing their windows.
  void take(std::span<const double> values) {
    values_.insert(values_.end(), values.begin(), values.end());
    join_.extend(values);
    size += std::ssize(values);
  }

  /// Reports the windows from slot `first` on, and drops what has left the history.
  void end_arrival(std::int64_t first, StreamNeighbors& arrivals) {
    copy_lists(join_.left, first, arrivals);
    join_.forget_before(start());
    if (std::ssize(values_) / 2 > history_)
      values_.erase(values_.begin(), values_.end() - history_);
  }

  void append_by_walks(std::span<const double> values, StreamNeighbors& arrivals,
                       const Execution& execution) {
    runtime::Monitor monitor(streaming_call.name, execution, static_cast<double>(values.size()));
    while (!values.empty()) {
      monitor.poll();
      const std::int64_t rows =
          std::max<std::int64_t>(pairs_a_batch / std::min(size + fewest_for_engine, history_), 1);
      const std::span<const double> batch = values.first(std::min(rows, std::ssize(values)));
      const std::int64_t first = slots();
      take(batch);
      join_.compare_from(first, !is_stale_);
      end_arrival(first, arrivals);
      values = values.subspan(batch.size());
      monitor.advance(static_cast<double>(batch.size()));
    }
    monitor.finish();
  }

  /// The points from one position up to another, in the history or among `fresh`, which come next.
  [[nodiscard]] std::vector<double> stretch(std::int64_t first, std::int64_t end,
                                            std::span<const double> fresh) const {
    std::vector<double> points(values_.end() - (size - first),
                               values_.end() - std::max<std::int64_t>(size - end, 0));
    points.insert(points.end(), fresh.begin(),
                  fresh.begin() + std::max<std::int64_t>(end - size, 0));
    return points;
  }

  /// For each window of `later`, the nearest of `earlier` that was in the history when it arrived.
  /// `earlier` starts `lag` points before it.
  [[nodiscard]] MatrixProfile left_within_history(const SeriesView& later,
                                                  const SeriesView& earlier, std::int64_t lag,
                                                  const Execution& execution) const {
    join::Request request = request_for({later, earlier}, false);
    request.options.k = 1;
    const join::Range diagonals{lag - (history_ - window), lag - *options.exclusion};
    return join::find_nearest_in_channels(request, {.diagonals = diagonals}, execution).front();
  }

  /// So many leave the history that only left neighbors are worth finding.
  void append_in_bands(std::span<const double> values, StreamNeighbors& arrivals,
                       const Execution& execution) {
    runtime::Monitor monitor(streaming_call.name, execution, static_cast<double>(values.size()));
    while (!values.empty()) {
      const std::span<const double> batch =
          values.first(std::min(std::max<std::int64_t>(history_, 1 << 20), std::ssize(values)));
      const std::int64_t position = std::max<std::int64_t>(size - window + 1, 0);
      const std::int64_t oldest = start();
      const std::vector<double> all = stretch(oldest, size + std::ssize(batch), batch);
      const MatrixProfile left = left_within_history(
          std::span(all).subspan(position - oldest), all, position - oldest,
          runtime::as_step(execution, monitor, static_cast<double>(batch.size())));
      const std::int64_t first = slots();
      take(batch);
      is_stale_ = true;
      join_.break_walks();
      offer_all(join_.left, first, left.distance, left.index, 1, oldest);
      end_arrival(first, arrivals);
      values = values.subspan(batch.size());
    }
    monitor.finish();
  }

  /// The new windows are joined with one another, with the old that stay, and with those that
  /// leave.
  void append_by_sweeps(std::span<const double> values, StreamNeighbors& arrivals,
                        const Execution& execution) {
    const std::int64_t end = size + std::ssize(values);
    const std::int64_t oldest = start();
    const std::int64_t staying = std::clamp(end - history_, oldest, arrivals.start);
    const std::vector<double> fresh = stretch(arrivals.start, end, values);
    const std::span<const double> old = kept().subspan(staying - oldest);
    const auto own_pairs = static_cast<double>(values.size()) / 2;
    const auto old_pairs = static_cast<double>(arrivals.start - staying);
    const auto leaving_pairs = 3.0 * static_cast<double>(staying - oldest);
    runtime::Monitor monitor(streaming_call.name, execution, own_pairs + old_pairs + leaving_pairs);
    const MatrixProfile own = self_join(fresh, runtime::as_step(execution, monitor, own_pairs));
    join::Outcome across;
    if (can_join(old) && can_join(fresh)) {
      join::Request request = request_for({old, fresh}, false);
      request.mutual_offset = arrivals.start - staying;
      across = join::find_nearest(request, runtime::as_step(execution, monitor, old_pairs));
    }
    MatrixProfile leaving;
    if (staying > oldest) {
      leaving = left_within_history(fresh, kept().first(staying - oldest + window - 1),
                                    arrivals.start - oldest,
                                    runtime::as_step(execution, monitor, leaving_pairs));
    }
    monitor.finish();

    const std::int64_t first = slots();
    take(values);
    adopt(own, arrivals.start);
    offer_all(join_.left, first, own.left_distance, own.left_index, options.k, arrivals.start);
    offer_all(join_.left, first, leaving.distance, leaving.index, 1, oldest);
    for (NeighborLists* lists : {&join_.right, &join_.nearest}) {
      offer_all(*lists, join_.slot_of(staying), across.profile.distance, across.profile.index,
                options.k, arrivals.start);
    }
    for (NeighborLists* lists : {&join_.left, &join_.nearest}) {
      offer_all(*lists, first, across.second.distance, across.second.index, options.k, staying);
    }
    join_.reset_limits(join_.slot_of(staying), slots());
    join_.break_walks();
    end_arrival(first, arrivals);
  }

  [[nodiscard]] bool can_join(const SeriesView& values) const {
    return detail::has_whole_window(values, window, options.skip_constant);
  }

  [[nodiscard]] join::Request request_for(std::vector<SeriesView> series, bool left_right) const {
    return {.series = std::move(series),
            .window = window,
            .options = {.normalize = options.normalize,
                        .exclusion = options.exclusion,
                        .k = options.k,
                        .left_right = left_right,
                        .skip_constant = options.skip_constant},
            .operation = streaming_call.name};
  }

  /// Empty if there is no pair of windows.
  [[nodiscard]] MatrixProfile self_join(const SeriesView& values,
                                        const Execution& execution) const {
    if (values.size() - window <= *options.exclusion || !can_join(values)) return {};
    return join::find_nearest(request_for({values}, true), execution).profile;
  }

  /// Takes the nearest and right neighbors from the self-join of the points from `position` on.
  void adopt(const MatrixProfile& profile, std::int64_t position) {
    const std::int64_t first = join_.slot_of(position);
    for (std::int64_t slot = first; slot < slots(); ++slot) {
      join_.nearest.clear(slot);
      join_.right.clear(slot);
    }
    offer_all(join_.nearest, first, profile.distance, profile.index, options.k, position);
    offer_all(join_.right, first, profile.right_distance, profile.right_index, options.k, position);
    join_.reset_limits(first, slots());
  }

  void start_anew(const Execution& execution) {
    adopt(self_join(kept(), execution), start());
    is_stale_ = false;
    repaired_from_ = start();
  }

  void begin_read(const Execution& execution) {
    require_threads(execution);
    if (is_stale_) start_anew(execution);
    unread_ = 0;
  }

  const NeighborLists& updated_nearest(const Execution& execution) {
    begin_read(execution);
    if (start() > repaired_from_) repair(execution);
    return join_.nearest;
  }

  /// Searches again for the windows that have lost a neighbor.
  void repair(const Execution& execution) {
    if (start() - repaired_from_ > std::max(history_ / 8, fewest_for_engine / 8)) {
      return start_anew(execution);
    }
    const std::int64_t first = join_.slot_of(start());
    const std::vector<std::int64_t> bereft = join_.bereft_from(first);
    runtime::Monitor monitor(streaming_call.name, execution, static_cast<double>(bereft.size()));
    for (const std::int64_t slot : bereft) {
      join_.replace_lost(slot, first);
      monitor.advance(1);
    }
    repaired_from_ = start();
    monitor.finish();
  }

  std::int64_t history_;
  join::StreamJoin join_;
  /// Of the history, and perhaps of some points before it.
  join::Extremes extremes_;
  /// The history, less the origin, and perhaps some points before it.
  std::vector<double> values_;
  /// The points since the last read.
  std::int64_t unread_ = 0;
  bool is_stale_ = false;
  /// No nearest neighbor lies before this position.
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
