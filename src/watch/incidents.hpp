#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kalta/watch.hpp"
#include "watch/channel.hpp"
#include "watch/signal.hpp"

namespace kalta::watching {

/// Joins the signals of series that alarm together into events.
class Incidents {
 public:
  void add(const Signal& signal, WatchResult& result);
  /// Reports the onsets that `now` leaves no room to join, or without it all, and what has ended.
  void release(const std::optional<Moment>& now, const Settings& settings, WatchResult& result);
  [[nodiscard]] bool has_news() const { return has_news_; }
  [[nodiscard]] std::vector<WatchEvent> open_events(const Settings& settings) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(incidents_, has_news_);
  }

 private:
  struct Member {
    /// Its most unusual row so far.
    Signal peak;
    bool is_open = true;

    template <class Archive>
    void serialize(Archive& archive) {
      archive(peak, is_open);
    }
  };

  struct Incident {
    /// The first to show it, and the most unusual at the onset.
    Signal first;
    Signal lead;
    Moment start;
    std::int64_t last_row = 0;
    /// In the order of their series.
    std::vector<Member> members;
    std::int64_t open_members = 0;
    bool is_reported = false;
    bool became_normal = false;

    [[nodiscard]] double steps_until(const Moment& now) const;
    Member* member(std::int64_t series);
    [[nodiscard]] WatchEvent event(const Settings& settings, bool has_ended) const;

    template <class Archive>
    void serialize(Archive& archive) {
      archive(first, lead, start, last_row, members, open_members, is_reported, became_normal);
    }
  };

  void begin(const Signal& signal, WatchResult& result);

  std::vector<Incident> incidents_;
  bool has_news_ = false;
};

}  // namespace kalta::watching
