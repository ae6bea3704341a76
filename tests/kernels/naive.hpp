#pragma once

// A reference for each portable kernel, under its name, straight from the definition.

#include <cmath>
#include <vector>

namespace kalta::naive {

using Values = std::vector<double>;

struct Spread {
  explicit Spread(const Values& x) {
    const auto size = static_cast<long double>(x.size());
    for (const double value : x) mean += std::isfinite(value) ? value : NAN;
    mean /= size;
    for (const double value : x) variance += (value - mean) * (value - mean);
    variance /= size;
  }

  long double mean = 0;
  long double variance = 0;
};

inline Values mean_and_deviation(const Values& x, const Values& /*parameters*/) {
  const Spread spread(x);
  return {static_cast<double>(spread.mean), static_cast<double>(std::sqrt(spread.variance))};
}

inline Values z_normalize(const Values& x, const Values& /*parameters*/) {
  const Spread spread(x);
  Values z;
  for (const double value : x) {
    z.push_back(spread.variance == 0 ? 0 : (value - spread.mean) / std::sqrt(spread.variance));
  }
  return z;
}

inline Values autocorrelation(const Values& x, const Values& lags) {
  const Spread spread(x);
  Values correlations;
  for (const double lag : lags) {
    long double sum = 0;
    int pairs = 0;
    for (std::size_t i = 0; lag >= 0 && i + lag < x.size(); ++i, ++pairs) {
      sum += (x[i] - spread.mean) * (x[i + lag] - spread.mean);
    }
    correlations.push_back(sum / (pairs * spread.variance));
  }
  return correlations;
}

}  // namespace kalta::naive
