#include "profile/results.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "backend/cpu/parallel.hpp"

namespace kalta::profile {
namespace {

using kernels::LEAD_WINDOWS;

/// A distance and a slot.
using Candidate = std::pair<double, std::int64_t>;

/// Keys are rounded, so each winner is measured once more.
void rank_candidates(const Direction& direction, const Nearest& nearest, std::int64_t i,
                     std::vector<Candidate>& candidates) {
  candidates.clear();
  const auto add = [&](std::int64_t j) {
    if (j >= 0) candidates.emplace_back(direction.distance(i, j), j);
  };
  for (const Neighbour& neighbour : nearest.found(i)) add(neighbour.slot);
  // A single seed has lost to whatever was found.
  if (direction.join.k > 1 || candidates.empty()) std::ranges::for_each(nearest.seeds(i), add);
  if (direction.join.k > 1) {
    std::ranges::sort(candidates);
    candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());
  }
  candidates.resize(direction.join.k, {std::numeric_limits<double>::infinity(), -1});
}

void write_neighbours(const Direction& direction, const Nearest& nearest,
                      std::vector<double>& distance, std::vector<std::int64_t>& index,
                      detail::Monitor& monitor) {
  const Join& join = direction.join;
  const std::int64_t rows = direction.rows.size() - LEAD_WINDOWS;
  const auto allocate = [&](auto& result) {
    result.reserve(rows * join.k);
    detail::prefer_huge_pages(result.data(), result.capacity() * sizeof(result[0]));
    result.resize(rows * join.k);
  };
  cpu::for_each_piece(2, 1, [&](std::int64_t which, std::int64_t) {
    which == 0 ? allocate(distance) : allocate(index);
  });
  cpu::for_each_piece(rows, join.rows_a_piece(), [&](std::int64_t begin, std::int64_t end) {
    monitor.poll();
    std::vector<Candidate> candidates;
    for (std::int64_t row = begin, at = begin * join.k; row < end; ++row) {
      rank_candidates(direction, nearest, row + LEAD_WINDOWS, candidates);
      for (const auto& [apart, j] : candidates) {
        distance[at] = std::ldexp(apart * join.distance_factor, join.exponent);
        index[at++] = j < 0 ? -1 : j - LEAD_WINDOWS;
      }
    }
  });
}

void merge_left_and_right(MatrixProfile& profile) {
  profile.distance.reserve(profile.left_index.size());
  profile.index.reserve(profile.left_index.size());
  for (std::int64_t first = 0; first < std::ssize(profile.left_index); first += profile.k) {
    for (std::int64_t left = first, right = first; left + right < 2 * first + profile.k;) {
      const bool is_left = profile.left_index[left] >= 0 &&
                           profile.left_distance[left] <= profile.right_distance[right];
      profile.distance.push_back(is_left ? profile.left_distance[left]
                                         : profile.right_distance[right]);
      profile.index.push_back(is_left ? profile.left_index[left++] : profile.right_index[right++]);
    }
  }
}

}  // namespace

std::vector<MatrixProfile> write_profiles(const Request& request, const Join& join,
                                          std::span<const Nearest> nearest,
                                          detail::Monitor& monitor) {
  std::vector<MatrixProfile> profiles(request.mutual_offset ? 2 : 1,
                                      {.window = request.window,
                                       .k = join.k,
                                       .normalize = request.options.normalize,
                                       .exclusion = request.exclusion(),
                                       .self_join = request.is_self()});
  const auto write = [&](std::size_t direction, auto& distance, auto& index) {
    write_neighbours(join.direction(direction), nearest[direction], distance, index, monitor);
  };
  if (request.options.left_right) {
    MatrixProfile& profile = profiles.front();
    write(0, profile.right_distance, profile.right_index);
    write(1, profile.left_distance, profile.left_index);
    merge_left_and_right(profile);
  } else {
    for (std::size_t d = 0; d < profiles.size(); ++d) {
      write(d, profiles[d].distance, profiles[d].index);
    }
  }
  return profiles;
}

}  // namespace kalta::profile
