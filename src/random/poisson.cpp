#include "random/poisson.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kalta::random {
namespace {

bool poisson_inverts(Family family, double lambda) {
  return family == SOBOL64 || (family == SOBOL32 && lambda >= 10) ||
         (family == MTGP32 && lambda >= 32);
}

/// The running sums, up to the first that reaches the total.
std::vector<double> running_sums(std::vector<double> probabilities) {
  std::partial_sum(probabilities.begin(), probabilities.end(), probabilities.begin());
  const auto total = std::ranges::find(probabilities, probabilities.back());
  probabilities.erase(total + 1, probabilities.end());
  return probabilities;
}

/// Walker's alias table: the thresholds, then the aliases. The order of filling is cuRAND's, as it
/// decides which value a word gives.
std::vector<double> alias_cells(std::vector<double> p) {
  const int size = static_cast<int>(p.size());
  const double share = 1.0 / size;
  std::vector<double> cells(2 * p.size());
  for (int i = 0; i < size; ++i) {
    cells[i] = (i + 1) * share;
    cells[size + i] = i;
  }
  int donor = size - 1;
  for (bool has_filled = true; has_filled;) {
    has_filled = false;
    for (int i = 0; i < size; ++i) {
      if (p[i] >= share) continue;
      while (donor >= 0 && p[donor] <= share) --donor;
      if (donor < 0) return cells;
      cells[i] = i * share + p[i];
      cells[size + i] = donor;
      p[donor] -= share - p[i];
      p[i] = share;
      has_filled = true;
    }
  }
  return cells;
}

}  // namespace

void check_lambda(double lambda) {
  if (!(lambda > 0 && lambda <= max_lambda)) {
    throw StatusError(Status::out_of_range,
                      fmt::format("random: lambda is {}; use a number above 0 and at most {}",
                                  lambda, max_lambda));
  }
}

bool poisson_uses_normal(Family family, double lambda) {
  return family == MTGP32 || family == SOBOL32 ? lambda > 8000 : lambda >= 2000;
}

PoissonTable::PoissonTable(Family family, double mean)
    : lambda(mean), is_cumulative(poisson_inverts(family, mean)) {
  // The C library's exp and log, and this order of summing, are what make the table cuRAND's.
  const double log_lambda = std::log(lambda);
  std::vector<double> probabilities;
  double log_factorial = 0;
  for (u32 k = 0;; log_factorial += std::log(++k)) {
    const double p = std::exp((k * log_lambda - lambda) - log_factorial);
    if (p > 0) {
      probabilities.push_back(p);
    } else if (k > lambda) {
      break;
    } else {
      first = k + 1;
    }
  }
  cells = is_cumulative ? running_sums(probabilities) : alias_cells(probabilities);
  size = static_cast<u32>(is_cumulative ? cells.size() : probabilities.size());
}

AliasTable poisson_alias_table(double lambda) {
  check_lambda(lambda);
  const PoissonTable table(XORWOW, lambda);
  const auto aliases = table.cells.begin() + table.size;
  return {table.first, {table.cells.begin(), aliases}, {aliases, table.cells.end()}};
}

}  // namespace kalta::random
