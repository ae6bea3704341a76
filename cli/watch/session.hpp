#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kalta/watch.hpp"
#include "watch/receivers.hpp"
#include "watch/source.hpp"
#include "watch/state_file.hpp"

namespace kalta::cli {

/// Moves rows from a source through a watch to the receivers, and keeps the state.
///
/// An event is printed and queued before the state that follows it is saved. So after a kill it is
/// either in the saved queue, or found again from the saved position.
class Session {
 public:
  /// `state` may be null. `settings` are those that a saved state must share. Throws
  /// InvalidArgument if it does not, or is damaged.
  Session(Watch watch, Source& source, Receivers& receivers, const StateFile* state,
          std::string settings, Execution execution);

  /// Returns at the end of the rows. Throws Error if events are then lost.
  void run();

 private:
  void resume(const WatchState& saved);
  void take(const Source::Poll& poll);
  void show(const WatchResult& result, bool is_history = false);
  void end_history();
  void check_silence();
  void save();
  void save_if_due();

  Watch watch_;
  Source& source_;
  Receivers& receivers_;
  const StateFile* state_;
  std::string settings_;
  Execution execution_;

  bool is_in_history_ = false;
  bool has_waited_ = false;
  bool is_silent_ = false;
  Clock::time_point last_arrival_ = Clock::now();
  std::int64_t arrivals_ = 0;
  double longest_wait_ = 0;

  bool has_changed_ = false;
  bool has_events_ = false;
  bool cannot_save_ = false;
  std::uint64_t done_when_saved_ = 0;
  Clock::time_point saved_at_ = Clock::now();
  Clock::duration time_to_save_{};
};

}  // namespace kalta::cli
