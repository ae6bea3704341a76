#pragma once

#include <functional>
#include <stop_token>
#include <string_view>

#include "kalta/device.hpp"

namespace kalta {

/// How far a job has come.
struct Progress {
  /// The share of the work that is done, from 0 to 1. It never falls.
  double fraction = 0;
  double elapsed_seconds = 0;
};

/// Where and how an operation runs. It is the last argument of every operation that computes.
struct Execution {
  Device device;
  /// The most CPU threads to use; 0 means all that the device has.
  int threads = 0;
  /// Called on the calling thread, about 20 times a second and once more at the end. An exception
  /// thrown here stops the job and reaches the caller.
  std::function<void(const Progress&)> on_progress;
  /// Called on the calling thread when a job survives a fault, such as the loss of one of its
  /// devices.
  std::function<void(std::string_view message)> on_warning;
  /// A stop request, from any thread, makes the operation throw Cancelled.
  std::stop_token stop;
};

}  // namespace kalta
