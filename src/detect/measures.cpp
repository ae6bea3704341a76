#include <array>

#include "detect/measure.hpp"

namespace kalta::detect {

// Each is a file in measures/.
#define KALTA_MEASURES(ROW) \
  ROW(level)                \
  ROW(shift)                \
  ROW(scatter)              \
  ROW(spike)                \
  ROW(noise)                \
  ROW(travel)               \
  ROW(bends)                \
  ROW(range)                \
  ROW(shape)

#define KALTA_DECLARE(name) std::vector<Curve> measure_##name(const Signals&, const Context&);
#define KALTA_LIST(name) Measure{measure_##name},

KALTA_MEASURES(KALTA_DECLARE)

std::span<const Measure> all_measures() {
  static constexpr std::array measures{KALTA_MEASURES(KALTA_LIST)};
  return measures;
}

}  // namespace kalta::detect
