#pragma once

#include <cstdint>
#include <optional>

#include "backend/join/gpu_pass.hpp"

namespace kalta::join {

/// Screens one tile after another, unless that has stopped paying. See kernels/join/screen.h.
class GpuScreen {
 public:
  GpuScreen(const Settings& settings, GpuPass& pass, bool never_gives_up)
      : settings_(settings), pass_(pass), never_gives_up_(never_gives_up) {}

  /// As Searcher::screen.
  std::optional<Leftovers> run(const Sweep& sweep, Effort& effort, runtime::Monitor& monitor);

 private:
  const ScreenPlan& cheapest_plan(const Sweep& sweep);
  double sample_cost(const Sweep& sweep, const ScreenPlan& plan);
  void begin(const Sweep& sweep, const ScreenPlan& plan);
  void list_hits();
  void run_batch();
  [[nodiscard]] bool is_flooded(const Sweep& sweep) const;
  [[nodiscard]] std::vector<Range> windows_left(const kernels::Cores& cores,
                                                std::int64_t windows) const;
  [[nodiscard]] std::int64_t cores() const {
    return pass_.launch.screen.rows.count + pass_.launch.screen.columns.count;
  }

  Settings settings_;
  GpuPass& pass_;
  bool never_gives_up_;
  /// The screens in a row that gave up, and the tiles to pass over before the next.
  std::int64_t floods_ = 0;
  std::int64_t tiles_to_sweep_ = 0;
};

}  // namespace kalta::join
