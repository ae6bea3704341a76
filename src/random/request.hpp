#pragma once

#include "random/settings.hpp"

namespace kalta::random {

/// One call's distribution, checked and put in the kernels' terms.
struct Request {
  /// Throws StatusError unless the generator can make `count` such values.
  Request(const Settings& settings, const Distribution& distribution, DType dtype,
          std::int64_t count);

  Kind kind = BITS;
  double scale = 1;
  double shift = 0;
  float scale_float = 1;
  float shift_float = 0;
};

}  // namespace kalta::random
