#include "profile/tile_worker.hpp"

#include <algorithm>
#include <mutex>
#include <vector>

#include "backend/cpu/profile/searcher.hpp"
#include "profile/gpu_searcher.hpp"

namespace kalta::profile {

TileWorker::TileWorker(const Join& join, const Crew& crew, const Tuning& tuning,
                       std::span<Nearest> nearest, std::shared_mutex& mutex)
    : join_(join),
      settings_(crew.settings),
      least_grade_(tuning.least_grade),
      nearest_(nearest),
      mutex_(mutex),
      searcher_(crew.device.backend() == Backend::cpu
                    ? cpu::make_searcher(crew.settings)
                    : make_gpu_searcher(crew.device, crew.settings, tuning)) {}

Nearest* TileWorker::nearest_of(std::size_t side) const {
  if (side < nearest_.size()) return &nearest_[side];
  return join_.is_self() ? &nearest_.front() : nullptr;
}

Efforts TileWorker::search(const Tile& tile, detail::Monitor& monitor) {
  const std::array first{tile.rows.begin - kernels::LEAD_WINDOWS,
                         tile.columns.begin - kernels::LEAD_WINDOWS};
  const std::array end{tile.rows.end, tile.columns.end};
  std::vector<TileSide> sides{{join_.a().side(first[0], end[0]), join_.k}};
  if (!tile.is_triangle || nearest_of(1) != nearest_of(0)) {
    sides.push_back({join_.b().side(first[1], end[1]), join_.k});
  }
  for (std::size_t s = 0; s < sides.size(); ++s) {
    ranks_.at(s).resize(sides[s].side.size * join_.k);
    sides[s].ranks = ranks_.at(s);
    if (const Nearest* nearest = nearest_of(s)) {
      const std::shared_lock lock(mutex_);
      sides[s].seeks = nearest->to_ranks(first.at(s), first.at(1 - s), end.at(1 - s), ranks_.at(s));
    } else {
      std::ranges::fill(ranks_.at(s), 0);
    }
  }
  if (std::ranges::none_of(sides, &TileSide::seeks)) return {};

  const std::int64_t offset = first[1] - first[0];
  const Zone excluded{join_.excluded.from - offset, join_.excluded.to - offset};
  const Efforts efforts = search_tile({sides, excluded, tile.is_triangle, least_grade_}, settings_,
                                      *searcher_, monitor);

  for (std::size_t s = 0; s < sides.size(); ++s) {
    const std::scoped_lock lock(mutex_);
    if (sides[s].seeks) nearest_of(s)->merge(first.at(s), first.at(1 - s), ranks_.at(s));
  }
  return efforts;
}

}  // namespace kalta::profile
