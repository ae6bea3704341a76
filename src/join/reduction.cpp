#include "join/reduction.hpp"

#include <algorithm>

#include "backend/choose.hpp"
#include "join/checkpoint.hpp"
#include "join/schedule.hpp"

namespace kalta::join {
namespace {

std::vector<Tile> resume(const CheckpointFile& file, const Checkpoint& checkpoint, const Join& join,
                         Reduction& reduction, runtime::Monitor& monitor) {
  std::vector<Tile> tiles;
  for (const CheckpointFile::StoredTile& stored : file.tiles) {
    const std::optional<Tile> tile = restored_tile(join, stored);
    if (!tile) checkpoint.refuse_as_impossible();
    tiles.push_back(*tile);
  }
  if (!reduction.restore(file.words, monitor)) checkpoint.refuse_as_impossible();
  return tiles;
}

// Eight rounds or more leave the windows about equally far on, wherever time runs out.
std::vector<Tile> tiles_for_budget(const Join& join, const std::vector<DeviceShare>& shares,
                                   double seconds) {
  double speed = 0;
  for (const DeviceShare& share : shares) speed += share.speed * share.workers;
  return tiles_in_rounds(whole_tile(join), seconds * speed / 8);
}

}  // namespace

std::string Report::working_devices() const {
  std::string ids;
  for (const Share& share : devices) {
    if (!share.has_failed) ids += (ids.empty() ? "" : ",") + share.device;
  }
  return ids;
}

Report run(const Request& request, const Join& join, Reduction& reduction,
           const Execution& execution, const Tuning& tuning, runtime::Monitor& monitor) {
  const Demands demands = reduction.demands();
  const std::optional<double> budget = request.options.time_budget;
  const std::vector<Tile> all = reduction.first_tiles(whole_tile(join));
  const double cells = cells_of(all);
  Checkpoint checkpoint(request, reduction.identity());
  // They outlast a failed device, so that the CPU goes on from where that was.
  std::optional<std::vector<Tile>> tiles;
  Report report;

  backend::run_on_chosen(execution, cost_of(cells, demands), [&](const Execution& placed) {
    std::vector<DeviceShare> shares =
        plan_shares(request.operation, join, demands, cells, placed, tuning);
    const Device& first = shares.front().device;
    if (!tiles) {
      if (const std::optional<CheckpointFile> file = checkpoint.resume()) {
        tiles = resume(*file, checkpoint, join, reduction, monitor);
        monitor.advance(std::max(1 - cells_of(*tiles) / cells, 0.0));
      } else {
        reduction.start({first.backend() == Backend::cpu ? first : "cpu", execution.threads},
                        monitor);
        tiles = budget ? tiles_for_budget(join, shares, *budget) : all;
      }
    }
    const double began = monitor.elapsed_seconds();
    if (shares.size() == 1 && first.backend() == Backend::cpu && !budget && !tiles->empty()) {
      const auto snapshot = [&](CheckpointFile& file) {
        std::ranges::transform(*tiles, std::back_inserter(file.tiles), stored_tile);
        file.words = reduction.save();
      };
      try {
        reduction.take_shortcut({*tiles, [&] { checkpoint.save_if_due(snapshot); }, tuning, monitor,
                                 !request.options.checkpoint.empty()});
      } catch (...) {
        checkpoint.save(snapshot);
        throw;
      }
    }
    if (!tiles->empty()) {
      const Reach reach = reduction.grade(shares.front().settings.reach);
      for (DeviceShare& share : shares) share.settings.reach = reach;
    }
    report = search_tiles(
        {shares, tuning, execution, cells,
         budget ? std::optional(*budget - monitor.elapsed_seconds()) : std::nullopt, checkpoint},
        reduction, *tiles, monitor);
    report.search_seconds = monitor.elapsed_seconds() - began;
  });
  report.completed = tiles->empty() ? 1 : std::max(1 - cells_of(*tiles) / cells, 0.0);
  return report;
}

}  // namespace kalta::join
