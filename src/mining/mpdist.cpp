#include "mining/mpdist.hpp"

#include <algorithm>
#include <cmath>

#include "kalta/join.hpp"
#include "mining/values.hpp"

namespace kalta {
namespace mining {

std::int64_t mpdist_rank(const Operation& operation, const MpdistOptions& options,
                         std::int64_t points) {
  if (!(options.share >= 0 && options.share <= 1)) {
    operation.refuse("share is {}; use from 0 to 1", options.share);
  }
  operation.require_at_least("rank", options.rank.value_or(0), 0);
  return options.rank.value_or(std::ceil(options.share * static_cast<double>(points)));
}

double select_finite(std::span<double> values, std::int64_t rank) {
  const auto place = values.begin() + std::clamp<std::int64_t>(count_finite(values) - 1, 0, rank);
  std::ranges::nth_element(values, place);
  return *place;
}

}  // namespace mining

double mpdist(SeriesView a, std::int64_t window, SeriesView b, const MpdistOptions& options,
              const Execution& execution) {
  const mining::Operation operation{"mpdist"};
  const std::int64_t rank = mining::mpdist_rank(operation, options, a.size() + b.size());
  MutualProfiles both;
  operation.delegate([&] {
    both = mutual_profiles(a, window, b, 0, {.normalize = options.normalize}, execution);
  });
  std::vector<double>& distances = both.a.distance;
  distances.insert(distances.end(), both.b.distance.begin(), both.b.distance.end());
  return mining::select_finite(distances, rank);
}

}  // namespace kalta
