#include "scan/channel_task.hpp"

#include <cstring>

#include "kalta/error.hpp"
#include "kalta/version.hpp"
#include "runtime/arena.hpp"
#include "scan/patterns.hpp"

namespace kalta::scanning {
namespace {

template <class T, class Plain>
concept MaybeConst = std::same_as<std::remove_const_t<T>, Plain>;

// Each binding names all members, so that a new one cannot be forgotten here.
template <class Stream, class T>
void pass_members(Stream& stream, T& whole) {
  if constexpr (MaybeConst<T, detect::Clock>) {
    auto& [slots, slot_seconds, slots_a_day, possible_changes] = whole;
    stream(slots, slot_seconds, slots_a_day, possible_changes);
  } else if constexpr (MaybeConst<T, detect::Series>) {
    auto& [values, clock, resolution, periods] = whole;
    stream(values, clock, resolution, periods);
  } else if constexpr (MaybeConst<T, detect::Outages>) {
    auto& [events, blind_share, flat_share] = whole;
    stream(events, blind_share, flat_share);
  } else if constexpr (MaybeConst<T, detect::Expectation>) {
    auto& [drift, season, displacement, tolerance, noise, period, clock_shifts] = whole;
    stream(drift, season, displacement, tolerance, noise, period, clock_shifts);
  } else if constexpr (MaybeConst<T, detect::Findings>) {
    auto& [events, scores, expectation, deviation] = whole;
    stream(events, scores, expectation, deviation);
  } else if constexpr (MaybeConst<T, detect::Channel>) {
    auto& [series, baseline, zero, unit, is_counter, window, outages, findings] = whole;
    stream(series, baseline, zero, unit, is_counter, window, outages, findings);
  } else if constexpr (MaybeConst<T, detect::Plan>) {
    auto& [scales, shortest, piece, joins, others, speedup, is_in_pieces, skips] = whole;
    stream(scales, shortest, piece, joins, others, speedup, is_in_pieces, skips);
  } else {
    auto& [plan, threshold, spare] = whole;
    stream(plan, threshold, spare);
  }
}

class TaskWriter {
 public:
  explicit TaskWriter(bool has_clocks) : bytes(version()), has_clocks_(has_clocks) {}

  void operator()(const auto&... values) { (write(values), ...); }

  std::string bytes;

 private:
  template <class T>
  void write(const T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof(T));
    } else {
      pass_members(*this, value);
    }
  }
  template <class T>
  void write(const std::vector<T>& values) {
    static_assert(std::is_trivially_copyable_v<T>);
    write(values.size());
    bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
  }
  void write(const std::optional<detect::Series>& series) {
    write(series.has_value());
    if (series) write(*series);
  }
  void write(const std::shared_ptr<const detect::Clock>& clock) {
    if (has_clocks_) write(*clock);
  }

  bool has_clocks_;
};

class TaskReader {
 public:
  TaskReader(std::string_view bytes, bool has_clocks) : rest_(bytes), has_clocks_(has_clocks) {
    if (next(version().size(), 1) != version()) refuse();
  }

  void operator()(auto&... values) { (read(values), ...); }

 private:
  [[noreturn]] static void refuse() {
    throw InvalidArgument(
        "scan: a task or its answer is cut short or of another version; install the same Kalta on "
        "all workers");
  }

  std::string_view next(std::size_t count, std::size_t size) {
    if (count > rest_.size() / size) refuse();
    return std::exchange(rest_, rest_.substr(count * size)).substr(0, count * size);
  }

  template <class T>
  void read(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      next(1, sizeof(T)).copy(reinterpret_cast<char*>(&value), sizeof(T));
    } else {
      pass_members(*this, value);
    }
  }
  template <class T>
  void read(std::vector<T>& values) {
    std::size_t count = 0;
    read(count);
    const std::string_view bytes = next(count, sizeof(T));
    values.resize(count);
    bytes.copy(reinterpret_cast<char*>(values.data()), bytes.size());
  }
  void read(std::optional<detect::Series>& series) {
    bool is_there = false;
    read(is_there);
    if (is_there) read(series ? *series : series.emplace());
  }
  // An answer leaves the clocks as they are, since channels are compared by the one that they
  // share.
  void read(std::shared_ptr<const detect::Clock>& clock) {
    if (!has_clocks_) return;
    const auto own = std::make_shared<detect::Clock>();
    read(*own);
    clock = own;
  }

  std::string_view rest_;
  bool has_clocks_;
};

}  // namespace

std::string task_for(const detect::Channel& channel, const detect::Request& request,
                     double regime_seconds) {
  TaskWriter writer(/*has_clocks=*/true);
  writer(channel, request, regime_seconds);
  return std::move(writer.bytes);
}

std::string answer_to(std::string_view task, const Execution& execution) {
  detect::Channel channel;
  detect::Request request;
  double regime_seconds = 0;
  TaskReader(task, /*has_clocks=*/true)(channel, request, regime_seconds);
  runtime::Monitor monitor("scan", execution,
                           request.plan.join_seconds + request.plan.other_seconds);
  TaskWriter writer(/*has_clocks=*/false);
  runtime::run_in_arena(execution.device, execution.threads, [&] {
    detect::examine_channel(channel, request, execution, monitor);
    writer(channel, find_boundaries(channel, regime_seconds, execution));
  });
  monitor.finish();
  return std::move(writer.bytes);
}

std::vector<regimes::Boundary> take_answer(std::string_view answer, detect::Channel& channel) {
  std::vector<regimes::Boundary> boundaries;
  TaskReader(answer, /*has_clocks=*/false)(channel, boundaries);
  return boundaries;
}

}  // namespace kalta::scanning
