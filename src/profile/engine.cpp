#include "profile/engine.hpp"

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>

#include "backend/cpu/arena.hpp"
#include "profile/checkpoint.hpp"
#include "profile/grades.hpp"
#include "profile/results.hpp"
#include "profile/schedule.hpp"
#include "profile/seed.hpp"

namespace kalta::profile {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

State first_state(const Join& join, const std::vector<Crew>& crews, std::optional<double> budget,
                  int threads, detail::Monitor& monitor) {
  const Device& first = crews.front().device;
  const Execution on_host{first.backend() == Backend::cpu ? first : "cpu", threads};
  State state;
  for (std::size_t d = 0; d < join.directions; ++d) {
    const Direction direction = join.direction(d);
    state.nearest.emplace_back(
        direction, seed(direction, guess_diagonals(direction, on_host), monitor), monitor);
  }
  double speed = 0;
  for (const Crew& crew : crews) speed += crew.speed * crew.workers;
  // Eight rounds or more leave the windows about equally far on, wherever time runs out.
  state.tiles = budget ? tiles_in_rounds(whole_tile(join), *budget * speed / 8)
                       : std::vector{whole_tile(join)};
  return state;
}

std::string working_devices(const Report& report) {
  std::string ids;
  for (const Report::Share& share : report.devices) {
    if (!share.has_failed) ids += (ids.empty() ? "" : ",") + share.device;
  }
  return ids;
}

}  // namespace

Outcome compute(const Request& request, const Execution& execution, const Tuning& tuning) {
  request.validate();
  const Clock::time_point called = Clock::now();
  detail::Monitor monitor("matrix_profile", execution, request.cells());
  Outcome outcome;
  cpu::run_in_arena(execution.device, execution.threads, [&] {
    Join join = prepare_join(request, monitor);
    std::vector<Crew> crews = plan_crews(join, execution, tuning);
    std::optional<Checkpoint> checkpoint;
    std::optional<State> resumed;
    if (!request.options.checkpoint.empty()) {
      resumed = checkpoint.emplace(request, join).resume(monitor);
    }
    std::optional<double> budget = request.options.time_budget;
    State state = resumed ? std::move(*resumed)
                          : first_state(join, crews, budget, execution.threads, monitor);
    const Reach reach = grade_windows(join, state.nearest, crews.front().settings.reach);
    for (Crew& crew : crews) crew.settings.reach = reach;

    const Clock::time_point began = Clock::now();
    if (budget) *budget -= seconds_since(called);
    outcome.report =
        search_tiles({join, crews, tuning, execution, budget, checkpoint ? &*checkpoint : nullptr},
                     state, monitor);
    outcome.report.search_seconds = seconds_since(began);

    std::vector<MatrixProfile> profiles = write_profiles(request, join, state.nearest, monitor);
    for (MatrixProfile& profile : profiles) {
      profile.completed = std::max(1 - cells_of(state.tiles) / request.cells(), 0.0);
      profile.device = working_devices(outcome.report);
    }
    outcome.profile = std::move(profiles.front());
    if (request.mutual_offset) outcome.second = std::move(profiles.back());
  });
  monitor.finish();
  return outcome;
}

}  // namespace kalta::profile
