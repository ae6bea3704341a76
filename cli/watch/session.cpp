#include "watch/session.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "output.hpp"

namespace kalta::cli {
namespace {

double seconds_since(Clock::time_point time) {
  return std::chrono::duration<double>(Clock::now() - time).count();
}

}  // namespace

Session::Session(Watch watch, Source& source, Receivers& receivers, const StateFile* state,
                 std::string settings, Execution execution)
    : watch_(std::move(watch)),
      source_(source),
      receivers_(receivers),
      state_(state),
      settings_(std::move(settings)),
      execution_(std::move(execution)) {
  if (const std::optional<WatchState> saved = state != nullptr ? state->read() : std::nullopt)
    resume(*saved);
}

void Session::resume(const WatchState& saved) {
  if (saved.settings != settings_) {
    throw InvalidArgument(
        "the state is that of a watch with another source or other options, and was left as it is; "
        "give the same, or name another file");
  }
  try {
    watch_ = Watch::load(saved.watch);
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(std::string("--state was left as it is: ") + error.what());
  }
  source_.resume(saved.position, watch_);
  receivers_.restore(saved.undelivered);
}

void Session::run() {
  for (Source::Poll poll; !poll.has_ended;) {
    poll = source_.poll();
    if (is_in_history_ && poll.rows && !poll.is_history) end_history();
    if (poll.rows) take(poll);
    if (poll.is_idle) check_silence();
    if (!is_in_history_) receivers_.renew(watch_);
    save_if_due();
  }
  show(watch_.finish());
  if (state_ != nullptr) save();
  const std::size_t left = receivers_.drain();
  if (state_ != nullptr && receivers_.done() != done_when_saved_) save();
  if (left == 0) return;
  if (state_ == nullptr)
    throw Error(fmt::format(
        "{} messages could not be delivered, and were dropped; --state would keep them", left));
  print_message("warning",
                fmt::format("{} messages could not be delivered yet, and wait in the state", left));
}

void Session::take(const Source::Poll& poll) {
  show({.notes = poll.rows->notes});
  has_changed_ = true;
  if (poll.rows->rows() == 0) return;
  is_in_history_ = poll.is_history;
  if (std::exchange(has_waited_, false) && !is_silent_) {
    longest_wait_ =
        std::max(0.999 * longest_wait_, arrivals_++ > 0 ? seconds_since(last_arrival_) : 0);
  }
  is_silent_ = false;
  show(watch_.append(*poll.rows, execution_), poll.is_history);
  last_arrival_ = Clock::now();
}

void Session::show(const WatchResult& result, bool is_history) {
  for (const std::string& note : result.notes) print_message("note", note);
  for (const WatchEvent& event : result.events) {
    receivers_.print(event);
    if (!is_history) receivers_.send(event);
    has_changed_ = has_events_ = true;
  }
}

// Nobody is paged for what was over before the watch began.
void Session::end_history() {
  is_in_history_ = false;
  for (const WatchEvent& event : watch_.open_events()) receivers_.send(event);
}

// Until the rows have shown how they arrive, their times say how long to wait.
void Session::check_silence() {
  constexpr std::int64_t enough_arrivals = 20;
  constexpr double shortest_silence = 5;
  has_waited_ = true;
  const double waited = seconds_since(last_arrival_);
  if (waited > 1) show(watch_.flush(), is_in_history_);
  if (is_silent_ || waited < shortest_silence) return;
  const auto step = arrivals_ < enough_arrivals ? watch_.step() : std::chrono::duration<double>(0);
  if (!step || waited < 5 * std::max(step->count(), longest_wait_)) return;
  if (is_in_history_) end_history();
  is_silent_ = true;
  show(watch_.report_silence());
}

void Session::save() {
  const Clock::time_point start = Clock::now();
  done_when_saved_ = receivers_.done();
  state_->write({settings_, source_.position(), receivers_.waiting(), watch_.save()});
  saved_at_ = Clock::now();
  time_to_save_ = saved_at_ - start;
  has_changed_ = has_events_ = false;
}

// A small state is saved at once after an event. A large one takes a tenth of the time at most.
void Session::save_if_due() {
  constexpr std::chrono::milliseconds brief(50);
  if (state_ == nullptr || is_in_history_) return;
  const bool is_urgent = has_events_ || receivers_.done() != done_when_saved_;
  const Clock::duration pause = is_urgent && time_to_save_ < brief
                                    ? Clock::duration()
                                    : std::max<Clock::duration>(10 * time_to_save_, 5 * brief);
  if (!(has_changed_ || is_urgent) || Clock::now() - saved_at_ < pause) return;
  try {
    save();
    cannot_save_ = false;
  } catch (const Error& error) {
    // A full disk is when alerts are needed.
    if (!std::exchange(cannot_save_, true))
      print_message("warning", std::string(error.what()) + "; the watch goes on, and tries again");
    saved_at_ = Clock::now();
    time_to_save_ = std::chrono::seconds(1);
  }
}

}  // namespace kalta::cli
