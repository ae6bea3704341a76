#pragma once

// Walks along the same diagonals of several channels; see diagonals.hpp.

#include <cstdint>
#include <span>

#include "backend/cpu/mining/diagonals.hpp"

namespace kalta::cpu {

/// A step of a sorting network: the places that get the lesser and the greater of their two values.
struct Exchange {
  int low;
  int high;
};

/// For 1, 2, 3, ... channels in turn, what the sum of so many distances must be under to matter.
struct Ceilings {
  const double* values;
  std::int64_t first_slot;
  std::int64_t slots;
};

class ChannelExaminer {
 public:
  /// `lane` is the pair's place in its group. It may lower ceilings and restart walks.
  virtual void examine(std::int64_t row, std::int64_t column, int lane) = 0;

 protected:
  ~ChannelExaminer() = default;
};

struct ChannelJob {
  bool normalize;
  /// One for each channel.
  std::span<const Steps> steps;
  /// Puts the channels' distances in the order in which they are summed.
  std::span<const Exchange> network;
  Ceilings rows;
  Ceilings columns;
  std::int64_t first_row;
  std::int64_t end_row;
  std::int64_t least_lag;
};

/// Takes one group of diagonals through the job's rows. `walks` holds it for each channel.
void walk_channels(const ChannelJob& job, std::span<Walks> walks, ChannelExaminer& examiner);

}  // namespace kalta::cpu
