#pragma once

#include <chrono>
#include <cmath>

#include "kalta/execution.hpp"

namespace kalta::watching {

/// Reports several operations in turn as one job. It must outlive the executions that it gives.
class Stages {
 public:
  explicit Stages(Execution whole) : whole_(std::move(whole)) {}

  /// The execution for the stage that takes the job up to the share `end` of its work.
  Execution until(double end) {
    Execution stage = whole_;
    if (whole_.on_progress) {
      stage.on_progress = [this, begin = reached_, end](const Progress& progress) {
        const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
        whole_.on_progress({std::lerp(begin, end, progress.fraction), elapsed.count()});
      };
    }
    reached_ = end;
    return stage;
  }

 private:
  Execution whole_;
  double reached_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace kalta::watching
