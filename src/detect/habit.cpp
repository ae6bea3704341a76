#include "detect/habit.hpp"

#include <algorithm>
#include <cmath>

namespace kalta::detect {
namespace {

bool recur_every(double period, std::span<const Run> episodes, const Series& series) {
  const auto middle = [&](const Run& run) {
    return static_cast<double>(series.clock->slot(run.start + run.length / 2));
  };
  std::vector<double> middles(episodes.size());
  std::ranges::transform(episodes, middles.begin(), middle);
  std::ranges::sort(middles);
  const auto has_partner = [&](const Run& run) {
    const double slack = std::min(run.length / 2.0 + series.clock->slots_a_day / 24, period / 8);
    const auto is_near = [&](double slot) {
      const auto next = std::ranges::lower_bound(middles, slot - slack);
      return next != middles.end() && *next <= slot + slack;
    };
    return is_near(middle(run) - period) || is_near(middle(run) + period);
  };
  const auto partnered = std::ranges::count_if(episodes, has_partner);
  // Among very many, any has a partner by chance.
  return 3 * partnered >= 2 * std::ssize(episodes) && 2 * partnered * period >= series.size() &&
         episodes.size() * period <= 16.0 * series.size();
}

}  // namespace

bool are_regular(std::span<const Run> episodes, const Series& series) {
  const double day = series.clock->slots_a_day;
  if (day > 0 && (recur_every(day, episodes, series) || recur_every(7 * day, episodes, series)))
    return true;
  return !series.periods.empty() && episodes.size() > 3 &&
         1.5 * episodes.size() * series.periods.front() > series.size();
}

bool is_habit(std::span<const Run> episodes, const Series& series, std::size_t few) {
  return (episodes.size() > few && 10 * total_length(episodes) > series.size()) ||
         are_regular(episodes, series);
}

}  // namespace kalta::detect
