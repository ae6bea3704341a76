#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "kalta/scan.hpp"

namespace kalta {

/// A scan whose channels can be examined in other processes, with the result of scan(). A task and
/// its answer are bytes for the same version of Kalta, and are not for storing.
class KALTA_API SplitScan {
 public:
  /// The tables must outlive it. `baseline` is null without one. It throws as scan() does.
  SplitScan(const Table& table, const Table* baseline, const ScanOptions& options);
  SplitScan(const SplitScan&) = delete;
  SplitScan& operator=(const SplitScan&) = delete;
  ~SplitScan();

  /// There is a task for each channel.
  [[nodiscard]] std::int64_t size() const;
  [[nodiscard]] std::string task(std::int64_t channel) const;
  /// Throws InvalidArgument if the task is not one of this version.
  static std::string answer(std::string_view task, const Execution& execution = {});
  void take(std::int64_t channel, std::string_view answer);

  /// Examines the channels that have no answer, and then compares them all. Call it once.
  ScanResult finish(const Execution& execution = {});

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace kalta
