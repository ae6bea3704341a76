#include "mining/mpdist.hpp"

#include <algorithm>
#include <cmath>

#include "core/values.hpp"
#include "join/nearest_reduction.hpp"

namespace kalta {
namespace mining {

std::int64_t mpdist_rank(const detail::Operation& operation, const MpdistOptions& options,
                         std::int64_t points) {
  if (!(options.share >= 0 && options.share <= 1)) {
    operation.refuse("share is {}; use from 0 to 1", options.share);
  }
  operation.require_at_least("rank", options.rank.value_or(0), 0);
  return options.rank.value_or(std::ceil(options.share * static_cast<double>(points)));
}

}  // namespace mining

double mpdist(SeriesView a, std::int64_t window, SeriesView b, const MpdistOptions& options,
              const Execution& execution) {
  const detail::Operation operation{"mpdist"};
  const std::int64_t rank = mining::mpdist_rank(operation, options, a.size() + b.size());
  join::Outcome both = join::find_nearest(
      {{a, b}, window, {.normalize = options.normalize}, 0, operation.name}, execution);
  std::vector<double>& distances = both.profile.distance;
  distances.insert(distances.end(), both.second.distance.begin(), both.second.distance.end());
  return detail::select_finite(distances, rank);
}

}  // namespace kalta
