#include "detect/consensus.hpp"

#include <algorithm>
#include <cmath>

#include "detect/robust.hpp"

namespace kalta::detect {

Series median_of(std::span<const Series* const> series) {
  constexpr std::int64_t most_voters = 63;
  Series median = *std::ranges::max(series, {}, &Series::size);
  std::vector<std::vector<double>> voters;
  for_some(std::ssize(series), most_voters,
           [&](std::int64_t i) { voters.push_back(at_times_of(median, *series[i])); });
  std::vector<double> votes;
  for (std::int64_t i = 0; i < median.size(); ++i) {
    votes.clear();
    for (const std::vector<double>& voter : voters) {
      if (!std::isnan(voter[i])) votes.push_back(voter[i]);
    }
    median.values[i] = 2 * votes.size() >= fewest_peers ? median_in_place(votes) : NAN;
  }
  return median;
}

}  // namespace kalta::detect
