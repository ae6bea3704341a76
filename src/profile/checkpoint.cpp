#include "profile/checkpoint.hpp"

#include <fmt/core.h>

#include <system_error>
#include <utility>

#include "backend/cpu/parallel.hpp"
#include "kalta/error.hpp"

namespace kalta::profile {
namespace {

using kernels::LEAD_WINDOWS;

constexpr std::string_view impossible = "is damaged: it does not fit the series";

std::int64_t stored_count(const Direction& direction) {
  return (direction.rows.size() - LEAD_WINDOWS) * 2 * direction.join.k;
}

std::int64_t position_of(std::int64_t slot) { return slot < 0 ? -1 : slot - LEAD_WINDOWS; }

bool is_range_of(const Windows& windows, std::int64_t begin, std::int64_t end) {
  return begin >= 0 && begin % kernels::NOISE_BLOCK == 0 && begin < end &&
         end <= windows.size() - LEAD_WINDOWS;
}

bool may_be_neighbours(const Direction& direction, std::int64_t i, std::int64_t position) {
  if (position < 0 || position >= direction.columns.size() - LEAD_WINDOWS) return false;
  const std::int64_t j = position + LEAD_WINDOWS;
  return direction.rows.grade[i] != kernels::GRADE_GAP &&
         direction.columns.grade[j] != kernels::GRADE_GAP && !direction.excluded.holds(j - i);
}

}  // namespace

Checkpoint::Checkpoint(const Request& request, const Join& join)
    : path_(request.options.checkpoint), job_(fingerprint(request)), join_(join) {}

std::optional<State> Checkpoint::resume(detail::Monitor& monitor) const {
  const std::optional<CheckpointFile> file = read_checkpoint(path_, job_);
  if (!file) {
    try {
      save({job_});
    } catch (const Error& error) {
      throw InvalidArgument(error.what());
    }
  }
  if (!file || file->neighbours.empty()) return std::nullopt;

  State state;
  for (const auto& stored : file->tiles) state.tiles.push_back(restore(stored));
  std::span<const std::int64_t> rest = file->neighbours;
  for (std::size_t d = 0; d < join_.directions; ++d) {
    const Direction direction = join_.direction(d);
    if (std::ssize(rest) < stored_count(direction)) refuse_checkpoint(path_, impossible);
    state.nearest.push_back(restore(direction, rest, monitor));
    rest = rest.subspan(stored_count(direction));
  }
  if (!rest.empty()) refuse_checkpoint(path_, impossible);
  return state;
}

Tile Checkpoint::restore(const CheckpointFile::StoredTile& stored) const {
  const auto [top, bottom, left, right, is_triangle] = stored;
  if (!is_range_of(join_.a(), top, bottom) || !is_range_of(join_.b(), left, right) ||
      (is_triangle != 0 && (!join_.is_self() || top != left || bottom != right))) {
    refuse_checkpoint(path_, impossible);
  }
  return {{top + LEAD_WINDOWS, bottom + LEAD_WINDOWS},
          {left + LEAD_WINDOWS, right + LEAD_WINDOWS},
          is_triangle != 0};
}

Nearest Checkpoint::restore(const Direction& direction, std::span<const std::int64_t> stored,
                            detail::Monitor& monitor) const {
  const std::int64_t k = join_.k;
  const auto slot_at = [&](std::int64_t i, std::int64_t entry) {
    const std::int64_t position =
        i < LEAD_WINDOWS ? -1 : stored[(i - LEAD_WINDOWS) * 2 * k + entry];
    if (position == -1) return position;
    if (!may_be_neighbours(direction, i, position)) refuse_checkpoint(path_, impossible);
    return position + LEAD_WINDOWS;
  };
  detail::Array<std::int64_t> seeds(direction.rows.size() * k);
  for (std::int64_t at = 0; at < std::ssize(seeds); ++at) seeds[at] = slot_at(at / k, at % k);

  Nearest nearest(direction, std::move(seeds), monitor);
  const auto restore_found = [&](std::int64_t begin, std::int64_t end) {
    monitor.poll();
    for (std::int64_t at = begin * k; at < end * k; ++at) {
      const std::int64_t i = at / k;
      const std::int64_t j = slot_at(i, k + at % k);
      if (j < 0) continue;
      const std::uint64_t key = key_of(join_.metric, direction.distance(i, j));
      nearest.offer(i, {static_cast<std::int64_t>(key), j});
    }
  };
  cpu::for_each_piece(direction.rows.size(), join_.rows_a_piece(), restore_found);
  return nearest;
}

CheckpointFile Checkpoint::snapshot(std::span<const Tile> tiles_left,
                                    std::span<const Nearest> nearest) const {
  CheckpointFile file{job_};
  for (const auto& [rows, columns, is_triangle] : tiles_left) {
    file.tiles.push_back({position_of(rows.begin), position_of(rows.end),
                          position_of(columns.begin), position_of(columns.end),
                          is_triangle ? 1 : 0});
  }
  for (std::size_t d = 0; d < nearest.size(); ++d) {
    const Direction direction = join_.direction(d);
    file.neighbours.reserve(file.neighbours.size() + stored_count(direction));
    for (std::int64_t i = LEAD_WINDOWS; i < direction.rows.size(); ++i) {
      for (const std::int64_t j : nearest[d].seeds(i)) file.neighbours.push_back(position_of(j));
      for (const Neighbour& found : nearest[d].found(i)) {
        file.neighbours.push_back(position_of(found.slot));
      }
    }
  }
  return file;
}

void Checkpoint::save(const CheckpointFile& snapshot) const {
  try {
    write_checkpoint(path_, snapshot);
  } catch (const std::system_error& error) {
    throw Error(fmt::format(
        "matrix_profile: cannot write the checkpoint {}: {}; use a folder that can be written and "
        "has room",
        path_.string(), error.code().message()));
  }
}

}  // namespace kalta::profile
