#pragma once

#include <cstdint>
#include <vector>

#include "detect/event.hpp"

namespace kalta::detect {

/// An event of one channel, on an axis that all channels share.
struct Sighting {
  std::int64_t channel = 0;
  Event event;
  double begin = 0;
  double end = 0;
  /// The length of one of its samples on that axis.
  double step = 1;
  /// Its part in its incident.
  double share = 1;
};

/// What happened in one channel, or in several at once.
struct Incident {
  /// One of each channel, the greatest share first.
  std::vector<Sighting> sightings;
  /// That of the strongest, raised if others are nearly as strong.
  double score = 0;
};

/// Joins sightings that start together or cover much the same time. A brief one in the middle of a
/// long one stays apart. The strongest incident comes first.
std::vector<Incident> gather_incidents(std::vector<Sighting> sightings, double threshold);

}  // namespace kalta::detect
