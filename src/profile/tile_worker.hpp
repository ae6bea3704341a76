#pragma once

#include <array>
#include <memory>
#include <shared_mutex>
#include <span>

#include "profile/crew.hpp"
#include "profile/engine.hpp"
#include "profile/nearest.hpp"
#include "profile/tiles.hpp"

namespace kalta::profile {

/// One thread's means to search tiles on its device, and merge what it finds.
class TileWorker {
 public:
  /// `mutex` guards `nearest`.
  TileWorker(const Join& join, const Crew& crew, const Tuning& tuning, std::span<Nearest> nearest,
             std::shared_mutex& mutex);

  Efforts search(const Tile& tile, detail::Monitor& monitor);

 private:
  /// Where side 0 (the rows) or 1 (the columns) keeps its neighbours; null if it seeks none.
  [[nodiscard]] Nearest* nearest_of(std::size_t side) const;

  const Join& join_;
  const Settings& settings_;
  std::int32_t least_grade_;
  std::span<Nearest> nearest_;
  std::shared_mutex& mutex_;
  std::unique_ptr<Searcher> searcher_;
  std::array<detail::Array<std::uint64_t>, 2> ranks_;
};

}  // namespace kalta::profile
