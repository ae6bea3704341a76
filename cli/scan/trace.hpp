#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "kalta/scan.hpp"
#include "kalta/table.hpp"

namespace kalta::cli {

/// One channel's rows in the order of time, for drawing.
class Trace {
 public:
  Trace(const Table& table, const Channel& channel);

  [[nodiscard]] std::int64_t size() const { return std::ssize(rows_); }
  [[nodiscard]] std::span<const double> values() const { return values_; }
  [[nodiscard]] std::int64_t row(std::int64_t place) const { return rows_[place]; }
  [[nodiscard]] std::int64_t place(std::int64_t row) const;

  struct Places {
    std::int64_t begin;
    std::int64_t end;
  };
  [[nodiscard]] Places places(const Stretch& rows) const;
  /// With up to `rim` more on either side.
  [[nodiscard]] std::span<const double> values(const Stretch& rows, std::int64_t rim = 0) const;

 private:
  [[nodiscard]] bool is_before(std::int64_t row, std::int64_t other) const;

  const Timeline& times_;
  std::vector<std::int64_t> rows_;
  std::vector<double> values_;
};

/// Makes the trace of a channel when it is first wanted.
class Traces {
 public:
  Traces(const Table& table, const std::vector<Channel>& channels)
      : table_(table), channels_(channels) {}

  const Trace& operator[](std::int64_t channel) {
    return made_.try_emplace(channel, table_, channels_[channel]).first->second;
  }

 private:
  const Table& table_;
  const std::vector<Channel>& channels_;
  std::map<std::int64_t, Trace> made_;
};

}  // namespace kalta::cli
