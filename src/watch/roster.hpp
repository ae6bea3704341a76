#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "watch/channel.hpp"

namespace kalta::watching {

/// The series that are being watched. It misses those that stop, and in time forgets them.
class Roster {
 public:
  using Member = std::shared_ptr<Channel>;

  /// Null if it is not known.
  [[nodiscard]] Member find(const std::string& id, std::int64_t column) const;
  /// Null if there is no room. Throws InvalidArgument if the series would not fit in memory.
  Member add(const std::string& id, std::int64_t column, const Settings& settings,
             std::vector<Signal>& signals);

  /// Call these for each row in turn: the first before its readings, and the last after.
  void begin_row(const Moment& now);
  void see(Channel& channel, std::vector<Signal>& signals);
  void end_row(std::vector<Signal>& signals);

  [[nodiscard]] std::int64_t size() const { return std::ssize(members_); }
  /// Whether every series that is not missing has had a reading at the time of the latest row.
  [[nodiscard]] bool is_complete() const { return seen_now_ >= size() - missing_; }
  [[nodiscard]] const Moment& now() const { return now_; }
  [[nodiscard]] std::vector<Member> members() const;

  template <class Archive>
  void serialize(Archive& archive) {
    std::vector<Member> all = members();
    archive(all, next_number_, clock_, now_, seen_now_, missing_, pace_);
    if (members_.empty()) restore(all);
  }

 private:
  void restore(const std::vector<Member>& all);
  void schedule(Channel& channel, double time);
  void forget(Member channel, std::vector<Signal>& signals);
  [[nodiscard]] Signal signal_of(const Channel& channel, Signal::Change change) const;

  std::map<std::pair<std::string, std::int64_t>, Member> by_name_;
  std::map<std::int64_t, Member> members_;
  /// When to look at which.
  std::set<std::pair<double, std::int64_t>> checks_;
  std::int64_t next_number_ = 0;
  ActiveClock clock_;
  Moment now_;
  std::int64_t seen_now_ = 0;
  std::int64_t missing_ = 0;
  /// The usual gap of the series that was seen last.
  double pace_ = 0;
};

}  // namespace kalta::watching
